"""Milestone 8: what the customer has said, kept across a restart."""

from helloagents_lite.course.exam import Desk
from helloagents_lite.memory import Memory

LONGEST_NOTE = 500  # characters
NOTES = 3  # found by their words, and as many of the newest


def keep(message: str, desk: Desk) -> None:
    """Code keeps every message, since a small model forgets to call a tool for that."""
    with Memory(desk.folder / "memory.sqlite") as memory:
        memory.add(message[:LONGEST_NOTE])


def recall(message: str, desk: Desk) -> str:
    """A correction may share no word with the question, so the newest notes come too."""
    with Memory(desk.folder / "memory.sqlite") as memory:
        found = [*memory.search(message[:LONGEST_NOTE], NOTES), *list(memory)[-NOTES:]]
    notes = {fact.id: fact.text for fact in found}
    return "\n".join(f"The customer said earlier: {notes[id]}" for id in sorted(notes))
