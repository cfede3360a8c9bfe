"""Find out, for free, what would make every task fail."""

from pathlib import Path

from ....config import find_settings
from ....course import exam, switches
from ....course.exam.shift import builder
from ....course.exam.sitting import describe
from ....errors import HelloAgentsError
from ....llm import HelloAgentsLLM
from ....mock import Mock


def own_model() -> HelloAgentsLLM | None:
    """The learner's model, or `None` where the lessons would use the mock."""
    if switches.is_on(switches.MOCK) or not find_settings()["model"].value:
        return None
    return HelloAgentsLLM()


def refuse_if_unready(agent: Path) -> None:
    """Import the agent, and greet it once on a scripted model."""
    try:
        with builder(agent):
            pass
    except Exception as error:
        reason = describe(error)
        raise HelloAgentsError(f"Your agent cannot be imported. Mend this: {reason}") from None
    with Mock([lambda request: "Answer: unknown"], max_requests=20) as mock:
        try:
            exam.ask(agent, mock.llm, "Hello.")
        except NotImplementedError:
            raise HelloAgentsError(
                f"The agent in {agent} has no loop yet. Write loop.py, which is milestone 7, or "
                "take the course's with `python start.py exam --take 7`."
            ) from None
        except (Exception, SystemExit):
            pass  # It may need more of a model than this one reply. The traces will show.
