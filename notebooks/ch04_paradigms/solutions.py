"""Solutions for chapter 4. Each section runs among its notebook's names."""


# %% split_arguments
def split_arguments(text):
    pieces, in_quotes = [""], False
    for character in text:
        if character == '"':
            in_quotes = not in_quotes
        if character in ",，" and not in_quotes:
            pieces.append("")
        else:
            pieces[-1] += character
    # strip() works on the ends only, so the apostrophe in Xi'an is safe.
    stripped = [piece.strip(" \"'") for piece in pieces]
    return [piece for piece in stripped if piece]


# %% split_arguments (wrong: removes the apostrophe inside Xi'an)
def split_arguments(text):
    pieces = text.replace("，", ",").replace("'", "").replace('"', "").split(",")
    return [piece.strip() for piece in pieces if piece.strip()]


# %% split_arguments (wrong: splits a quoted value at its comma)
def split_arguments(text):
    pieces = [piece.strip(" \"'") for piece in text.replace("，", ",").split(",")]
    return [piece for piece in pieces if piece]


# %% is_stuck
def is_stuck(history):
    if not history:
        return False
    # Whole pairs are compared, so a new observation counts as progress.
    return history.count(history[-1]) >= 3


# %% is_stuck (wrong: misses an agent that goes back and forth)
def is_stuck(history):
    return len(history) >= 3 and history[-1] == history[-2] == history[-3]


# %% check_fare
def check_fare(answer, people, origin, destination):
    line = world.TRAINS.get((origin, destination)) or world.TRAINS[destination, origin]
    named = [train for train in line if train.number in answer]
    if len(named) != 1:
        return [f"Name exactly one of the trains from {origin} to {destination}."]
    train = named[0]
    # Compare whole numbers: the text "100" is also inside "1000".
    numbers = re.findall(r"\d+", answer.replace(",", ""))
    if str(people * train.price) not in numbers:
        # Give the evidence, so that the next try knows what to change.
        return [f"{train.number} costs {train.price} yuan each. Give the total for {people}."]
    return []


# %% check_fare (wrong: finds 100 inside 1000)
def check_fare(answer, people, origin, destination):
    line = world.TRAINS.get((origin, destination)) or world.TRAINS[destination, origin]
    named = [train for train in line if train.number in answer]
    if len(named) == 1 and str(people * named[0].price) in answer.replace(",", ""):
        return []
    return ["The train or the total is wrong."]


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
