# %% upstream
def upstream(node_id, edges):
    found = set()
    for source, _, target in edges:
        if target == node_id:
            # The source is upstream, and so is everything upstream of the source.
            found |= {source} | upstream(source, edges)
    return found


# %% upstream (wrong: goes back only one step)
def upstream(node_id, edges):
    return {source for source, _, target in edges if target == node_id}


# %% choose_branch
def choose_branch(data, values, llm):
    def holds(condition):
        value = pick(values, condition["variable_selector"])
        operator = condition["comparison_operator"]
        if operator == "empty":
            return not value
        if value is None:
            return False
        if operator == "contains":
            return condition["value"] in value
        return value >= float(condition["value"])  # The export stores numbers as text.

    for case in data["cases"]:  # IF, then each ELIF. The first that holds wins.
        combine = all if case["logical_operator"] == "and" else any
        if combine(holds(condition) for condition in case["conditions"]):
            return {"#branch": case["case_id"]}
    return {"#branch": "false"}


# %% choose_branch (wrong: compares numbers as text)
def choose_branch(data, values, llm):
    def holds(condition):
        value = str(pick(values, condition["variable_selector"]) or "")
        other = condition["value"]
        results = {"empty": not value, "contains": other in value, "≥": value >= other}
        return results[condition["comparison_operator"]]

    for case in data["cases"]:
        combine = all if case["logical_operator"] == "and" else any
        if combine(map(holds, case["conditions"])):
            return {"#branch": case["case_id"]}
    return {"#branch": "false"}


# %% choose_branch (wrong: takes the number 0 for a missing value)
def choose_branch(data, values, llm):
    def holds(condition):
        value, other = pick(values, condition["variable_selector"]), condition["value"]
        operator = condition["comparison_operator"]
        if operator == "empty" or not value:
            return operator == "empty" and not value
        return other in value if operator == "contains" else value >= float(other)

    for case in data["cases"]:
        combine = all if case["logical_operator"] == "and" else any
        if combine(map(holds, case["conditions"])):
            return {"#branch": case["case_id"]}
    return {"#branch": "false"}


# %% extract
from helloagents_lite import ParseError
from helloagents_lite.parsing import parse_json


def extract(data, values, llm):
    wanted = "\n".join(f"- {p['name']}: {p['description']}" for p in data["parameters"])
    prompt = (
        f"Reply with one JSON object with these keys. Use null if the text does not say.\n{wanted}"
        f"\n\nText: {pick(values, data['query'])}"
    )
    try:
        found = parse_json(llm.invoke(prompt))
    except ParseError:
        found = {}
    if not isinstance(found, dict):
        found = {}
    # We choose the keys. If the model could, it could add "#branch" and steer the flow.
    return {p["name"]: found.get(p["name"]) for p in data["parameters"]}


# %% extract (wrong: trusts the model's keys)
from helloagents_lite.parsing import parse_json


def extract(data, values, llm):
    return parse_json(llm.invoke(f"{data['parameters']} {pick(values, data['query'])}"))


# %% agent_node
from helloagents_lite import ToolError


def agent_node(data, values, llm):
    tools = {tool.__name__: tool for tool in data["tools"]}
    schemas = [parts.schema(tool) for tool in data["tools"]]
    messages = [
        {"role": "system", "content": fill(data["instruction"], values)},
        {"role": "user", "content": pick(values, data["query"])},
    ]
    for number in range(1, data["max_calls"] + 1):
        reply = llm.chat(messages, tools=schemas if number < data["max_calls"] else None)
        if not reply.tool_calls:
            break
        messages.append(reply.to_dict())
        for call in reply.tool_calls:
            try:
                result = str(tools[call.name](**call.arguments))
            except ToolError as error:
                result = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return {"text": reply.content}


# %% agent_node (wrong: passes the loop's stop notice on as the answer)
def agent_node(data, values, llm):
    messages = [
        {"role": "system", "content": fill(data["instruction"], values)},
        {"role": "user", "content": pick(values, data["query"])},
    ]
    return {"text": parts.tool_loop(messages, data["tools"], llm, data["max_calls"])[-1]["content"]}


# %% agent_node (wrong: asks for the last answer without the tools' results)
def agent_node(data, values, llm):
    messages = [
        {"role": "system", "content": fill(data["instruction"], values)},
        {"role": "user", "content": pick(values, data["query"])},
    ]
    text = parts.tool_loop(messages, data["tools"], llm, data["max_calls"] - 1)[-1]["content"]
    return {"text": llm.chat(messages).content if text.startswith("Stopped") else text}


# %% refund_tool
def refund_tool(user, bookings, workflow):
    def refund(train: str):
        """Work out the refund for the customer's own booking on a train, such as G71."""
        own = {booking["train"]: booking for booking in bookings if booking["user"] == user}
        if train.upper() not in own:
            raise ToolError(f"There is no booking on {train}. The customer has: {', '.join(own)}.")
        booking = own[train.upper()]
        return workflow(booking["fare"], booking["hours"])

    return refund


# %% refund_tool (wrong: finds anyone's booking)
def refund_tool(user, bookings, workflow):
    def refund(train: str):
        """Work out the refund for the customer's own booking on a train, such as G71."""
        own = {booking["train"]: booking for booking in bookings}
        if train.upper() not in own:
            raise ToolError(f"There is no booking on {train}. The customer has: {', '.join(own)}.")
        booking = own[train.upper()]
        return workflow(booking["fare"], booking["hours"])

    return refund


# %% refund_tool (wrong: the error does not say what would work)
def refund_tool(user, bookings, workflow):
    def refund(train: str):
        """Work out the refund for the customer's own booking on a train, such as G71."""
        own = {booking["train"]: booking for booking in bookings if booking["user"] == user}
        if train.upper() not in own:
            raise ToolError("Not found.")
        booking = own[train.upper()]
        return workflow(booking["fare"], booking["hours"])

    return refund


# %% once
def once(action):
    results = {}  # A real service keeps this in a database, so that it survives a restart.

    def guarded(event):
        if event["id"] not in results:
            # If the action raises, nothing is stored, and a retry runs it again.
            results[event["id"]] = action(event)
        return results[event["id"]]

    return guarded


# %% once (wrong: marks an event as done before it is)
def once(action):
    results = {}

    def guarded(event):
        if event["id"] not in results:
            results[event["id"]] = None
            results[event["id"]] = action(event)
        return results[event["id"]]

    return guarded


# %% read_stream
import json


def read_stream(lines):
    for line in lines:
        if not line.startswith("data:"):  # an empty line, or a ping
            continue
        event = json.loads(line.removeprefix("data:"))
        if event["event"] == "error":
            raise ToolError(f"Dify reported an error: {event['message']}")
        if event["event"] == "workflow_finished":
            data = event["data"]
            if data["status"] != "succeeded":
                raise ToolError(f"The workflow {data['status']}: {data['error']}")
            return data["outputs"]
    # The status was 200 long ago, so this is the only sign that something went wrong.
    raise ToolError("The stream ended before the workflow finished.")


# %% read_stream (wrong: takes the last event on trust)
import json


def read_stream(lines):
    events = [json.loads(line[5:]) for line in lines if line.startswith("data:")]
    return events[-1]["data"]["outputs"]


# %% with_memory
def with_memory(persona, rounds, llm):
    histories = {}  # One list for each user: with a shared list, Wang would read Li's questions.

    def reply(user, question):
        history = histories.setdefault(user, [])
        recent = history[-2 * rounds :] if rounds else []  # A round is two messages.
        asked = {"role": "user", "content": question}
        text = llm.invoke([{"role": "system", "content": persona}, *recent, asked])
        history += [asked, {"role": "assistant", "content": text}]
        return text

    return reply


# %% with_memory (wrong: all the users share one history)
def with_memory(persona, rounds, llm):
    history = []

    def reply(user, question):
        history.append({"role": "user", "content": question})
        text = llm.invoke([{"role": "system", "content": persona}, *history[-2 * rounds - 1 :]])
        history.append({"role": "assistant", "content": text})
        return text

    return reply
