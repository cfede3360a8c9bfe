"""Public data for the field studies and the exam. It is fetched when needed, and never shipped."""

import os
from pathlib import Path

from ..errors import HelloAgentsError
from . import switches

GITHUB = "https://raw.githubusercontent.com"
REFLEXION = f"{GITHUB}/noahshinn/reflexion/218cf0ef1df84b05ce379dd4a8e47f17766733a0"
GSM8K = f"{GITHUB}/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c"
DIFY = f"{GITHUB}/svcvit/Awesome-Dify-Workflow/e730ed3627e5fa56fc1668d995b83178b6b1181c/DSL"
CMRC = f"{GITHUB}/ymcui/cmrc2018/c0eb1b6ba219847457e6af3180da722bbeb656af"
TAU_BENCH = f"{GITHUB}/sierra-research/tau-bench/59a200c6d575d595120f1cb70fea53cef0632f6b"
LLMBAR = f"{GITHUB}/princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992"
XQUAD = f"{GITHUB}/google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285"
CHINOOK = f"{GITHUB}/lerocha/chinook-database/7f67772503d71ba90f19283c38e93923addb43fa"
JUDGES = f"{LLMBAR}/Dataset/LLMBar/Natural/evaluators"

# name: (address, SHA-256)
FILES = {
    "reflexion/react-base.txt": (
        f"{REFLEXION}/hotpotqa_runs/root/ReAct/base/100_questions_5_trials.txt",
        "a0c5a57931e35f848bc3a71f6d0e0c6c93c9fe56ec0c8c79e3bd798dd95e7efe",
    ),
    "reflexion/react-reflexion.txt": (
        f"{REFLEXION}/hotpotqa_runs/root/ReAct/reflexion/100_questions_5_trials.txt",
        "f6bb70df2c52188baedf213ddf76f9b0d505a285102ed97e68568e2596b7a3e1",
    ),
    "gsm8k/example_model_solutions.jsonl": (
        f"{GSM8K}/grade_school_math/data/example_model_solutions.jsonl",
        "4bc62db838f8418365d51c627bd66294cbdca9fb7f01519cb13f0dce8c51580b",
    ),
    "dify/slug.yml": (
        f"{DIFY}/SEO%20Slug%20Generator.yml",
        "8e1b5d2c6d744ac57ac1dd2ec42480cff34c5365e2d7ee93c04193f7cae5ff3b",
    ),
    "dify/translation.yml": (
        f"{DIFY}/translation_workflow.yml",
        "e27dc5f6139d321c707f6dbcf6e577313281714815a4446f973a1fcdb95805a9",
    ),
    "dify/coding-chat.yml": (
        f"{DIFY}/Python%20Coding%20Prompt.yml",
        "9530693c4159b422b4be165d364a2ee358db47904b4a01109b502e83a3a00daa",
    ),
    "dify/intent-routing.yml": (
        f"{DIFY}/%E6%A0%B9%E6%8D%AE%E7%94%A8%E6%88%B7%E7%9A%84%E6%84%8F"
        "%E5%9B%BE%E8%BF%9B%E8%A1%8C%E5%9B%9E%E5%A4%8D.yml",
        "78280f6d0f6455c82e43f3ff80839f2b91aa01e287289eb7a6b6d92942c26289",
    ),
    "dify/agent-plugin.yml": (
        f"{DIFY}/AgentFlow.yml",
        "458082601d060d91293a7a3a4098c494a8bb0107bdc51370d222f36e81a1991e",
    ),
    "cmrc2018/cmrc2018_dev.json": (
        f"{CMRC}/data/cmrc2018_dev.json",
        "5cfe4414c28a8ecbb51670f78c0dc7d1049f286c2d5769b52f1f94bcc0752cf1",
    ),
    "tau-bench/gpt-4o-airline.json": (
        f"{TAU_BENCH}/historical_trajectories/gpt-4o-airline.json",
        "e9e6c0297660c537f83d4fd9c476ce7a9a86ecd2784874b7bfc13be598e37bfa",
    ),
    "llmbar/GPT-4.result.json": (
        f"{JUDGES}/GPT-4/Vanilla/result.json",
        "4e3f72a6490e2cbac3243c0a144105a1b1c34baec2a82964bf181e9bbf8d5b4b",
    ),
    "llmbar/GPT-4.statistics.json": (
        f"{JUDGES}/GPT-4/Vanilla/statistics.json",
        "0c8641360fa8363feee2fc3e27ea50123211325afcad7d44dff0731821862ac5",
    ),
    "llmbar/ChatGPT.result.json": (
        f"{JUDGES}/ChatGPT/Vanilla/result.json",
        "94062f9b5c4b4be7fc74ce8d23315b53b97c97bdcbe613be089a0ffa188e686c",
    ),
    "llmbar/ChatGPT.statistics.json": (
        f"{JUDGES}/ChatGPT/Vanilla/statistics.json",
        "331c364aa1b198102a8e9d876929e7624860b9e46a27d5334a41fd53f7e7836d",
    ),
    "llmbar/LLaMA2.result.json": (
        f"{JUDGES}/LLaMA2/Vanilla/result.json",
        "0050748ad99fcd48242f79bd5688d54b6e487d0098dde4fd9591314a93de5636",
    ),
    "llmbar/LLaMA2.statistics.json": (
        f"{JUDGES}/LLaMA2/Vanilla/statistics.json",
        "18df5398be4daea711e5a4e84a47306f4cddf346065024c8a648f34c5dbdc7ca",
    ),
    "llmbar/PaLM2.result.json": (
        f"{JUDGES}/PaLM2/Vanilla/result.json",
        "aa2b70fa90dbcec25a134c2fb80cbe0d89ee2cd361fadaa45eddee14d12cb4ae",
    ),
    "llmbar/PaLM2.statistics.json": (
        f"{JUDGES}/PaLM2/Vanilla/statistics.json",
        "db9170dedcd781ac7d5aa30987aba2af4206a8562f4f29c61aa6ed20902a9082",
    ),
    "llmbar/Falcon.result.json": (
        f"{JUDGES}/Falcon/Vanilla/result.json",
        "19b8690c05b456d9f214d63b4f41a3619957d95f40a167995c5a0f5aacda2b13",
    ),
    "llmbar/Falcon.statistics.json": (
        f"{JUDGES}/Falcon/Vanilla/statistics.json",
        "475224ae5b406699345c3c5ba68e7009b2b166bf5d0bfb4dec4d01b4f1f59cd9",
    ),
    "xquad/xquad.en.json": (
        f"{XQUAD}/xquad.en.json",
        "e4c57d1c9143aaa1c5d265ba5987a65f4e69528d2a98f29d6e75019b10344f29",
    ),
    "xquad/xquad.zh.json": (
        f"{XQUAD}/xquad.zh.json",
        "691d0b3359bc6b8faa8de931dfdfe21d50a65861ae348e32a0d1a0190b0c8835",
    ),
    "chinook/Chinook_Sqlite.sqlite": (
        f"{CHINOOK}/ChinookDatabase/DataSources/Chinook_Sqlite.sqlite",
        "7651ba378ac2fcd0dfc3c66fb101f7a7eed3ba39a612ec642b96e20702061f15",
    ),
}


def dataset(name: str) -> Path:
    """Return the path of a public data file, after checking that it is the expected one.

    It comes from the folder named by `HELLOAGENTS_DATA` if that is set. Otherwise it is
    downloaded from its authors' repository, once.
    """
    import pooch  # slow to import, and few lessons need it

    if name not in FILES:
        raise HelloAgentsError(f"No data file is called {name!r}. Try: {', '.join(FILES)}.")
    url, sha256 = FILES[name]
    own_folder = os.environ.get(switches.DATA)
    path = Path(own_folder or pooch.os_cache("helloagents-lite")).expanduser() / name
    by_hand = f"Get {url} some other way, and save it as {path}."
    if own_folder:
        if not path.is_file() or pooch.file_hash(str(path)) != sha256:
            raise HelloAgentsError(f"{name} is missing from {switches.DATA}, or differs. {by_hand}")
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent))
    except (OSError, ValueError) as error:
        raise HelloAgentsError(f"The download failed ({type(error).__name__}). {by_hand}") from None
