"""Put the agent together. The exam calls `build`, and then the function that it returns."""

from collections.abc import Callable

from helloagents_lite.course.exam import Desk

from . import actions, budget, database, documents, memory
from .loop import MyAgent


def build(desk: Desk) -> Callable[[str], str]:
    llm = desk.llm.with_options(temperature=0, max_tokens=200)
    agent = MyAgent(llm, system_prompt=desk.rules, max_steps=5)
    for ability in (database, actions, memory, documents):
        ability.add(agent, desk)  # its tools, its instructions and its worked examples
    examples = list(agent.messages)

    def answer(message: str) -> str:
        message = budget.shorten(message, desk)
        agent.messages = examples + budget.recent(agent.messages[len(examples) :], desk)
        known = memory.recall(message, desk)
        memory.keep(message, desk)
        return agent.run(message, context=known)

    return answer
