"""Whether `ContextManager` keeps the cost of a turn flat, and how well it counts tokens.

python benchmarks/context.py turns       # late turns over early ones, on the mock
python benchmarks/context.py estimate    # the estimate over real tokenizers; downloads them
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from statistics import median

from helloagents_lite import Agent, ContextManager, HelloAgentsLLM
from helloagents_lite.context.tokens import estimate_tokens
from helloagents_lite.course import Mock, Request, dataset
from helloagents_lite.mock.provider import count_tokens

BUDGET = 2000
EARLY, LATE = range(200, 600), range(1600, 2000)  # By turn 200 the window has long been full.
TEXTS = {
    "English": "Turn {}: what will the weather be in Chengdu, and which train should we take?",
    "Chinese": "第 {} 轮：成都明天天气怎么样？我们应该坐哪一趟火车？",
}
TOKENIZERS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "FacebookAI/xlm-roberta-base"]
Turn = Callable[[str], object]


def reply(request: Request) -> str:
    """The worst summariser for the budget: it repeats all that it is given."""
    return request.user if request.user.startswith("Earlier summary:") else "Take the G71."


def own_loop(llm: HelloAgentsLLM) -> Turn:
    manager = ContextManager(llm, max_tokens=BUDGET)

    def turn(text: str) -> None:
        manager.add_message("user", text)
        manager.add_message(llm.chat(manager.get_context()))

    return turn


def agent(llm: HelloAgentsLLM) -> Turn:
    return Agent(llm, context_manager=ContextManager(llm, max_tokens=BUDGET)).run


def costs(
    make: Callable[[HelloAgentsLLM], Turn], text: str, measured: range
) -> Iterator[tuple[float, int]]:
    """Each measured turn's tokens, and its CPU seconds on this thread, without the mock's."""
    with Mock([reply]) as mock:
        turn = make(mock.llm)
        for number in range(measured.stop):
            before, started = mock.llm.usage.copy(), time.thread_time()
            turn(text.format(number))
            seconds, used = time.thread_time() - started, mock.llm.usage - before
            assert all(count_tokens(sent.body["messages"]) <= BUDGET for sent in mock.requests)
            mock.requests.clear()
            if number in measured:
                yield seconds, used["total"]


def turns() -> None:
    print("Turns 1,601-2,000 over turns 201-600, summaries included. Flat is 1.")
    for make in [own_loop, agent]:
        for language, text in TEXTS.items():
            # A young conversation and an old one take turns, so both meet the same load.
            pairs = zip(costs(make, text, EARLY), costs(make, text, LATE), strict=True)
            early, late = zip(*pairs, strict=True)
            cpu, bill = (sum(c[n] for c in late) / sum(c[n] for c in early) for n in (0, 1))
            print(f"{make.__name__:9} {language:8} CPU {cpu:.2f}  tokens {bill:.2f}", flush=True)


def real_texts() -> dict[str, list[str]]:
    """Texts of at least 100 characters, so that one token more or less does not decide."""
    runs = json.loads(dataset("tau-bench/gpt-4o-airline.json").read_text(encoding="utf-8"))
    passages = json.loads(dataset("cmrc2018/cmrc2018_dev.json").read_text(encoding="utf-8"))
    messages = [m for run in runs for m in run["traj"] if len(m["content"] or "") >= 100]
    return {
        "English": sorted({m["content"] for m in messages if m["role"] != "tool"}),
        "tool results": sorted({m["content"] for m in messages if m["role"] == "tool"}),
        "Chinese": [passage["context_text"] for passage in passages],
    }


def estimate() -> None:
    from tokenizers import Tokenizer  # comes with `--all`

    print("The estimate over the true count. Under 1, it needs the server's correction.")
    samples = real_texts()
    for name in TOKENIZERS:
        tokenizer = Tokenizer.from_pretrained(name)
        for kind, texts in samples.items():
            ratios = [
                estimate_tokens(text) / len(tokenizer.encode(text, add_special_tokens=False))
                for text in texts
            ]
            spread = f"lowest {min(ratios):.2f}  median {median(ratios):.2f}"
            print(f"{name:36} {kind:12} {len(texts):5} texts  {spread}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["turns", "estimate"], nargs="?", default="turns")
    {"turns": turns, "estimate": estimate}[parser.parse_args().what]()
