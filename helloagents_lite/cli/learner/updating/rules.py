"""Carry a learner's own rules into the new edition of a chapter's `script.py`."""

import ast

from .parts import Fingerprint, Statement, hash_text, listed_rules, parse_script, rule_key

Script = dict[str, Statement]


def carry_rules(mine: bytes, base: Fingerprint, new: bytes) -> tuple[bytes, list[str]] | None:
    """The merged script and the names whose edits it lacks, or None if they cannot be merged."""
    theirs, course = parse_script(mine), parse_script(new)
    if theirs is None or course is None:
        return None
    hashes = {key: hash_text(statement.text) for key, statement in course.items()}
    edited = {k for k, s in theirs.items() if hash_text(s.text) not in (base.get(k), hashes.get(k))}
    wanted = edited | _still_needed(theirs, edited, course)
    texts: dict[str, list[str]] = {"": []}  # each of the course's, and the learner's below it
    texts |= {key: [statement.text] for key, statement in course.items()}
    above, left_out = "", []
    for key, statement in theirs.items():
        above = key if key in course else above
        if key not in wanted:
            continue
        if key not in course:
            texts[above].append(statement.text)
        elif base.get(key) == hashes[key]:
            texts[key][0] = statement.text
        elif key == "RULES" and (rules := _merged_list(theirs, base, course)):
            texts[key][0] = rules
        else:
            left_out.append(key)
    merged = "\n".join(text for group in texts.values() for text in group) + "\n"
    return (merged.encode(), left_out) if parse_script(merged.encode()) else None


def _merged_list(theirs: Script, base: Fingerprint, course: Script) -> str | None:
    """The course's `RULES`, with each of the learner's after the rule that it followed."""
    own, rules = listed_rules(theirs), listed_rules(course)
    if own is None or rules is None:
        return None
    position = 0
    for rule in own:
        if rule not in rules and rule_key(rule) not in base:
            rules.insert(position, rule)
        if rule in rules:
            position = rules.index(rule) + 1
    return "\n\nRULES = [\n" + "".join(f"    {rule},\n" for rule in rules) + "]"


def _still_needed(theirs: Script, edited: set[str], course: Script) -> set[str]:
    """The imports and helpers that the course has dropped, and that the learner's code uses."""
    provided = {name for key in course for name in _defines(key, course[key])}
    needed: set[str] = set()
    users = edited
    while users:
        nodes = [node for key in users for node in ast.walk(theirs[key].node)]
        used = {node.id for node in nodes if isinstance(node, ast.Name)} - provided
        users = {key for key in theirs if used & _defines(key, theirs[key])} - needed - edited
        needed |= users
    return needed - course.keys()


def _defines(key: str, statement: Statement) -> set[str]:
    if isinstance(statement.node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).split(".")[0] for alias in statement.node.names}
    return {key}
