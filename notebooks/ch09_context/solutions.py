"""Solutions for chapter 9. Each section runs among its notebook's names."""


# %% prompt_tokens
def prompt_tokens(messages, size):
    calls = [n for n, message in enumerate(messages) if message["role"] == "assistant"]
    return sum(size(messages[:n]) for n in calls)


# %% prompt_tokens (wrong: counts one call for each turn)
def prompt_tokens(messages, size):
    return sum(size(messages[: n + 1]) for n, m in enumerate(messages) if m["role"] == "user")


# %% history_tool
def history_tool(messages):
    def search_history(phrase: str):
        """Find what the user said earlier, newest first. Use it when the summary lacks a fact."""
        said = [m["content"] for m in reversed(messages) if m["role"] == "user"]
        found = [text for text in said if phrase.lower() in text.lower()]
        more = [f"[{len(found) - 3} older]"] if len(found) > 3 else []
        return "\n".join(found[:3] + more) or "Nothing found."

    return search_history


# %% history_tool (wrong: the old budget comes first)
def history_tool(messages):
    def search_history(phrase: str):
        """Find what the user said earlier, newest first. Use it when the summary lacks a fact."""
        said = [m["content"] for m in messages if m["role"] == "user"]
        found = [text for text in said if phrase.lower() in text.lower()]
        more = [f"[{len(found) - 3} older]"] if len(found) > 3 else []
        return "\n".join(found[:3] + more) or "Nothing found."

    return search_history


# %% history_tool (wrong: searches the tools' results too)
def history_tool(messages):
    def search_history(phrase: str):
        """Find what the user said earlier, newest first. Use it when the summary lacks a fact."""
        said = [m["content"] for m in reversed(messages) if m["content"]]
        found = [text for text in said if phrase.lower() in text.lower()]
        more = [f"[{len(found) - 3} older]"] if len(found) > 3 else []
        return "\n".join(found[:3] + more) or "Nothing found."

    return search_history


# %% history_tool (wrong: does not say that there is more)
def history_tool(messages):
    def search_history(phrase: str):
        """Find what the user said earlier, newest first. Use it when the summary lacks a fact."""
        said = [m["content"] for m in reversed(messages) if m["role"] == "user"]
        found = [text for text in said if phrase.lower() in text.lower()]
        return "\n".join(found[:3]) or "Nothing found."

    return search_history


# %% paged_tool
def paged_tool(records, limit):
    def page(start, end):
        following = end if end < len(records) else None
        return json.dumps({"records": records[start:end], "next": following}, ensure_ascii=False)

    def list_hotels(start: int = 0):
        """List hotels, a page at a time. For more, call again with the result's `next`."""
        end = start + 1
        while end < len(records) and len(page(start, end + 1)) <= limit:
            end += 1
        return page(start, end)

    return list_hotels


# %% paged_tool (wrong: an empty page sends the model round in a circle)
def paged_tool(records, limit):
    def page(start, end):
        following = end if end < len(records) else None
        return json.dumps({"records": records[start:end], "next": following}, ensure_ascii=False)

    def list_hotels(start: int = 0):
        """List hotels, a page at a time. For more, call again with the result's `next`."""
        end = start
        while end < len(records) and len(page(start, end + 1)) <= limit:
            end += 1
        return page(start, end)

    return list_hotels


# %% paged_tool (wrong: escapes the Chinese)
def paged_tool(records, limit):
    def page(start, end):
        following = end if end < len(records) else None
        return json.dumps({"records": records[start:end], "next": following})

    def list_hotels(start: int = 0):
        """List hotels, a page at a time. For more, call again with the result's `next`."""
        end = start + 1
        while end < len(records) and len(page(start, end + 1)) <= limit:
            end += 1
        return page(start, end)

    return list_hotels


# %% paged_tool (wrong: measures only the records)
def paged_tool(records, limit):
    def page(start, end):
        following = end if end < len(records) else None
        return json.dumps({"records": records[start:end], "next": following}, ensure_ascii=False)

    def list_hotels(start: int = 0):
        """List hotels, a page at a time. For more, call again with the result's `next`."""
        end = start + 1
        while end < len(records) and len(str(records[start : end + 1])) <= limit:
            end += 1
        return page(start, end)

    return list_hotels


# %% catch_up
def catch_up(summary, turns, rewrite, limit):
    waiting = list(turns)
    while waiting:
        room = limit - len(summary)
        batch = [waiting[0][:room]]  # The first always goes, so that we make progress.
        room -= len(waiting[0])
        for turn in waiting[1:]:
            room -= len(turn)
            if room < 0:
                break
            batch.append(turn)
        try:
            new = rewrite(summary, batch)
        except LLMError:
            break
        if not new:
            break
        summary, waiting = new, waiting[len(batch) :]
    return summary, waiting


# %% catch_up (wrong: takes turns off the list before the call has worked)
def catch_up(summary, turns, rewrite, limit):
    waiting = list(turns)
    while waiting:
        batch = [waiting.pop(0)[: limit - len(summary)]]
        while waiting and len(summary + "".join(batch) + waiting[0]) <= limit:
            batch.append(waiting.pop(0))
        try:
            summary = rewrite(summary, batch)
        except LLMError:
            break
    return summary, waiting


# %% note_tool
def note_tool(notes, room):
    def note(topic: str, text: str):
        """Write down what you will need later. It replaces that topic's note; "" deletes it."""
        others = sum(len(old) for name, old in notes.items() if name != topic)
        if not text:
            notes.pop(topic, None)
        elif others + len(text) > room:
            raise ToolError(f"No room. Write less, or delete one of: {', '.join(notes)}.")
        else:
            notes[topic] = text
        return "Done."

    return note


# %% note_tool (wrong: counts the note that is being replaced)
def note_tool(notes, room):
    def note(topic: str, text: str):
        """Write down what you will need later. It replaces that topic's note; "" deletes it."""
        others = sum(len(old) for name, old in notes.items())
        if not text:
            notes.pop(topic, None)
        elif others + len(text) > room:
            raise ToolError(f"No room. Write less, or delete one of: {', '.join(notes)}.")
        else:
            notes[topic] = text
        return "Done."

    return note


# %% note_tool (wrong: the model cannot tell what to delete)
def note_tool(notes, room):
    def note(topic: str, text: str):
        """Write down what you will need later. It replaces that topic's note; "" deletes it."""
        others = sum(len(old) for name, old in notes.items() if name != topic)
        if not text:
            notes.pop(topic, None)
        elif others + len(text) > room:
            raise ToolError("No room.")
        else:
            notes[topic] = text
        return "Done."

    return note


# %% research_tool
def research_tool(llm, tools, rules):
    def research(task: str):
        """Hand a task to a helper, who sees nothing of this conversation. Name the cities."""
        helper = Agent(llm, tools, max_steps=3)
        result = helper.run(task, context="Keep to these rules:\n" + "\n".join(rules))
        if result.stop_reason != "answer":
            raise ToolError("The helper did not finish. Give it a smaller task.")
        return str(result)

    return research


# %% research_tool (wrong: one helper serves every task)
def research_tool(llm, tools, rules):
    helper = Agent(llm, tools, max_steps=3)

    def research(task: str):
        """Hand a task to a helper, who sees nothing of this conversation. Name the cities."""
        result = helper.run(task, context="Keep to these rules:\n" + "\n".join(rules))
        if result.stop_reason != "answer":
            raise ToolError("The helper did not finish. Give it a smaller task.")
        return str(result)

    return research


# %% research_tool (wrong: a rule added later is missed)
def research_tool(llm, tools, rules):
    rules = list(rules)

    def research(task: str):
        """Hand a task to a helper, who sees nothing of this conversation. Name the cities."""
        helper = Agent(llm, tools, max_steps=3)
        result = helper.run(task, context="Keep to these rules:\n" + "\n".join(rules))
        if result.stop_reason != "answer":
            raise ToolError("The helper did not finish. Give it a smaller task.")
        return str(result)

    return research


# %% research_tool (wrong: a stopped run passes for an answer)
def research_tool(llm, tools, rules):
    def research(task: str):
        """Hand a task to a helper, who sees nothing of this conversation. Name the cities."""
        helper = Agent(llm, tools, max_steps=3)
        result = helper.run(task, context="Keep to these rules:\n" + "\n".join(rules))
        if not result:
            raise ToolError("The helper did not finish. Give it a smaller task.")
        return str(result)

    return research


# %% lay_out
def lay_out(instructions, history, question, notes, clock):
    start = max(len(history) - 6, 0) // 8 * 8  # It moves on every fourth turn.
    last = {"role": "user", "content": f"{notes}\n{clock}\n\n{question}"}
    return [{"role": "system", "content": instructions}, *history[start:], last]


# %% lay_out (wrong: the window still slides on every turn)
def lay_out(instructions, history, question, notes, clock):
    start = -12
    last = {"role": "user", "content": f"{notes}\n{clock}\n\n{question}"}
    return [{"role": "system", "content": instructions}, *history[start:], last]


# %% lay_out (wrong: the notes stay in the system message)
def lay_out(instructions, history, question, notes, clock):
    start = max(len(history) - 6, 0) // 8 * 8  # It moves on every fourth turn.
    last = {"role": "user", "content": f"{clock}\n\n{question}"}
    return [{"role": "system", "content": instructions + notes}, *history[start:], last]


# %% lay_out (wrong: a jump leaves too little history)
def lay_out(instructions, history, question, notes, clock):
    start = len(history) // 12 * 12
    last = {"role": "user", "content": f"{notes}\n{clock}\n\n{question}"}
    return [{"role": "system", "content": instructions}, *history[start:], last]


# %% work_in_sessions
def work_in_sessions(make_agent, task, notes):
    seen = []
    while True:
        seen.append(dict(notes))
        context = "\n".join(f"{topic}: {text}" for topic, text in notes.items())
        result = make_agent().run(task, context=context)
        if result.stop_reason != "max_steps" or notes in seen or len(seen) == 8:
            return result


# %% work_in_sessions (wrong: keeps the dict itself, and no copy)
def work_in_sessions(make_agent, task, notes):
    seen = []
    while True:
        seen.append(notes)
        context = "\n".join(f"{topic}: {text}" for topic, text in notes.items())
        result = make_agent().run(task, context=context)
        if result.stop_reason != "max_steps" or notes in seen or len(seen) == 8:
            return result


# %% work_in_sessions (wrong: misses two sessions that undo each other)
def work_in_sessions(make_agent, task, notes):
    seen = []
    while True:
        seen.append(dict(notes))
        context = "\n".join(f"{topic}: {text}" for topic, text in notes.items())
        result = make_agent().run(task, context=context)
        if result.stop_reason != "max_steps" or notes == seen[-1] or len(seen) == 8:
            return result


# %% work_in_sessions (wrong: starts afresh after the budget is spent)
def work_in_sessions(make_agent, task, notes):
    seen = []
    while True:
        seen.append(dict(notes))
        context = "\n".join(f"{topic}: {text}" for topic, text in notes.items())
        result = make_agent().run(task, context=context)
        if result.stop_reason == "answer" or notes in seen or len(seen) == 8:
            return result


# %% repeated_calls
def repeated_calls(messages):
    seen, repeats = [], 0
    for message in messages:
        for call in message.get("tool_calls") or []:
            asked = call["function"]["name"], json.loads(call["function"]["arguments"])
            repeats += asked in seen
            seen.append(asked)
    return repeats


# %% repeated_calls (wrong: compares the arguments as text)
def repeated_calls(messages):
    calls = [str(call["function"]) for m in messages for call in m.get("tool_calls") or []]
    return len(calls) - len(set(calls))


# %% as_table
def as_table(records):
    keys = list(dict.fromkeys(key for record in records for key in record))
    return [keys, *([record.get(key) for key in keys] for record in records)]


# %% as_table (wrong: assumes that every record has the same keys in the same order)
def as_table(records):
    return [list(records[0]) if records else [], *(list(record.values()) for record in records)]
