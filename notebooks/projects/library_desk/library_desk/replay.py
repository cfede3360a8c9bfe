"""What a replay must keep as it was when the real model was recorded."""

import json
from datetime import date

from .settings import PROJECT

TODAY = date(2027, 2, 1)
CASES = PROJECT / "data" / "held_out.jsonl"


def recorded_questions(user: str) -> list[str]:
    cases = map(json.loads, CASES.read_text(encoding="utf-8").splitlines())
    return [case["input"] for case in cases if case["user"] == user]
