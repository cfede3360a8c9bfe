"""Five specialists. Each is an `Agent` with one job, one tool and a context of its own."""

from collections.abc import Callable

from helloagents_lite import Agent, HelloAgentsLLM, Result, Step

from .models import Trip
from .servers import Servers

SPECIALISTS = {
    "weather": ("forecast", "Give each day's sky, and say on which days to stay indoors."),
    "sights": (
        "sights",
        "Choose two sights a day and two spares, best for this traveller first. For each give the "
        "price, the visit's length, the opening times, any closed day, and indoor or outdoor.",
    ),
    "transport": ("fares", "Choose metro or taxi for this traveller and budget. Give its fare."),
    "food": (
        "restaurants",
        "Choose up to four restaurants that suit the diet and the budget, best first. For each "
        "give the price and the opening times.",
    ),
    "lodging": ("hotels", "Choose one hotel that leaves money for the rest. Give its price."),
}
PROMPT = """You are the {name} specialist of a travel team. Call your tool once, then answer.
{job}
Write a line for each choice, as "- exact name: facts and reason", in the trip's language."""


def consult(
    name: str,
    trip: Trip,
    llm: HelloAgentsLLM,
    servers: Servers,
    on_step: Callable[[Step], object] | None = None,
) -> Result:
    tool, job = SPECIALISTS[name]
    prompt = PROMPT.format(name=name, job=job)
    agent = Agent(llm, [servers.tool(tool)], system_prompt=prompt, max_steps=3, on_step=on_step)
    return agent.run(f"Trip: {trip.model_dump_json()}\nWhat do you recommend?")


def is_grounded(report: Result) -> bool:
    """A report written without one good tool result can only have been made up."""
    looked = any(step.kind == "tool" and not step.failed for step in report.steps)
    return looked and report.stop_reason == "answer"
