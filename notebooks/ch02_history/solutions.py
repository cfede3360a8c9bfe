# %% checked_plan
def checked_plan(goal, actions, state, llm):
    by_name = {action.name: action for action in actions}

    def problem_with(lines):
        now = state
        for name in lines:
            if name not in by_name:
                return f"Unknown action: {name}"
            if missing := set(by_name[name].needs) - now:
                return f"Cannot {name}: no {min(missing)}"
            now = after([by_name[name]], now)
        return None if goal in now else "Goal not reached"

    menu = "\n".join(map(str, actions))
    prompt = f"{menu}\nTrue now: {sorted(state)}\nGoal: {goal}\nWrite one action's name a line."
    for _ in range(3):
        reply = llm.invoke(prompt)
        lines = [line.strip() for line in reply.splitlines() if line.strip()]
        problem = problem_with(lines)
        if problem is None:
            return [by_name[name] for name in lines]
        # The model remembers nothing, so it needs its own plan back with the problem.
        prompt += f"\n\nYou wrote:\n{reply}\n{problem}. Write a better plan."
    return None


# %% checked_plan (wrong: trusts the first plan)
def checked_plan(goal, actions, state, llm):
    reply = llm.invoke(f"{actions} {state} Goal: {goal}")
    return [action for name in reply.splitlines() for action in actions if action.name == name]


# %% checked_plan (wrong: forgets that actions remove facts)
def checked_plan(goal, actions, state, llm):
    by_name, prompt = {a.name: a for a in actions}, f"{actions} {state} Goal: {goal}"
    for _ in range(3):
        lines, now = llm.invoke(prompt).splitlines(), set(state)
        for name in lines:
            if missing := set(by_name[name].needs) - now:
                prompt += f"\nCannot {name}: no {min(missing)}"
                break
            now |= set(by_name[name].adds)
        else:
            return [by_name[name] for name in lines]


# %% checked_plan (wrong: asks again, but does not say why)
def checked_plan(goal, actions, state, llm):
    by_name = {action.name: action for action in actions}
    for _ in range(3):
        reply = llm.invoke(f"{actions} {state} Goal: {goal}")
        steps = [by_name[name] for name in reply.splitlines()]
        if all(set(a.needs) <= after(steps[:i], state) for i, a in enumerate(steps)):
            return steps


# %% worth_asking
def worth_asking(goal, facts, rules):
    if goal in infer(facts, rules):
        return set()  # without this test, every candidate would seem to help
    conditions = {condition for needed, _ in rules for condition in needed}
    conclusions = {conclusion for _, conclusion in rules}
    # Imagine each answer in turn, and let the engine follow the chains.
    return {fact for fact in conditions - conclusions if goal in infer([*facts, fact], rules)}


# %% worth_asking (wrong: looks back by only one rule)
def worth_asking(goal, facts, rules):
    missing = [set(needed) - set(facts) for needed, conclusion in rules if conclusion == goal]
    return {fact for gap in missing if len(gap) == 1 for fact in gap}


# %% remembering
def remembering(message, memory):
    # Look for "my" directly: best_entry reports only the keyword that wins.
    rest = find("my", message)
    if rest is not None:
        memory.append(reflect(rest))
    entry, _ = best_entry(message)
    if entry is None and memory:
        # It seems to have listened, but it only stores words and gives them back.
        return f"Earlier you said that your {memory.pop(0)}."
    return eliza(message)


# %% remembering (wrong: takes a note only when "my" wins)
def remembering(message, memory):
    entry, rest = best_entry(message)
    if entry and entry.topic == "own":
        memory.append(reflect(rest))
    if entry is None and memory:
        return f"Earlier you said that your {memory.pop(0)}."
    return eliza(message)


# %% remembering (wrong: does not pass the other messages to eliza)
def remembering(message, memory):
    rest = find("my", message)
    if rest is not None:
        memory.append(reflect(rest))
    if best_entry(message)[0] is None and memory:
        return f"Earlier you said that your {memory.pop(0)}."
    return "And what then?"


# %% replay
def replay(diary, goal):
    # Only moves that she tried: every real value is negative, so a leftover 0 would win the max.
    Q = {}
    for here, move, _, _ in diary:
        Q.setdefault(here, {})[move] = 0.0
    # A move always has the same result, so there is no noise to average, and alpha can be 1.
    # Each pass shrinks the largest error to 0.95 of its size or less.
    for _ in range(300):
        for here, move, reward, there in diary:
            learn(Q, here, move, reward, there, goal, alpha=1)
    # The diary says where each move leads, so it is a map. She learned the map, and plans on it.
    return Q


# %% replay (wrong: reads the diary too few times)
def replay(diary, goal):
    Q = {}
    for here, move, _, _ in diary:
        Q.setdefault(here, {})[move] = 0.0
    for _ in range(10):
        for here, move, reward, there in diary:
            learn(Q, here, move, reward, there, goal, alpha=1)
    return Q
