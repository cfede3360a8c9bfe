"""Solutions for chapter 7. Each section runs among its notebook's names."""

# %% no_such_tool
import difflib


def no_such_tool(name, known):
    # Compare in lower case, but suggest the spelling that the registry will accept.
    spellings = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower(), spellings, n=1)
    if close:
        return f"There is no tool {name}. Did you mean {spellings[close[0]]}?"
    return f"There is no tool {name}. Use one of: {', '.join(known)}."


# %% no_such_tool (wrong: always lists every tool)
def no_such_tool(name, known):
    return f"There is no tool {name}. Use one of: {', '.join(known)}."


# %% parameter_notes
def parameter_notes(function):
    _, _, section = f"\n{inspect.getdoc(function) or ''}".partition("\nArgs:\n")
    notes, name = {}, None
    for line in section.splitlines():
        if not line.strip():
            continue
        if not line.startswith(" "):  # the next section begins
            break
        if line.startswith(" " * 5):  # indented further, so the entry goes on
            notes[name] = f"{notes[name]} {line.strip()}".strip()
        else:
            name, _, text = line.strip().partition(":")  # only the first colon
            notes[name] = text.strip()
    return notes


# %% parameter_notes (wrong: takes every line with a colon for an entry)
def parameter_notes(function):
    return dict(re.findall(r"^ +(\w+): (.*)", inspect.getdoc(function) or "", re.MULTILINE))


# %% at_most
def at_most(times):
    def decorate(function):
        used = 0  # made here, so that each decorated function has its own

        @functools.wraps(function)  # or the schema would show *args and **kwargs
        def wrapper(*args, **kwargs):
            nonlocal used
            if used >= times:
                raise ToolError(f"The limit of {times} calls is reached. Use what you have.")
            used += 1  # before the call, so that a failure counts too
            return function(*args, **kwargs)

        return wrapper

    return decorate


# %% at_most (wrong: loses the signature)
def at_most(times):
    def decorate(function):
        calls = []

        def wrapper(*args, **kwargs):
            calls.append(args)
            if len(calls) > times:
                raise ToolError(f"The limit is {times} calls.")
            return function(*args, **kwargs)

        return wrapper

    return decorate


# %% VotingAgent
class VotingAgent(Agent):
    def solve(self, task):
        answers = []
        try:
            while True:
                # `solve`, not `run`: the steps add up, and the history is written only once.
                answer = super().solve(task)
                if answer.strip().lower() in [earlier.strip().lower() for earlier in answers]:
                    return answer
                answers.append(answer)
        except Stop as stop:
            if stop.reason != "max_steps" or not answers:
                raise  # `run` turns it into a stopped result
            return f"{answers[0]} (unconfirmed)"


# %% VotingAgent (wrong: compares only with the answer before)
class VotingAgent(Agent):
    def solve(self, task):
        last = None
        while (answer := super().solve(task)) != last:
            last = answer
        return answer


# %% policy
def policy(name, arguments):
    if name == "book_train":
        people = arguments.get("people")
        return type(people) is int and 1 <= people <= 4
    if name == "send_email":
        to = arguments.get("to")
        # The whole text must match. `endswith` would let a list of addresses through.
        return isinstance(to, str) and bool(re.fullmatch(r"[A-Za-z0-9._]+@example\.com", to))
    return False  # an allow-list: what we did not think of is refused


# %% policy (wrong: looks only at the end of the address)
def policy(name, arguments):
    if name == "book_train":
        return arguments.get("people") in [1, 2, 3, 4]
    return name == "send_email" and str(arguments.get("to")).endswith("@example.com")


# %% column_total
def column_total(columns, rows, name):
    if name not in columns:
        raise ToolError(f"There is no column {name}. Use one of: {', '.join(columns)}.")
    total = 0
    for number, row in enumerate(rows, 1):
        cell = row[columns.index(name)]
        if not cell:
            continue
        # Check the form first: `float` would read 1.200 as 1.2, and would accept "nan".
        if not re.fullmatch(r"-?\d+(\.\d\d?)?", cell):
            raise ToolError(f"Row {number} has {cell}. Write amounts as 1200 or 1200.50.")
        total += float(cell)
    return round(total, 2)


# %% column_total (wrong: guesses what a comma means)
def column_total(columns, rows, name):
    return sum(float(row[columns.index(name)].replace(",", "") or 0) for row in rows)


# %% chain
def chain(registry, names):
    for name in names:
        # `execute_tool` asks nobody, so a risky step would run with no approval.
        if registry[name].risky:  # the lookup itself refuses an unknown name
            raise ToolError(f"{name} needs approval, so it cannot be part of a chain.")

    def run(text: str):
        for name in names:
            try:
                text = registry.execute_tool(name, text)
            except ToolError as error:
                raise ToolError(f"The step {name} failed: {error}") from error
        return text

    return run


# %% chain (wrong: lets a risky tool in)
def chain(registry, names):
    def run(text: str):
        for name in names:
            try:
                text = registry.execute_tool(name, text)
            except ToolError as error:
                raise ToolError(f"{name}: {error}") from error
        return text

    return run


# %% hiding
def hiding(table, column):
    hidden = (table.lower(), column.lower())

    def authorize(action, first, second, *rest):
        # SQLite asks about every use of a column: in the results, in WHERE, in ORDER BY.
        # Hiding only the results would let WHERE reveal a value, one guess at a time.
        if action == sqlite3.SQLITE_READ and (first.lower(), second.lower()) == hidden:
            return sqlite3.SQLITE_DENY
        return only_reading(action)

    return authorize


# %% hiding (wrong: allows everything else, writing too)
def hiding(table, column):
    def authorize(action, first, second, *rest):
        hidden = f"{first}.{second}".lower() == f"{table}.{column}".lower()
        return sqlite3.SQLITE_DENY if hidden else sqlite3.SQLITE_OK

    return authorize


# %% clip_lines
def clip_lines(text, limit):
    if len(text) <= limit:
        return text
    lines, kept, size = text.splitlines(), [], -1  # the first line has no newline before it
    for line in lines:
        size += 1 + len(line)
        if size > limit:
            break  # a later, shorter line might fit, but it would leave a hidden gap
        kept.append(line)
    return "\n".join([*kept, f"[clipped {len(lines) - len(kept)} lines]"])


# %% clip_lines (wrong: loses a line that fits exactly)
def clip_lines(text, limit):
    if len(text) <= limit:
        return text
    kept = text[:limit].splitlines()[:-1]
    return "\n".join([*kept, f"[clipped {len(text.splitlines()) - len(kept)} lines]"])


# %% mend
def mend(messages):
    mended = []
    for position, message in enumerate(messages):
        if message["role"] == "tool":
            continue  # the results worth keeping are added below, with their calls
        mended.append(message)
        found = {}
        for later in messages[position + 1 :]:
            if later["role"] != "tool":
                break
            found.setdefault(later["tool_call_id"], later)  # keeps the first
        for call in message.get("tool_calls") or []:
            # We do not know whether the call ran, so we do not say that it failed.
            text = "Error: the result was lost. The call may have taken effect."
            lost = {"role": "tool", "tool_call_id": call["id"], "content": text}
            mended.append(found.get(call["id"], lost))
    return mended


# %% mend (wrong: only drops results that have no call)
def mend(messages):
    ids = {call["id"] for message in messages for call in message.get("tool_calls") or []}
    return [m for m in messages if m["role"] != "tool" or m["tool_call_id"] in ids]


# %% once_per_order
def once_per_order(buy):
    results, lock = {}, threading.Lock()

    def safe_buy(order: str, train: str):
        # The test and the purchase are under one lock, so no thread can come between them.
        with lock:
            if order not in results:
                results[order] = buy(order, train)  # if this raises, nothing is stored
            return results[order]

    # A real service keeps `results` in its database, so that it also survives a restart.
    return safe_buy


# %% once_per_order (wrong: forgets the result)
def once_per_order(buy):
    seen = set()

    def safe_buy(order, train):
        if order not in seen:
            seen.add(order)
            return buy(order, train)

    return safe_buy


# %% MyAgent
class MyAgent(MendedAgent):
    def run(self, task):
        with self.lock:
            self.spent, self.timed_out = 0, []
            return super().run(task)

    def send(self, work, schemas):
        # Test before the call, so that an answer that we have paid for is never thrown away.
        if self.token_budget is not None and self.spent >= self.token_budget:
            raise Stop("budget", f"the budget of {self.token_budget} tokens was spent")
        reply = super().send(work, schemas)
        self.spent += reply.usage["total"]
        return reply

    def ask(self, work, schemas=None):
        while True:  # safe, because `send` counts the steps
            reply = super().ask(work, schemas)
            if reply.tool_calls or reply.content.strip():
                break
        if reply.finish_reason == "length":
            reply.content += "\n[The reply was cut off at the model's length limit.]"
        return reply

    def act(self, name, arguments):
        if self.tools.is_safe(name):
            return super().act(name, arguments)
        if (name, arguments) in self.timed_out:
            return "Error: this call timed out, and may have worked, so it cannot be repeated."
        # Approval comes before the timeout starts, since a person may take minutes.
        if not self.approve or self.approve(name, arguments) is not True:
            return f"Error: {name} was not approved, so it was not run."
        text = super().act(name, arguments)
        if "may still take effect" in text:
            self.timed_out.append((name, arguments))
        return text


# %% MyAgent (wrong: adds nothing to the mended agent)
class MyAgent(MendedAgent):
    pass


# %% Quote
from pydantic import Field, model_validator


class Quote(BaseModel):
    train: str
    people: int = Field(ge=1)
    price: int
    total: int

    @model_validator(mode="after")
    def adds_up(self):
        if self.total != self.people * self.price:
            # The model reads this, so say how to put it right.
            raise ValueError(f"total must be people * price, which is {self.people * self.price}")
        return self


# %% Quote (wrong: checks only the form)
class Quote(BaseModel):
    train: str
    people: int
    price: int
    total: int


# %% see_through
def see_through(agent, task, decide):
    result = agent.run(task)
    while result.stop_reason == "approval":
        # A yes runs every pending call, so each of them must be allowed.
        approved = all(decide(call.name, call.arguments) is True for call in result.pending)
        result = agent.resume(approved)
    return result


# %% see_through (wrong: judges only the first pending call)
def see_through(agent, task, decide):
    result = agent.run(task)
    while result.pending:
        result = agent.resume(decide(result.pending[0].name, result.pending[0].arguments) is True)
    return result


# %% answer_all
from helloagents_lite import LLMError


async def answer_all(make_agent, tasks, limit):
    places = asyncio.Semaphore(limit)

    async def answer(task):
        async with places:  # frees the place even after an error
            try:
                return await make_agent().arun(task)
            except LLMError:
                return None

    return await asyncio.gather(*[answer(task) for task in tasks])


# %% answer_all (wrong: awaits one run after another)
async def answer_all(make_agent, tasks, limit):
    results = []
    for task in tasks:
        try:
            results.append(await make_agent().arun(task))
        except HelloAgentsError:
            results.append(None)
    return results


# %% BookingDesk
from collections import defaultdict


class BookingDesk:
    def __init__(self, make_agent, folder):
        self.make_agent, self.folder = make_agent, folder
        self.locks = defaultdict(asyncio.Lock)

    async def ask(self, user, task):
        return await self.serve(user, lambda agent: agent.arun(task))

    async def decide(self, user, approved):
        return await self.serve(user, lambda agent: agent.aresume(approved))

    async def serve(self, user, start):
        file = self.folder / f"{user:d}.json"  # only an integer, so that it cannot be a path
        async with self.locks[user]:  # or two requests would both load the old file
            agent = self.make_agent()
            if file.exists():
                agent.load(file)
            try:
                return await start(agent)
            finally:
                agent.save(file)  # A run that failed may have bought a ticket first.


# %% BookingDesk (wrong: lets one user's requests save over each other)
class BookingDesk:
    def __init__(self, make_agent, folder):
        self.make_agent, self.folder = make_agent, folder

    async def ask(self, user, task, method="arun"):
        agent, file = self.make_agent(), self.folder / f"{user}.json"
        if file.exists():
            agent.load(file)
        result = await getattr(agent, method)(task)
        agent.save(file)
        return result

    async def decide(self, user, approved):
        return await self.ask(user, approved, "aresume")


# %% BookingDesk (wrong: forgets a ticket that a failed run bought)
class BookingDesk:
    def __init__(self, make_agent, folder):
        self.make_agent, self.folder = make_agent, folder
        self.locks = {}

    async def ask(self, user, task):
        return await self.serve(user, lambda agent: agent.arun(task))

    async def decide(self, user, approved):
        return await self.serve(user, lambda agent: agent.aresume(approved))

    async def serve(self, user, start):
        file = self.folder / f"{user:d}.json"
        async with self.locks.setdefault(user, asyncio.Lock()):
            agent = self.make_agent()
            if file.exists():
                agent.load(file)
            result = await start(agent)
            agent.save(file)
            return result


# %% BookingDesk (wrong: blocks while it resumes)
class BookingDesk:
    def __init__(self, make_agent, folder):
        self.make_agent, self.folder = make_agent, folder
        self.locks = {}

    async def ask(self, user, task):
        return await self.serve(user, lambda agent: agent.arun(task))

    async def decide(self, user, approved):
        async def start(agent):
            return agent.resume(approved)

        return await self.serve(user, start)

    async def serve(self, user, start):
        file = self.folder / f"{user:d}.json"
        async with self.locks.setdefault(user, asyncio.Lock()):
            agent = self.make_agent()
            if file.exists():
                agent.load(file)
            try:
                return await start(agent)
            finally:
                agent.save(file)
