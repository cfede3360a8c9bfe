"""Solutions for the whiteboard tasks. Each section runs among the notebook's names."""


# %% join_calls
def join_calls(pieces):
    groups = {}
    for piece in pieces:
        groups.setdefault(piece["index"], []).append(piece)
    calls = []
    for _, group in sorted(groups.items()):
        text = "".join(piece.get("arguments") or "" for piece in group)
        try:
            parsed = json.loads(text or "{}")
        except json.JSONDecodeError:
            parsed = None
        arguments = parsed if isinstance(parsed, dict) else None
        calls.append({"id": group[0]["id"], "name": group[0]["name"], "arguments": arguments})
    return calls


# %% join_calls (wrong: adds each piece to the latest call)
def join_calls(pieces):
    calls = []
    for piece in pieces:
        if piece.get("id"):
            calls.append({"id": piece["id"], "name": piece["name"], "arguments": ""})
        calls[-1]["arguments"] += piece.get("arguments") or ""
    return [{**call, "arguments": json.loads(call["arguments"] or "{}")} for call in calls]


# %% run_agent
def run_agent(task, llm, tools, schemas, max_calls):
    def result_of(call):
        if call.problem:
            return f"Error: {call.problem}"
        if call.name not in tools:
            return f"Error: there is no tool {call.name}. Use one of {list(tools)}."
        try:
            return str(tools[call.name](**call.arguments))
        except Exception as error:
            return f"Error: {error}"

    messages = [{"role": "user", "content": task}]
    for left in reversed(range(max_calls)):
        reply = llm.chat(messages, schemas)
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.to_dict())
        for call in reply.tool_calls if left else []:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result_of(call)})
    return None


# %% run_agent (wrong: runs a broken call with the tool's defaults)
def run_agent(task, llm, tools, schemas, max_calls):
    def result_of(call):
        if call.name not in tools:
            return f"Error: there is no tool {call.name}. Use one of {list(tools)}."
        try:
            return str(tools[call.name](**call.arguments))
        except Exception as error:
            return f"Error: {error}"

    messages = [{"role": "user", "content": task}]
    for left in reversed(range(max_calls)):
        reply = llm.chat(messages, schemas)
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.to_dict())
        for call in reply.tool_calls if left else []:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result_of(call)})
    return None


# %% run_agent (wrong: books once more after the last model call)
def run_agent(task, llm, tools, schemas, max_calls):
    def result_of(call):
        if call.problem:
            return f"Error: {call.problem}"
        if call.name not in tools:
            return f"Error: there is no tool {call.name}. Use one of {list(tools)}."
        try:
            return str(tools[call.name](**call.arguments))
        except Exception as error:
            return f"Error: {error}"

    messages = [{"role": "user", "content": task}]
    for _ in range(max_calls):
        reply = llm.chat(messages, schemas)
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.to_dict())
        for call in reply.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result_of(call)})
    return None


# %% search_thoughts
def search_thoughts(start, propose, rate, solved, width, depth):
    if solved(start):
        return [start]
    kept, seen = [[start]], {start}
    for _ in range(depth):
        level = []
        for path in kept:
            for state in propose(path[-1]):
                if solved(state):
                    return [*path, state]
                if state not in seen:
                    seen.add(state)
                    level.append([*path, state])
        kept = sorted(level, key=lambda path: rate(path[-1]), reverse=True)[:width]
    return None


# %% search_thoughts (wrong: avoids cycles, but lets two routes to one state fill the beam)
def search_thoughts(start, propose, rate, solved, width, depth):
    if solved(start):
        return [start]
    kept = [[start]]
    for _ in range(depth):
        level = [[*path, s] for path in kept for s in propose(path[-1]) if s not in path]
        for path in level:
            if solved(path[-1]):
                return path
        kept = sorted(level, key=lambda path: rate(path[-1]), reverse=True)[:width]
    return None
