"""Solutions for the extra on skills. Each section runs among the notebook's names."""

# %% LOST_PROPERTY
LOST_PROPERTY = """---
name: lost-property
description: Helps to find lost things. Use when something is lost or left behind (丢了, 失物).
---
Ask what was lost, and where. Then send the traveller to window 6.
"""

# %% LOST_PROPERTY (wrong: a Chinese question shares no word with it)
LOST_PROPERTY = """---
name: lost-property
description: Helps to find lost things. Use when something is lost or left behind.
---
Send the traveller to window 6.
"""

# %% LOST_PROPERTY (wrong: loads for any question about a train)
LOST_PROPERTY = """---
name: lost-property
description: Use when something is lost or left behind on a train (丢了).
---
Send the traveller to window 6.
"""


# %% refund_tools
def refund_tools(skills, pay):
    loaded = set()

    def load_skill(name: str):
        """Get a skill's instructions."""
        body = find(skills, name).body
        loaded.add(name)
        return body

    def pay_refund(yuan: int):
        """Pay a refund to the customer."""
        # The model can still misread the rules. Only code that works out the amount prevents that.
        if "train-refund" not in loaded:
            raise ToolError("Nothing was paid. First call load_skill for train-refund.")
        return pay(yuan)

    return [load_skill, pay_refund]


# %% refund_tools (wrong: any skill unlocks the payment)
def refund_tools(skills, pay):
    loaded = set()

    def load_skill(name: str):
        """Get a skill's instructions."""
        body = find(skills, name).body
        loaded.add(name)
        return body

    def pay_refund(yuan: int):
        """Pay a refund to the customer."""
        if not loaded:
            raise ToolError("Nothing was paid. First call load_skill for train-refund.")
        return pay(yuan)

    return [load_skill, pay_refund]


# %% refund_tools (wrong: the error does not say what to do)
def refund_tools(skills, pay):
    loaded = set()

    def load_skill(name: str):
        """Get a skill's instructions."""
        body = find(skills, name).body
        loaded.add(name)
        return body

    def pay_refund(yuan: int):
        """Pay a refund to the customer."""
        if "train-refund" not in loaded:
            raise ToolError("Not allowed.")
        return pay(yuan)

    return [load_skill, pay_refund]


# %% fingerprint
import hashlib


def fingerprint(folder):
    files = {
        file.relative_to(folder).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in folder.rglob("*")
        if file.is_file()
    }
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()


# %% fingerprint (wrong: covers SKILL.md alone)
import hashlib


def fingerprint(folder):
    return hashlib.sha256((folder / "SKILL.md").read_bytes()).hexdigest()


# %% fingerprint (wrong: leaves out the files' names)
import hashlib


def fingerprint(folder):
    files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


# %% fingerprint (wrong: reads a picture as text, and so misses a change to it)
def fingerprint(folder):
    files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
    return repr([(f.relative_to(folder), f.read_text("utf-8", "ignore")) for f in files])


# %% windowed_agent
import json


def windowed_agent(llm, skills, messages, start):
    def loaded(part):
        calls = [call["function"] for message in part for call in message.get("tool_calls", [])]
        return {json.loads(c["arguments"]).get("name") for c in calls if c["name"] == "load_skill"}

    lost = loaded(messages[:start]) - loaded(messages[start:])
    bodies = [f"Skill {name}:\n{skills[name].body}" for name in skills if name in lost]
    prompt = "\n\n".join([catalogue(skills), *bodies])
    return Agent(llm, skill_tools(skills), system_prompt=prompt, messages=messages[start:])


# %% windowed_agent (wrong: pays twice for a skill that was loaded again)
import json


def windowed_agent(llm, skills, messages, start):
    def loaded(part):
        calls = [call["function"] for message in part for call in message.get("tool_calls", [])]
        return {json.loads(c["arguments"]).get("name") for c in calls if c["name"] == "load_skill"}

    lost = loaded(messages[:start])
    bodies = [f"Skill {name}:\n{skills[name].body}" for name in skills if name in lost]
    prompt = "\n\n".join([catalogue(skills), *bodies])
    return Agent(llm, skill_tools(skills), system_prompt=prompt, messages=messages[start:])


# %% windowed_agent (wrong: trusts every name that the model asked for)
import json


def windowed_agent(llm, skills, messages, start):
    def loaded(part):
        calls = [call["function"] for message in part for call in message.get("tool_calls", [])]
        return {json.loads(c["arguments"]).get("name") for c in calls if c["name"] == "load_skill"}

    lost = loaded(messages[:start]) - loaded(messages[start:])
    bodies = [f"Skill {name}:\n{skills[name].body}" for name in lost]
    prompt = "\n\n".join([catalogue(skills), *bodies])
    return Agent(llm, skill_tools(skills), system_prompt=prompt, messages=messages[start:])
