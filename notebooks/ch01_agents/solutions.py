"""Solutions for chapter 1, each followed by wrong answers that its checker must catch."""


# %% guessed_sights
def guessed_sights(messages, names):
    given, guesses = "", set()
    for message in messages:
        text = message.get("content") or ""
        if message["role"] == "assistant":
            # Only what came earlier counts: the model could not read a later result.
            guesses |= {name for name in names if name in text and name not in given}
        else:
            given += text + "\n"
    return guesses


# %% guessed_sights (wrong: compares the final answer with the whole run)
def guessed_sights(messages, names):
    given = " ".join(m["content"] for m in messages if m["role"] != "assistant")
    return {name for name in names if name in messages[-1]["content"] and name not in given}


# %% guessed_sights (wrong: thinks that only tools give facts)
def guessed_sights(messages, names):
    given, guesses = "", set()
    for message in messages:
        if message["role"] == "tool":
            given += message["content"]
        elif message["role"] == "assistant":
            text = message.get("content") or ""
            guesses |= {name for name in names if name in text and name not in given}
    return guesses


# %% sights_within
def sights_within(city, budget):
    """List a city's sights whose tickets cost at most the budget, in yuan."""
    # The model reads each error, so each says what to write next time.
    cities = world.cities_in(city)
    if len(cities) != 1:
        raise ValueError(f"Give one of these cities: {', '.join(world.CITIES)}.")
    if not str(budget).isdigit():
        raise ValueError("The budget must be a whole number of yuan, such as 50.")
    listed = world.SIGHTS[cities[0]]
    fit = [f"{s.name} ({s.price} yuan)" for s in listed if s.price <= int(budget)]
    cheapest = min(sight.price for sight in listed)
    return "; ".join(fit) or f"Nothing fits. The cheapest ticket costs {cheapest} yuan."


# %% sights_within (wrong: takes the budget for a number)
def sights_within(city, budget):
    return "; ".join(f"{s.name} {s.price}" for s in world.SIGHTS[city] if s.price <= budget)


# %% sights_within (wrong: says nothing when nothing fits)
def sights_within(city, budget):
    listed = world.SIGHTS[world.cities_in(city)[0]]
    return "; ".join(f"{s.name} {s.price}" for s in listed if s.price <= int(budget))


# %% sights_within (wrong: leaves Python's own errors for the model to read)
def sights_within(city, budget):
    listed = world.SIGHTS[world.cities_in(city)[0]]
    fit = [f"{s.name} {s.price}" for s in listed if s.price <= int(budget)]
    return "; ".join(fit) or f"The cheapest costs {min(s.price for s in listed)} yuan."


# %% backtracker
def backtracker(here, view, memory):
    # She cannot go in a circle: she enters each square once as new, and goes back from it once.
    # But a search of every dead end can take more than the 60 steps that `walk` allows.
    # memory maps each visited square to the square from which we first entered it.
    memory.setdefault(here, None)  # Only the hotel is not there yet.
    new = [square for square in exits(here, view) if square not in memory]
    if not new:
        return memory[here]  # Going back writes nothing, so the way home is kept.
    step = min(new, key=lambda square: distance(square, MUSEUM))
    memory[step] = here
    return step


# %% backtracker (wrong: goes back to the previous square, not the first one)
def backtracker(here, view, memory):
    memory.setdefault(here, None)
    new = [square for square in exits(here, view) if square not in memory]
    step = min(new, key=lambda square: distance(square, MUSEUM)) if new else memory[here]
    memory[step] = here
    return step


# %% guarded_agent
def guarded_agent(question, llm):
    # This is between an agent and a workflow: the model chooses the order and the arguments,
    # and our code fixes the tools. So a question about the weather alone now wastes calls.
    messages = opening(question)
    missing = {"weather", "sights"}
    for _ in range(6):  # A reminder uses up a step too, so the loop always ends.
        reply = ask(messages, llm, tools=SCHEMAS)
        messages.append(reply.to_dict())
        if reply.tool_calls:
            for call in reply.tool_calls:
                result = run_tool(call)
                messages.append(result)
                if not result["content"].startswith("Error"):
                    missing.discard(call.function.name)
        elif '"name"' in (reply.content or ""):
            messages.append({"role": "user", "content": "No tool ran. Call it as in the example."})
        elif missing:
            # The model says that it is done, but our code has the last word.
            reminder = f"Before you answer, use: {', '.join(sorted(missing))}."
            messages.append({"role": "user", "content": reminder})
        else:
            return reply.content
    return None


# %% guarded_agent (wrong: accepts the first answer)
def guarded_agent(question, llm):
    return travel_agent(question, llm, max_steps=6)[-1]["content"]


# %% guarded_agent (wrong: counts a call that failed)
def guarded_agent(question, llm):
    messages, missing = opening(question), {"weather", "sights"}
    for _ in range(6):
        reply = ask(messages, llm, tools=SCHEMAS)
        messages.append(reply.to_dict())
        if reply.tool_calls:
            messages += [run_tool(call) for call in reply.tool_calls]
            missing -= {call.function.name for call in reply.tool_calls}
        elif missing:
            messages.append({"role": "user", "content": f"Use {missing}."})
        else:
            return reply.content
