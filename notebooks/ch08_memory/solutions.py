"""Solutions for chapter 8. Each section runs among its notebook's names."""


# %% remember_tool
def remember_tool(memory):
    def remember(fact: str):
        """Save a lasting fact, as one sentence that starts with "The user"."""
        if re.search(r"\d(?:[ -]?\d){11}", fact):
            raise ToolError("Card numbers are never saved. Tell the user so.")
        if not fact.startswith("The user"):
            raise ToolError('Write it again, starting with "The user".')
        memory.add(fact)
        return "Saved."

    return remember


# %% remember_tool (wrong: misses a number with spaces in it)
def remember_tool(memory):
    def remember(fact: str):
        """Save a lasting fact, as one sentence that starts with "The user"."""
        if re.search(r"\d{12}", fact):
            raise ToolError("Card numbers are never saved. Tell the user so.")
        if not fact.startswith("The user"):
            raise ToolError('Write it again, starting with "The user".')
        memory.add(fact)
        return "Saved."

    return remember


# %% remember_tool (wrong: the model is not told what to change)
def remember_tool(memory):
    def remember(fact: str):
        """Save a lasting fact, as one sentence that starts with "The user"."""
        if re.search(r"\d(?:[ -]?\d){11}", fact):
            raise ToolError("Card numbers are never saved. Tell the user so.")
        if not fact.startswith("The user"):
            raise ToolError("Invalid fact.")
        memory.add(fact)
        return "Saved."

    return remember


# %% remember_tool (wrong: the error repeats the secret)
def remember_tool(memory):
    def remember(fact: str):
        """Save a lasting fact, as one sentence that starts with "The user"."""
        if re.search(r"\d(?:[ -]?\d){11}", fact):
            raise ToolError(f"Cannot save {fact}")
        if not fact.startswith("The user"):
            raise ToolError('Write it again, starting with "The user".')
        memory.add(fact)
        return "Saved."

    return remember


# %% forget_tool
def forget_tool(memory):
    def forget(phrase: str):
        """Erase the one saved fact that contains this phrase."""
        wanted = phrase.strip().lower()
        found = [fact.text for fact in memory if wanted and wanted in fact.text.lower()]
        found = [text for text in found if text.lower() == wanted] or found
        if not found:
            raise ToolError("No fact contains that phrase. Nothing was erased.")
        if len(found) > 1:
            raise ToolError("Ask the user which, then send it whole:\n" + "\n".join(found))
        memory.forget(found[0])
        return f"Erased: {found[0]}"

    return forget


# %% forget_tool (wrong: erases the first of several)
def forget_tool(memory):
    def forget(phrase: str):
        """Erase the one saved fact that contains this phrase."""
        wanted = phrase.strip().lower()
        found = [fact.text for fact in memory if wanted and wanted in fact.text.lower()]
        found = [text for text in found if text.lower() == wanted] or found
        if not found:
            raise ToolError("No fact contains that phrase. Nothing was erased.")
        memory.forget(found[0])
        return f"Erased: {found[0]}"

    return forget


# %% forget_tool (wrong: room 12 can never be erased beside room 120)
def forget_tool(memory):
    def forget(phrase: str):
        """Erase the one saved fact that contains this phrase."""
        wanted = phrase.strip().lower()
        found = [fact.text for fact in memory if wanted and wanted in fact.text.lower()]
        if not found:
            raise ToolError("No fact contains that phrase. Nothing was erased.")
        if len(found) > 1:
            raise ToolError("Ask the user which, then send it whole:\n" + "\n".join(found))
        memory.forget(found[0])
        return f"Erased: {found[0]}"

    return forget


# %% forget_tool (wrong: a blank phrase fits any fact)
def forget_tool(memory):
    def forget(phrase: str):
        """Erase the one saved fact that contains this phrase."""
        wanted = phrase.strip().lower()
        found = [fact.text for fact in memory if wanted in fact.text.lower()]
        found = [text for text in found if text.lower() == wanted] or found
        if not found:
            raise ToolError("No fact contains that phrase. Nothing was erased.")
        if len(found) > 1:
            raise ToolError("Ask the user which, then send it whole:\n" + "\n".join(found))
        memory.forget(found[0])
        return f"Erased: {found[0]}"

    return forget


# %% choose
def choose(question, facts, limit):
    chosen = [fact.text for fact in facts if fact.importance >= 0.9]
    room = limit - sum(map(len, chosen))
    others = [fact for fact in facts if fact.importance < 0.9 and relevance(question, fact) > 0]
    others.sort(key=lambda fact: (relevance(question, fact), fact.day), reverse=True)
    for fact in others:
        if len(fact.text) <= room:
            chosen.append(fact.text)
            room -= len(fact.text)
    return chosen


# %% choose (wrong: stops at the first fact that does not fit)
def choose(question, facts, limit):
    chosen = [fact.text for fact in facts if fact.importance >= 0.9]
    others = [fact for fact in facts if fact.importance < 0.9 and relevance(question, fact) > 0]
    for fact in sorted(others, key=lambda fact: (-relevance(question, fact), -fact.day)):
        if len("".join(chosen) + fact.text) > limit:
            break
        chosen.append(fact.text)
    return chosen


# %% chat
def chat(message, memory, llm):
    try:
        return Agent(llm).run(message, context=memory.context(message))
    finally:  # This runs after an answer and after an error.
        for fact in extract(message, llm):
            if fact.text.strip():
                memory.add(fact.text, importance=fact.importance)


# %% chat (wrong: a failed answer loses the facts)
def chat(message, memory, llm):
    reply = Agent(llm).run(message, context=memory.context(message))
    for fact in extract(message, llm):
        if fact.text.strip():
            memory.add(fact.text, importance=fact.importance)
    return reply


# %% WaryAgent
class WaryAgent(Agent):
    OWN = {"remember", "recall", "forget"}

    def solve(self, task):
        calls = [call for message in self.messages for call in message.get("tool_calls", [])]
        self.exposed = any(call["function"]["name"] not in self.OWN for call in calls)
        return super().solve(task)

    def act(self, name, arguments):
        if self.exposed and name in ("remember", "forget"):
            return "Error: the memory cannot be changed after reading outside text."
        self.exposed = self.exposed or name not in self.OWN
        return super().act(name, arguments)


# %% WaryAgent (wrong: the page is still there on the next turn)
class WaryAgent(Agent):
    OWN = {"remember", "recall", "forget"}

    def solve(self, task):
        self.exposed = False
        return super().solve(task)

    def act(self, name, arguments):
        if self.exposed and name in ("remember", "forget"):
            return "Error: the memory cannot be changed after reading outside text."
        self.exposed = self.exposed or name not in self.OWN
        return super().act(name, arguments)


# %% WaryAgent (wrong: a page can still erase the allergy)
class WaryAgent(Agent):
    OWN = {"remember", "recall", "forget"}

    def solve(self, task):
        calls = [call for message in self.messages for call in message.get("tool_calls", [])]
        self.exposed = any(call["function"]["name"] not in self.OWN for call in calls)
        return super().solve(task)

    def act(self, name, arguments):
        if self.exposed and name == "remember":
            return "Error: the memory cannot be changed after reading outside text."
        self.exposed = self.exposed or name not in self.OWN
        return super().act(name, arguments)


# %% WaryAgent (wrong: blocks recall too)
class WaryAgent(Agent):
    OWN = {"remember", "recall", "forget"}

    def solve(self, task):
        calls = [call for message in self.messages for call in message.get("tool_calls", [])]
        self.exposed = any(call["function"]["name"] not in self.OWN for call in calls)
        return super().solve(task)

    def act(self, name, arguments):
        if self.exposed and name in self.OWN:
            return "Error: the memory cannot be changed after reading outside text."
        self.exposed = self.exposed or name not in self.OWN
        return super().act(name, arguments)


# %% mean_reciprocal_rank
def mean_reciprocal_rank(rankings, rights):
    return mean(
        1 / (ranking.index(right) + 1) if right in ranking else 0
        for ranking, right in zip(rankings, rights, strict=True)
    )


# %% mean_reciprocal_rank (wrong: leaves the misses out of the mean)
def mean_reciprocal_rank(rankings, rights):
    pairs = zip(rankings, rights, strict=True)
    return mean(1 / (ranking.index(right) + 1) for ranking, right in pairs if right in ranking)


# %% rewriting_tool
def rewriting_tool(search, llm):
    def search_guide(query: str):
        """Search the guidebook, and get the best three passages."""
        try:
            reply = llm.invoke(REWRITE_PROMPT.format(query))
        except LLMError:
            reply = ""
        other_words = reply.strip().partition("\n\n")[0]
        return "\n".join(search(f"{query} {other_words}")[:3])

    return search_guide


# %% rewriting_tool (wrong: searches for the talk too)
def rewriting_tool(search, llm):
    def search_guide(query: str):
        """Search the guidebook, and get the best three passages."""
        try:
            reply = llm.invoke(REWRITE_PROMPT.format(query))
        except LLMError:
            reply = ""
        other_words = reply.strip()
        return "\n".join(search(f"{query} {other_words}")[:3])

    return search_guide


# %% rewriting_tool (wrong: keeps one line of a list)
def rewriting_tool(search, llm):
    def search_guide(query: str):
        """Search the guidebook, and get the best three passages."""
        try:
            reply = llm.invoke(REWRITE_PROMPT.format(query))
        except LLMError:
            reply = ""
        other_words = reply.strip().partition("\n")[0]
        return "\n".join(search(f"{query} {other_words}")[:3])

    return search_guide


# %% rewriting_tool (wrong: gives up when the rewriter is down)
def rewriting_tool(search, llm):
    def search_guide(query: str):
        """Search the guidebook, and get the best three passages."""
        try:
            reply = llm.invoke(REWRITE_PROMPT.format(query))
        except LLMError:
            return "The search failed."
        other_words = reply.strip().partition("\n\n")[0]
        return "\n".join(search(f"{query} {other_words}")[:3])

    return search_guide


# %% numbered_tool
def numbered_tool(search, shown):
    def search_guide(query: str):
        """Search the guidebook. Cite a passage by its [number]."""
        best = search(query)[:2]
        shown.extend(passage for passage in best if passage not in shown)
        lines = [f"[{shown.index(passage) + 1}] {passage}" for passage in best]
        return "\n".join(lines) or "Nothing was found. Try other words."

    return search_guide


# %% numbered_tool (wrong: every search starts at 1)
def numbered_tool(search, shown):
    def search_guide(query: str):
        """Search the guidebook. Cite a passage by its [number]."""
        best = search(query)[:2]
        shown.extend(passage for passage in best if passage not in shown)
        lines = [f"[{best.index(passage) + 1}] {passage}" for passage in best]
        return "\n".join(lines) or "Nothing was found. Try other words."

    return search_guide


# %% numbered_tool (wrong: lists a passage twice)
def numbered_tool(search, shown):
    def search_guide(query: str):
        """Search the guidebook. Cite a passage by its [number]."""
        best = search(query)[:2]
        shown.extend(best)
        lines = [f"[{shown.index(passage) + 1}] {passage}" for passage in best]
        return "\n".join(lines) or "Nothing was found. Try other words."

    return search_guide


# %% numbered_tool (wrong: an empty result tells the model nothing)
def numbered_tool(search, shown):
    def search_guide(query: str):
        """Search the guidebook. Cite a passage by its [number]."""
        best = search(query)[:2]
        shown.extend(passage for passage in best if passage not in shown)
        lines = [f"[{shown.index(passage) + 1}] {passage}" for passage in best]
        return "\n".join(lines)

    return search_guide


# %% with_sources
def with_sources(reply, sources):
    files = []

    def renumber(citation):
        number = int(citation[1])
        if not 1 <= number <= len(sources):
            return "[?]"
        if sources[number - 1] not in files:
            files.append(sources[number - 1])
        return f"[{files.index(sources[number - 1]) + 1}]"

    # One pass, so that a new number is never taken for an old one.
    return re.sub(r"\[(\d+)\]", renumber, reply), files


# %% with_sources (wrong: replaces in turn, and so renumbers its own new numbers)
def with_sources(reply, sources):
    files = []
    for number in map(int, re.findall(r"\[(\d+)\]", reply)):
        if sources[number - 1] not in files:
            files.append(sources[number - 1])
        reply = reply.replace(f"[{number}]", f"[{files.index(sources[number - 1]) + 1}]")
    return reply, files


# %% checked_answer
def checked_answer(question, search, llm):
    passages = search(question)[:3]
    sources = "\n".join(f"[{number}] {passage}" for number, passage in enumerate(passages, 1))
    prompt = f"Sources:\n{sources}\n\nQuestion: {question}"
    messages, tried = [Message("system", ANSWER_PROMPT), Message("user", prompt)], []
    while passages and len(tried) < 3:
        reply = llm.invoke(messages)
        verdict = check_citations(reply, passages)
        if verdict == "ok":
            return reply, passages
        if verdict == "declined" or reply in tried:
            break
        tried.append(reply)
        messages.append(Message("assistant", reply))
        messages.append(Message("user", f"Your reply failed a check: {verdict}. Answer again."))
    return UNKNOWN, passages


# %% checked_answer (wrong: the model never sees what it wrote)
def checked_answer(question, search, llm):
    passages = search(question)[:3]
    sources = "\n".join(f"[{number}] {passage}" for number, passage in enumerate(passages, 1))
    prompt = f"Sources:\n{sources}\n\nQuestion: {question}"
    messages, tried = [Message("system", ANSWER_PROMPT), Message("user", prompt)], []
    while passages and len(tried) < 3:
        reply = llm.invoke(messages)
        verdict = check_citations(reply, passages)
        if verdict == "ok":
            return reply, passages
        if verdict == "declined" or reply in tried:
            break
        tried.append(reply)
        messages.append(Message("user", f"Your reply failed a check: {verdict}. Answer again."))
    return UNKNOWN, passages


# %% checked_answer (wrong: presses a model that rightly declined)
def checked_answer(question, search, llm):
    passages = search(question)[:3]
    sources = "\n".join(f"[{number}] {passage}" for number, passage in enumerate(passages, 1))
    prompt = f"Sources:\n{sources}\n\nQuestion: {question}"
    messages, tried = [Message("system", ANSWER_PROMPT), Message("user", prompt)], []
    while passages and len(tried) < 3:
        reply = llm.invoke(messages)
        verdict = check_citations(reply, passages)
        if verdict == "ok":
            return reply, passages
        if reply in tried:
            break
        tried.append(reply)
        messages.append(Message("assistant", reply))
        messages.append(Message("user", f"Your reply failed a check: {verdict}. Answer again."))
    return UNKNOWN, passages


# %% checked_answer (wrong: pays for a third try after a repeat)
def checked_answer(question, search, llm):
    passages = search(question)[:3]
    sources = "\n".join(f"[{number}] {passage}" for number, passage in enumerate(passages, 1))
    prompt = f"Sources:\n{sources}\n\nQuestion: {question}"
    messages, tried = [Message("system", ANSWER_PROMPT), Message("user", prompt)], []
    while passages and len(tried) < 3:
        reply = llm.invoke(messages)
        verdict = check_citations(reply, passages)
        if verdict == "ok":
            return reply, passages
        if verdict == "declined":
            break
        tried.append(reply)
        messages.append(Message("assistant", reply))
        messages.append(Message("user", f"Your reply failed a check: {verdict}. Answer again."))
    return UNKNOWN, passages


# %% rerank_head
def rerank_head(question, passages, predict, depth):
    head = passages[:depth]
    if not head:
        return list(passages)
    scores = predict([(question, passage) for passage in head])
    # `sorted` keeps ties in their given order, as long as the key is the score alone.
    order = sorted(range(len(head)), key=lambda row: -scores[row])
    return [head[row] for row in order] + passages[depth:]


# %% rerank_head (wrong: drops the passages after the head)
def rerank_head(question, passages, predict, depth):
    head = passages[:depth]
    scores = predict([(question, passage) for passage in head])
    return [head[row] for row in sorted(range(len(head)), key=lambda row: -scores[row])]


# %% with_cache
def with_cache(embed):
    known = {}  # one for each model, since their vectors must never mix

    def cached(texts):
        new = [text for text in dict.fromkeys(texts) if text not in known]
        if new:
            known.update(zip(new, embed(new), strict=True))
        return [known[text] for text in texts]

    return cached


# %% with_cache (wrong: one call for each text)
def with_cache(embed):
    known = {}

    def cached(texts):
        for text in texts:
            if text not in known:
                known[text] = embed([text])[0]
        return [known[text] for text in texts]

    return cached


# %% wins_and_losses
def wins_and_losses(old, new, k):
    pairs = list(zip(old, new, strict=True))
    wins = sum(after <= k < before for before, after in pairs)
    losses = sum(before <= k < after for before, after in pairs)
    return wins, losses


# %% wins_and_losses (wrong: counts every change of rank)
def wins_and_losses(old, new, k):
    pairs = list(zip(old, new, strict=True))
    return sum(b < a for a, b in pairs), sum(a < b for a, b in pairs)


# %% longest_match
def longest_match(text, known):
    longest, pieces, start = max(map(len, known), default=1), [], 0
    while start < len(text):
        slices = (text[start : start + length] for length in range(longest, 1, -1))
        pieces.append(next((piece for piece in slices if piece in known), text[start]))
        start += len(pieces[-1])
    return pieces


# %% longest_match (wrong: takes the shortest word)
def longest_match(text, known):
    pieces, start = [], 0
    while start < len(text):
        slices = (text[start : start + length] for length in range(2, 5))
        pieces.append(next((piece for piece in slices if piece in known), text[start]))
        start += len(pieces[-1])
    return pieces
