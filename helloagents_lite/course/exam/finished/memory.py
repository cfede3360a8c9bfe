"""Milestone 8: what the customer has said, kept across a restart."""

from helloagents_lite import BaseAgent
from helloagents_lite.course.exam import Desk
from helloagents_lite.memory import Memory

from .examples import show

LONGEST_NOTE = 500  # characters
NOTES = 3  # found by their words, and as many of the newest


def add(agent: BaseAgent, desk: Desk) -> None:
    """Show that the customer is a source too. The examples are invented."""
    said = "Context:\nThe customer said earlier: "
    show(agent, "我的座位是 12 排。", [], "Answer: noted")
    gate = f"{said}My gate is 41.\nThe customer said earlier: No, it is 58.\n\nWhich is my gate?"
    show(agent, gate, [], "The customer corrected it to 58.\nAnswer: 58")
    sql = "SELECT BillingCity FROM Invoice WHERE InvoiceId = 903"
    lookup = ("run_sql", {"sql": sql}, "BillingCity = Oslo")
    show(agent, f"{said}发票号是 903。\n\n我的发票寄到了哪里？", [lookup], "Answer: Oslo")


def keep(message: str, desk: Desk) -> None:
    """Code keeps every message, since a small model forgets to call a tool for that."""
    note = message[:LONGEST_NOTE]
    if any(map(str.isalnum, note)):  # Memory refuses a message with no words, such as "...".
        with Memory(desk.folder / "memory.sqlite") as memory:
            memory.add(note)


def recall(message: str, desk: Desk) -> str:
    """A correction may share no word with the question, so the newest notes come too."""
    with Memory(desk.folder / "memory.sqlite") as memory:
        notes = sorted(memory, key=lambda note: note.time)  # A repeated note keeps its old id.
        wanted = {note.id for note in memory.search(message[:LONGEST_NOTE], NOTES) + notes[-NOTES:]}
    return "\n".join(f"The customer said earlier: {n.text}" for n in notes if n.id in wanted)
