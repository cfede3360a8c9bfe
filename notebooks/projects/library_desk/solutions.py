"""Solutions for the lesson. Each section runs among the notebook's names."""


# %% user_for
def user_for(header, owners, now):
    scheme, _, token = (header or "").partition(" ")
    if scheme.lower() != "bearer" or fingerprint(token) not in owners:
        return None
    user, expires = owners[fingerprint(token)]
    return user if now < expires else None


# %% user_for (wrong: lowers the token with the scheme)
def user_for(header, owners, now):
    token = (header or "").lower().removeprefix("bearer ")
    user, expires = owners.get(fingerprint(token), (None, 0))
    return user if now < expires else None


# %% search_tool
def search_tool(index, user):
    def search_documents(query: str):
        """Search the user's documents and the common ones, by keywords."""
        hits = [hit for place in [user, "common"] for hit in index.search(query, k=2, where=place)]
        return "\n\n".join(f"[{hit.source}] {hit.text}" for hit in hits) or "Nothing was found."

    return search_documents


# %% search_tool (wrong: the model can name another user)
def search_tool(index, user):
    def search_documents(query: str, user: str = user):
        """Search the user's documents and the common ones, by keywords."""
        hits = [hit for place in [user, "common"] for hit in index.search(query, k=2, where=place)]
        return "\n\n".join(f"[{hit.source}] {hit.text}" for hit in hits) or "Nothing was found."

    return search_documents


# %% search_tool (wrong: filters after the search)
def search_tool(index, user):
    def search_documents(query: str):
        """Search the user's documents and the common ones, by keywords."""
        hits = [h for h in index.search(query, k=4) if h.source.split("/")[0] in (user, "common")]
        return "\n\n".join(f"[{hit.source}] {hit.text}" for hit in hits) or "Nothing was found."

    return search_documents


# %% cited_answer
from library_desk.citations import check_citations


def cited_answer(question, llm, search):
    read = []

    def search_documents(query: str):
        """Search the user's documents. Each passage comes after its [source]."""
        passages = search(query)
        read.extend(passages)
        return "\n\n".join(f"[{p.source}] {p.text}" for p in passages) or "Nothing was found."

    agent, message = Agent(llm, [search_documents]), question
    for _ in range(2):
        answer = agent.run(message)
        _, unread = check_citations(answer, read)
        if not unread:
            return answer
        message = f"You have not read {', '.join(unread)}. Search for it, or leave that claim out."
    return None


# %% cited_answer (wrong: forgets what the first attempt read)
from library_desk.citations import check_citations


def cited_answer(question, llm, search):
    read = []

    def search_documents(query: str):
        """Search the user's documents. Each passage comes after its [source]."""
        passages = search(query)
        read.extend(passages)
        return "\n\n".join(f"[{p.source}] {p.text}" for p in passages) or "Nothing was found."

    agent, message = Agent(llm, [search_documents]), question
    for _ in range(2):
        read.clear()
        answer = agent.run(message)
        _, unread = check_citations(answer, read)
        if not unread:
            return answer
        message = f"You have not read {', '.join(unread)}. Search for it, or leave that claim out."
    return None


# %% cited_answer (wrong: does not say which citation is false)
from library_desk.citations import check_citations


def cited_answer(question, llm, search):
    read = []

    def search_documents(query: str):
        """Search the user's documents. Each passage comes after its [source]."""
        passages = search(query)
        read.extend(passages)
        return "\n\n".join(f"[{p.source}] {p.text}" for p in passages) or "Nothing was found."

    agent, message = Agent(llm, [search_documents]), question
    for _ in range(2):
        answer = agent.run(message)
        _, unread = check_citations(answer, read)
        if not unread:
            return answer
        message = "Check your citations, and answer again."
    return None


# %% guarded
from helloagents_lite import ToolError


def guarded(search, remember):
    # It refuses "look up my rent and remember it". And a document's words can come back in the
    # next turn's history, so a full defence has the user confirm each new memory.
    has_read = False

    def new_search(query):
        nonlocal has_read
        found = search(query)
        has_read = has_read or bool(found)
        return found

    def new_remember(fact):
        if has_read:
            raise ToolError("Nothing can be saved after a search. Ask the user to say it again.")
        return remember(fact)

    return new_search, new_remember


# %% guarded (wrong: an empty search lifts the guard)
from helloagents_lite import ToolError


def guarded(search, remember):
    results = [""]

    def new_search(query):
        results.append(search(query))
        return results[-1]

    def new_remember(fact):
        if results[-1]:
            raise ToolError("Nothing can be saved after a search.")
        return remember(fact)

    return new_search, new_remember


# %% guarded (wrong: hides a search's error)
from helloagents_lite import ToolError


def guarded(search, remember):
    results = []

    def new_search(query):
        try:
            results.append(search(query))
        except ToolError:
            results.append("")
        return results[-1]

    def new_remember(fact):
        if any(results):
            raise ToolError("Nothing can be saved after a search.")
        return remember(fact)

    return new_search, new_remember
