"""Solutions for chapter 4. Each section runs among its notebook's names."""


# %% through_trains
def through_trains(text):
    origin, _, destination = text.replace("，", ",").partition(",")
    try:
        return world.trains(origin, destination)
    except ToolError:
        routes = []
        for city in world.CITIES:
            try:
                first, second = world.trains(origin, city), world.trains(city, destination)
            except ToolError:
                continue  # Half a route is what led the real model astray.
            routes.append(f"Change in {city}. First {first}. Then {second}.")
        if not routes:
            raise  # The first error says what is wrong, such as an unknown city.
        return "\n".join(routes)


# %% through_trains (wrong: swallows the error about an unknown city)
def through_trains(text):
    origin, _, destination = text.replace("，", ",").partition(",")
    try:
        return world.trains(origin, destination)
    except ToolError:
        legs = []
        for city in world.CITIES:
            try:
                legs += [world.trains(origin, city), world.trains(city, destination)]
            except ToolError:
                continue
        return "\n".join(legs) or "No route."


# %% through_trains (wrong: also lists a first leg that leads nowhere)
def through_trains(text):
    origin, _, destination = text.replace("，", ",").partition(",")
    try:
        return world.trains(origin, destination)
    except ToolError:
        legs = []
        for city in world.CITIES:
            try:
                legs.append(world.trains(origin, city))
                legs.append(world.trains(city, destination))
            except ToolError:
                continue
        if not legs:
            raise
        return "\n".join(legs)


# %% candid_react
def candid_react(question, llm, max_steps=8):
    messages = opening(question)
    for _ in range(max_steps):
        reply = think(messages, llm)
        messages.append(reply)
        dropped = ""
        try:
            step = parse_react(whole_text(reply))
            if isinstance(step, Finish):
                return step.answer
            # Find the words before the tool runs, so that an error gets them too.
            dropped = reply.content.partition(f"Action: {step.tool}[{step.input}]")[2].strip()
            observation = run_tool(step.tool, step.input)
        except (ParseError, ToolError) as error:
            observation = f"Error: {error}"
        note = f"\nIgnored: {dropped}" if dropped else ""
        messages.append(Message("user", f"Observation: {observation}{note}"))
    return None


# %% candid_react (wrong: the lesson's loop, which says nothing)
def candid_react(question, llm, max_steps=8):
    answer, _ = react(question, llm, max_steps=max_steps)
    return None if stopped(answer) else answer


# %% candid_react (wrong: takes the first bracket for the end of the action)
def candid_react(question, llm, max_steps=8):
    messages = opening(question)
    for _ in range(max_steps):
        reply = think(messages, llm)
        step = parse_react(reply.content)
        if isinstance(step, Finish):
            return step.answer
        dropped = reply.content.partition("]")[2].strip()
        seen = run_tool(step.tool, step.input) + (f" Ignored: {dropped}" if dropped else "")
        messages += [reply, Message("user", f"Observation: {seen}")]


# %% check_journey
def check_journey(answer, messages):
    origin, destination = world.cities_in(messages[1].content)[:2]
    # Only our code writes these messages. An error has no colon after its cities.
    observed = "\n".join(message.content for message in messages[2:] if message.role == "user")
    legs = [set(pair) for pair in re.findall(r"(\S+) to (\S+): ", observed)]
    reached = {origin}
    for _ in legs:  # The legs come in any order, so one pass may add only one of them.
        for leg in legs:
            if leg & reached:
                reached |= leg
    if destination in reached:
        return []
    return [f"No timetable takes you from {' or '.join(sorted(reached))} on to {destination}."]


# %% check_journey (wrong: takes a city in an error for a timetable)
def check_journey(answer, messages):
    destination = world.cities_in(messages[1].content)[1]
    observed = " ".join(message.content for message in messages[2:] if message.role == "user")
    return [] if destination in observed else [f"Look up the trains to {destination}."]


# %% check_journey (wrong: believes the model's own observation)
def check_journey(answer, messages):
    destination = world.cities_in(messages[1].content)[1]
    found = any(f"to {destination}: " in message.content for message in messages)
    return [] if found else [f"Look up the trains to {destination}."]


# %% check_journey (wrong: does not ask whether the legs meet)
def check_journey(answer, messages):
    ends = world.cities_in(messages[1].content)[:2]
    observed = " ".join(message.content for message in messages[2:] if message.role == "user")
    cities = {city for pair in re.findall(r"(\S+) to (\S+): ", observed) for city in pair}
    return [f"Look up the trains for {city}." for city in ends if city not in cities]


# %% thrifty_react
def thrifty_react(question, llm, tools, budget, max_steps=8):
    messages = opening(question)
    seen = {}  # from each action that ran to its observation, so len(seen) is what we have spent

    def observe(action):
        if action not in seen:  # A repeat is free, even when the budget is spent.
            if len(seen) >= budget:
                return "No tool runs left. Answer with what you know."
            try:
                seen[action] = run_tool(action.tool, action.input, tools)
            except ToolError as error:  # A failed run is paid for, and remembered.
                seen[action] = f"Error: {error}"
        return seen[action]

    for _ in range(max_steps):
        reply = think(messages, llm)
        messages.append(reply)
        try:
            step = parse_react(whole_text(reply))
            if isinstance(step, Finish):
                return step.answer
            observation = observe(step)
        except ParseError as error:
            observation = f"Error: {error}"
        messages.append(Message("user", f"Observation: {observation}"))
    return None


# %% thrifty_react (wrong: the lesson's loop, with no memory and no budget)
def thrifty_react(question, llm, tools, budget, max_steps=8):
    answer, _ = react(question, llm, tools, max_steps)
    return None if answer.startswith("Stopped") else answer


# %% run_plan
def run_plan(steps, tools):
    results = []
    for step in steps:
        needed = [int(number) for number in re.findall(r"#(\d+)", step.input)]
        # Only earlier steps are in `results`, so this also refuses a step that looks ahead.
        if not all(1 <= n <= len(results) and results[n - 1] is not None for n in needed):
            results.append(None)
            continue
        # One pass over the text, so that #10 is never read as #1 and a zero.
        text = re.sub(r"#(\d+)", lambda mark: results[int(mark[1]) - 1], step.input)
        try:
            results.append(run_tool(step.tool, text, tools))
        except ToolError:
            results.append(None)
    return results


# %% run_plan (wrong: runs a step whose input is missing)
def run_plan(steps, tools):
    results = []
    for step in steps:
        text = step.input
        for number, result in enumerate(results, 1):
            text = text.replace(f"#{number}", str(result))
        try:
            results.append(run_tool(step.tool, text, tools))
        except ToolError:
            results.append(None)
    return results


# %% run_plan (wrong: reads #10 as #1 and a zero)
def run_plan(steps, tools):
    results = []
    for step in steps:
        text = step.input
        for number, result in enumerate(results, 1):
            if result is not None:
                text = text.replace(f"#{number}", result)
        try:
            results.append(None if re.search(r"#\d", text) else run_tool(step.tool, text, tools))
        except ToolError:
            results.append(None)
    return results


# %% word_f1
def word_f1(answer, key):
    given, wanted = words(answer), words(key)
    # & keeps the smaller of each word's two counts.
    shared = sum((Counter(given) & Counter(wanted)).values())
    if shared == 0:
        return 0.0
    precision, recall = shared / len(given), shared / len(wanted)
    return 2 * precision * recall / (precision + recall)


# %% word_f1 (wrong: sets forget how often a word comes)
def word_f1(answer, key):
    given, wanted = set(words(answer)), set(words(key))
    return 2 * len(given & wanted) / (len(given) + len(wanted))


# %% solved_by_retrying
def solved_by_retrying(chances, tries):
    # A question stays unsolved only if every try fails. The suggested chances give
    # 33, 41, 46, 49 and 50 with no learning at all, so a rising curve does not prove learning.
    return sum(1 - (1 - chance) ** tries for chance in chances)


# %% solved_by_retrying (wrong: treats all the questions as equally hard)
def solved_by_retrying(chances, tries):
    mean = sum(chances) / len(chances)
    return len(chances) * (1 - (1 - mean) ** tries)
