"""An MCP server that counts days. All users share it, so it keeps nothing."""

from datetime import date, timedelta

from helloagents_lite.tools.mcp import serve


def days_after(start: date, days: int) -> str:
    """Give a later date."""
    day = start + timedelta(days)
    return f"{day.isoformat()} ({day:%A})"


def days_before(start: date, days: int) -> str:
    """Give an earlier date."""
    return days_after(start, -days)  # A small model chooses a name more surely than a sign.


def days_between(start: date, end: date) -> int:
    """Count the days between two dates."""
    return (end - start).days


TOOLS = [days_after, days_before, days_between]

if __name__ == "__main__":
    serve(TOOLS, name="calendar")
