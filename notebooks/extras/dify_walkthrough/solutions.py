"""Solutions for the Dify walk-through. Each section runs among the notebook's names."""


# %% fee_tool
def fee_tool(ticket):
    def total_fee(kgs: list[float]):
        """Get the total fee for all the bags, from the weight of each in kg."""
        fees = [bag_fee(kg=kg, ticket=ticket)["fee"] for kg in kgs]
        return f"{sum(int(fee.split()[0]) for fee in fees)} yuan"

    return total_fee


# %% fee_tool (wrong: a default value does not hide the ticket from the model)
def fee_tool(ticket):
    def total_fee(kgs: list[float], ticket: str = ticket):
        """Get the total fee for all the bags, from the weight of each in kg."""
        fees = [bag_fee(kg=kg, ticket=ticket)["fee"] for kg in kgs]
        return f"{sum(int(fee.split()[0]) for fee in fees)} yuan"

    return total_fee


# %% fee_tool (wrong: refuses a bag of 20.5 kg)
def fee_tool(ticket):
    def total_fee(kgs: list[int]):
        """Get the total fee for all the bags, from the weight of each in kg."""
        fees = [bag_fee(kg=kg, ticket=ticket)["fee"] for kg in kgs]
        return f"{sum(int(fee.split()[0]) for fee in fees)} yuan"

    return total_fee


# %% model_chooses
def model_chooses(nodes):
    found = set()
    for data in nodes.values():
        tools = data["agent_parameters"]["tools"]["value"] if data["type"] == "agent" else []
        for tool in tools:
            for name, setting in tool["parameters"].items():
                if tool["enabled"] and setting.get("auto", 1):
                    found.add(f"{tool['tool_name']}.{name}")
    return sorted(found)


# %% model_chooses (wrong: takes a missing `auto` for safe)
def model_chooses(nodes):
    agents = [data for data in nodes.values() if data["type"] == "agent"]
    tools = [t for data in agents for t in data["agent_parameters"]["tools"]["value"]]
    pairs = [(t, n) for t in tools for n, setting in t["parameters"].items() if setting.get("auto")]
    return sorted({f"{t['tool_name']}.{name}" for t, name in pairs if t["enabled"]})


# %% make_chat
def make_chat(post):
    ids = {}

    def chat(user, query):
        status, reply = post(user, query, ids.get(user, ""))
        if status == 404 and user in ids:
            status, reply = post(user, query, "")
        if status != 200:
            return None
        ids[user] = reply["conversation_id"]
        return reply["answer"]

    return chat


# %% make_chat (wrong: starts again after any error)
def make_chat(post):
    ids = {}

    def chat(user, query):
        status, reply = post(user, query, ids.get(user, ""))
        if status != 200:
            status, reply = post(user, query, "")
        ids[user] = reply.get("conversation_id", "")
        return reply.get("answer")

    return chat


# %% make_chat (wrong: keeps on trying after a second 404)
def make_chat(post):
    ids = {}

    def chat(user, query):
        for _ in range(3):
            status, reply = post(user, query, ids.get(user, ""))
            if status != 404:
                break
            ids.pop(user, None)
        if status == 200:
            ids[user] = reply["conversation_id"]
        return reply.get("answer")

    return chat


# %% checked_loop
def checked_loop(question, llm, schemas, run, iterations):
    messages, fees = [{"role": "user", "content": question}], []
    for left in reversed(range(iterations)):
        reply = llm.chat(messages, tools=schemas if left else [])
        messages.append(reply.to_dict())
        for call in reply.tool_calls:
            result = run(call)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            if not result.startswith("Error"):
                fees.append(last_number(result))
        if not reply.tool_calls:
            total = last_number(reply.content)
            if total is None or (fees and total == sum(fees)):
                return reply.content
            problem = f"The fees add up to {sum(fees):g}." if fees else "Call bag_fee first."
            messages.append({"role": "user", "content": problem})
    return None


# %% checked_loop (wrong: accepts a guess of 0 yuan)
def checked_loop(question, llm, schemas, run, iterations):
    messages, fees = [{"role": "user", "content": question}], []
    for left in reversed(range(iterations)):
        reply = llm.chat(messages, tools=schemas if left else [])
        messages.append(reply.to_dict())
        for call in reply.tool_calls:
            result = run(call)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            if not result.startswith("Error"):
                fees.append(last_number(result))
        if not reply.tool_calls:
            total = last_number(reply.content)
            if total is None or total == sum(fees):
                return reply.content
            problem = f"The fees add up to {sum(fees):g}." if fees else "Call bag_fee first."
            messages.append({"role": "user", "content": problem})
    return None


# %% checked_loop (wrong: takes the number in an error for a fee)
def checked_loop(question, llm, schemas, run, iterations):
    messages, fees = [{"role": "user", "content": question}], []
    for left in reversed(range(iterations)):
        reply = llm.chat(messages, tools=schemas if left else [])
        messages.append(reply.to_dict())
        for call in reply.tool_calls:
            result = run(call)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            fees.append(last_number(result))
        if not reply.tool_calls:
            total = last_number(reply.content)
            if total is None or (fees and total == sum(fees)):
                return reply.content
            problem = f"The fees add up to {sum(fees):g}." if fees else "Call bag_fee first."
            messages.append({"role": "user", "content": problem})
    return None
