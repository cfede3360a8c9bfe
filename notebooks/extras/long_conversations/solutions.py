"""Solutions for the extra on long conversations. Each section runs among the notebook's names."""


# %% recall_tool
def recall_tool(strategy):
    def recall(query: str):
        """Search what the user has said earlier, on any topic, by keywords."""

        def shared(text):
            return len(terms(query) & terms(text))

        messages = [m for topic in strategy.topics for m in topic.messages]
        texts = [m["content"] for m in messages if m["role"] == "user"]
        best = sorted(filter(shared, texts), key=shared, reverse=True)[:3]
        return "\n".join(best) or "Nothing was found."

    return recall


# %% recall_tool (wrong: passes off the assistant's guess as the user's words)
def recall_tool(strategy):
    def recall(query: str):
        """Search what the user has said earlier, on any topic, by keywords."""

        def shared(text):
            return len(terms(query) & terms(text))

        texts = [m["content"] for topic in strategy.topics for m in topic.messages]
        best = sorted(filter(shared, texts), key=shared, reverse=True)[:3]
        return "\n".join(best) or "Nothing was found."

    return recall


# %% recall_tool (wrong: returns messages that have nothing to do with the query)
def recall_tool(strategy):
    def recall(query: str):
        """Search what the user has said earlier, on any topic, by keywords."""

        def shared(text):
            return len(terms(query) & terms(text))

        messages = [m for topic in strategy.topics for m in topic.messages]
        texts = [m["content"] for m in messages if m["role"] == "user"]
        best = sorted(texts, key=shared, reverse=True)[:3]
        return "\n".join(best) or "Nothing was found."

    return recall


# %% recall_tool (wrong: keeps the list of topics from when it was made)
def recall_tool(strategy):
    topics = strategy.topics

    def recall(query: str):
        """Search what the user has said earlier, on any topic, by keywords."""

        def shared(text):
            return len(terms(query) & terms(text))

        messages = [m for topic in topics for m in topic.messages]
        texts = [m["content"] for m in messages if m["role"] == "user"]
        best = sorted(filter(shared, texts), key=shared, reverse=True)[:3]
        return "\n".join(best) or "Nothing was found."

    return recall


# %% topic_chat
def topic_chat(strategy, llm, rules):
    previous = []

    def chat(text):
        strategy.add_message(said(text))
        *earlier, question = strategy.get_context()
        if earlier[-2:] != previous:
            earlier += previous
        reply = llm.invoke([said(rules, "system"), *earlier, question])
        previous[:] = [question, said(reply, "assistant")]
        strategy.add_message(previous[1])
        return reply

    return chat


# %% topic_chat (wrong: sends the previous turn twice when the topic stays)
def topic_chat(strategy, llm, rules):
    previous = []

    def chat(text):
        strategy.add_message(said(text))
        *earlier, question = strategy.get_context()
        earlier += previous
        reply = llm.invoke([said(rules, "system"), *earlier, question])
        previous[:] = [question, said(reply, "assistant")]
        strategy.add_message(previous[1])
        return reply

    return chat


# %% topic_chat (wrong: puts the previous turn before the topic's older ones)
def topic_chat(strategy, llm, rules):
    previous = []

    def chat(text):
        strategy.add_message(said(text))
        *earlier, question = strategy.get_context()
        if earlier[-2:] != previous:
            earlier = previous + earlier
        reply = llm.invoke([said(rules, "system"), *earlier, question])
        previous[:] = [question, said(reply, "assistant")]
        strategy.add_message(previous[1])
        return reply

    return chat


# %% topic_chat (wrong: is content with the previous turn anywhere in the context)
def topic_chat(strategy, llm, rules):
    previous = []

    def chat(text):
        strategy.add_message(said(text))
        *earlier, question = strategy.get_context()
        if previous and previous[0] not in earlier:
            earlier += previous
        reply = llm.invoke([said(rules, "system"), *earlier, question])
        previous[:] = [question, said(reply, "assistant")]
        strategy.add_message(previous[1])
        return reply

    return chat


# %% switch_errors
def switch_errors(truth, guess, slack):
    real, unused = (
        [n for n in range(1, len(labels)) if labels[n] != labels[n - 1]]
        for labels in (truth, guess)
    )
    missed = 0
    for position in real:
        near = [n for n in unused if abs(n - position) <= slack]
        if near:
            unused.remove(near[0])
        else:
            missed += 1
    return missed, len(unused)


# %% switch_errors (wrong: uses a switch more than once)
def switch_errors(truth, guess, slack):
    real, found = (
        [n for n in range(1, len(labels)) if labels[n] != labels[n - 1]]
        for labels in (truth, guess)
    )
    return tuple(
        sum(all(abs(a - b) > slack for b in others) for a in these)
        for these, others in [(real, found), (found, real)]
    )


# %% allocate
def allocate(sizes, relevance, budget):
    levels = dict.fromkeys(sizes, "title")
    left = budget - sum(size["title"] for size in sizes.values())
    if left < 0:
        return None
    for topic in sorted(sizes, key=relevance.get, reverse=True):
        for level in ["full", "note"]:
            extra = sizes[topic][level] - sizes[topic]["title"]
            if extra <= left:
                levels[topic], left = level, left - extra
                break
    return levels


# %% allocate (wrong: keeps no room for the other topics' titles)
def allocate(sizes, relevance, budget):
    levels = {}
    for topic in sorted(sizes, key=relevance.get, reverse=True):
        fitting = [level for level in ["full", "note", "title"] if sizes[topic][level] <= budget]
        if not fitting:
            return None
        levels[topic] = fitting[0]
        budget -= sizes[topic][fitting[0]]
    return levels
