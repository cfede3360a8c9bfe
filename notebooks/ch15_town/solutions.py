"""Solutions for chapter 15. Each section runs among its notebook's names."""


# %% rescale
def rescale(values):
    low, high = min(values, default=0), max(values, default=0)
    return [(value - low) / (high - low) if high > low else 0.5 for value in values]


# %% rescale (wrong: only divides by the highest)
def rescale(values):
    return [value / max(values) for value in values]


# %% unexplained
def unexplained(lines, word, origin):
    informed, names = {origin}, []
    for speaker, listener, words in lines:
        if word.lower() in words.lower():
            if speaker not in informed:
                names.append(speaker)
            informed |= {speaker, listener}
    return names


# %% unexplained (wrong: accepts hearing it later)
def unexplained(lines, word, origin):
    about = [line for line in lines if word.lower() in line[2].lower()]
    informed = {origin, *(listener for _, listener, _ in about)}
    return list(dict.fromkeys(speaker for speaker, _, _ in about if speaker not in informed))


# %% revise
def revise(old, new, hour):
    past = [stop for stop in old if stop[0] < hour]
    begun = [(hour, place) for start, place in new if start <= hour]
    future = [stop for stop in new if stop[0] > hour]
    plan = []
    for start, place in past + begun[-1:] + future:
        if not plan or plan[-1][1] != place:
            plan.append((start, place))
    return plan


# %% revise (wrong: misses the new stop that has already begun)
def revise(old, new, hour):
    return [stop for stop in old if stop[0] < hour] + [stop for stop in new if stop[0] >= hour]


# %% recall_tool
def recall_tool(who, streams, now):
    def search_memory(cue: str) -> str:
        """Search your own memories with a few key words. If you find none, try other words."""
        related = [m for m in streams[who] if key_words(cue) & key_words(m.text)]
        lines = [f"[{clock(m.minute)}] {m.text}" for m in recall(related, cue, now, k=3)]
        return "\n".join(lines) or "You remember nothing with those words."

    return search_memory


# %% recall_tool (wrong: takes the best three before it filters)
def recall_tool(who, streams, now):
    def search_memory(cue: str) -> str:
        """Search your own memories with a few key words. If you find none, try other words."""
        related = [
            m for m in recall(streams[who], cue, now, 3) if key_words(cue) & key_words(m.text)
        ]
        lines = [f"[{clock(m.minute)}] {m.text}" for m in recall(related, cue, now, k=3)]
        return "\n".join(lines) or "You remember nothing with those words."

    return search_memory


# %% recall_tool (wrong: searches everybody's memories)
def recall_tool(who, streams, now):
    def search_memory(cue: str) -> str:
        """Search your own memories with a few key words. If you find none, try other words."""
        related = [m for m in sum(streams.values(), []) if key_words(cue) & key_words(m.text)]
        lines = [f"[{clock(m.minute)}] {m.text}" for m in recall(related, cue, now, k=3)]
        return "\n".join(lines) or "You remember nothing with those words."

    return search_memory


# %% converse
from helloagents_lite import ParseError
from helloagents_lite.parsing import parse_json

FORM = """Say your next line. Set "done" to true if you want to leave. Reply with JSON only:
{"thought": "...", "say": "...", "done": false}"""


def converse(memories, llm, calls):
    names, said, other_is_done = list(memories), [], False
    for turn in range(calls):
        me = names[turn % 2]
        lines = [f"You are {me}. You remember:", *memories[me], "The conversation so far:"]
        lines += [f"{name}: {words}" for name, words in said]
        try:
            reply = parse_json(llm.invoke("\n".join([*lines, FORM])))
            words = reply["say"]
        except (ParseError, KeyError, TypeError):
            break
        if not words or not isinstance(words, str) or (me, words) in said:
            break
        said.append((me, words))
        is_done = reply.get("done") is True
        if is_done and other_is_done:
            break
        other_is_done = is_done
    return said


# %% converse (wrong: passes the whole reply on, thought and all)
from helloagents_lite import ParseError
from helloagents_lite.parsing import parse_json

FORM = """Say your next line. Set "done" to true if you want to leave. Reply with JSON only:
{"thought": "...", "say": "...", "done": false}"""


def converse(memories, llm, calls):
    names, said, history, other_is_done = list(memories), [], [], False
    for turn in range(calls):
        me = names[turn % 2]
        lines = [f"You are {me}. You remember:", *memories[me], "The conversation so far:"]
        lines += history
        try:
            reply = parse_json(llm.invoke("\n".join([*lines, FORM])))
            words = reply["say"]
        except (ParseError, KeyError, TypeError):
            break
        if not words or not isinstance(words, str) or (me, words) in said:
            break
        said.append((me, words))
        history.append(f"{me}: {reply}")
        is_done = reply.get("done") is True
        if is_done and other_is_done:
            break
        other_is_done = is_done
    return said


# %% converse (wrong: counts a goodbye from long ago)
from helloagents_lite import ParseError
from helloagents_lite.parsing import parse_json

FORM = """Say your next line. Set "done" to true if you want to leave. Reply with JSON only:
{"thought": "...", "say": "...", "done": false}"""


def converse(memories, llm, calls):
    names, said, other_is_done = list(memories), [], False
    for turn in range(calls):
        me = names[turn % 2]
        lines = [f"You are {me}. You remember:", *memories[me], "The conversation so far:"]
        lines += [f"{name}: {words}" for name, words in said]
        try:
            reply = parse_json(llm.invoke("\n".join([*lines, FORM])))
            words = reply["say"]
        except (ParseError, KeyError, TypeError):
            break
        if not words or not isinstance(words, str) or (me, words) in said:
            break
        said.append((me, words))
        is_done = reply.get("done") is True
        if is_done and other_is_done:
            break
        other_is_done = other_is_done or is_done
    return said
