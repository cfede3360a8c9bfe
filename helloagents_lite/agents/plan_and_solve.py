"""Plan-and-Solve: decide the steps first, do them one by one, and plan again if one fails."""

from ..errors import ParseError
from ..messages import answered, says
from ..parsing import parse_plan
from .limits import Repeats
from .react import ReActAgent
from .run import run_of

PLAN = """Make a short plan for the task. Do not carry it out yet.
Reply with a JSON list of steps, such as ["first step", "second step"].{tools}

Task: {task}{notes}"""
SOLVE = """Task: {task}{notes}

Do only this step, and give its result. If it cannot be done, give "FAILED:" and the reason.
Step: {step}"""
ANSWER = """Task: {task}{notes}

Give the final answer to the task, from these results."""


class PlanAndSolveAgent(ReActAgent):
    """Plans, solves each step (with tools, in ReAct's format), and then answers.

    A step that fails leads to a new plan. Every model call counts towards `max_steps`.
    """

    keeps_work = False

    def solve(self, task: str) -> str:
        done, notes, repeats = "", "", Repeats()
        plan = self._plan(task, notes)
        while plan:
            step = plan.pop(0)
            result = self.attempt(SOLVE.format(task=task, notes=notes, step=step))
            done += f"\n- {step}: {result}{repeats.nudge(step + result)}"
            notes, run_of(self).best_so_far = f"\n\nResults so far:{done}", done.strip()
            if result.startswith("FAILED"):
                plan = self._plan(task, notes)
        return self.ask([says("user", ANSWER.format(task=task, notes=notes))]).content.strip()

    def _plan(self, task: str, notes: str) -> list[str]:
        tools = "".join(f"\n- {tool.name}: {tool.description}" for tool in self.tools)
        offer = f"\nThe steps can use these tools:{tools}" if tools else ""
        again = "\n\nThe last step failed. Plan what is left, in another way." if notes else ""
        work = [says("user", PLAN.format(task=task, notes=notes, tools=offer) + again)]
        while True:
            reply = self.ask(work)
            try:
                if reply.finish_reason == "length":
                    raise ParseError("The plan was cut off. Write a shorter one.")
                return parse_plan(reply.content)
            except ParseError as error:
                work += answered(reply, str(error))
