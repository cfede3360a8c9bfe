"""Find the phrases in a chapter's code that a learner will be shown."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

Shown = dict[str, set[int | str]]  # which arguments of each helper are shown, by position or name
SHOWN: Shown = {
    "exercise": set(range(9)),
    "case": {0},
    "expect": {2, "tip"},
    "expect_that": {1, 3, "expected", "tip"},
    "expect_call": {"tip"},
}
# In a lesson these names are its own, unless it imports the course's `say`.
SHOWN_BY_THE_PACKAGE: Shown = {**SHOWN, "say": {0}, "tell": {0}}
# A page names a field that is wrong by its title.
SHOWN_BY_AN_APP: Shown = {**SHOWN, "Field": {"title"}, "Query": {"title"}}
CALL = re.compile(r"[\w.]+\(.*\)", re.DOTALL)  # shown as it would be typed
Bindings = dict[str, list[ast.expr]]


def phrase(node: ast.AST) -> str | None:
    """A string's text, with `{}` where an f-string fills something in."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join("{}" if (text := phrase(part)) is None else text for part in node.values)
    return None


def every_phrase(tree: ast.AST) -> set[str]:
    return {text for node in ast.walk(tree) if (text := phrase(node))}


def shown_phrases(tree: ast.Module, in_package: bool = False, in_app: bool = False) -> list[str]:
    """Hints, tips and the like, in the order of the file. A tip may come through a table."""
    shown = SHOWN_BY_THE_PACKAGE if in_package else SHOWN_BY_AN_APP if in_app else SHOWN
    if _imports_say(tree):
        shown = {**shown, "say": {0}}
    nodes, shared = [], _bindings(tree)
    calls = {statement: _calls(statement) for statement in tree.body}
    every_call = [call for found in calls.values() for call in found]
    for statement in (s for s in tree.body if any(_callee(call) in shown for call in calls[s])):
        names = shared | _bindings(statement, deep=True) | _parameters(statement, every_call)
        for call in calls[statement]:
            wanted = shown.get(_callee(call), set())
            for place, argument in _arguments(call):
                if place in wanted:
                    nodes += [n for n in _values(argument, names) if phrase(n)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset))
    texts = dict.fromkeys(str(phrase(node)) for node in nodes)
    return [text for text in texts if re.search("[A-Za-z]{2}", text) and not CALL.fullmatch(text)]


def template_code(template: str) -> str:
    """A Jinja template's calls of `say`, as Python."""
    return "\n".join(f"{call})" for call in re.findall(r'\bsay\("[^"]+"', template))


def widget_labels(tree: ast.Module) -> list[str]:
    """The names of `course.explore`'s controls, and other widgets' descriptions."""
    labels = []
    for call in _calls(tree):
        for keyword in call.keywords:
            if _callee(call) == "explore":
                labels.append(keyword.arg)
            elif keyword.arg == "description" and "widgets." in ast.unparse(call.func):
                labels.append(phrase(keyword.value))
    return list(filter(None, labels))


def _imports_say(tree: ast.Module) -> bool:
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom | ast.Import))
    return any(re.search(r"helloagents_lite\.course.*\bcatalogue", ast.unparse(i)) for i in imports)


def _calls(tree: ast.AST) -> list[ast.Call]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call)]


def _callee(call: ast.Call) -> str:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return getattr(call.func, "id", "")


def _arguments(call: ast.Call) -> list[tuple[int | str | None, ast.expr]]:
    return [*enumerate(call.args), *((keyword.arg, keyword.value) for keyword in call.keywords)]


def _values(node: ast.expr, names: Bindings) -> Iterator[ast.expr]:
    """What an expression may stand for, as far as reading the code can tell."""
    if isinstance(node, ast.Name):
        others = {name: values for name, values in names.items() if name != node.id}
        for value in names.get(node.id, []):
            yield from _values(value, others)
    elif isinstance(node, ast.IfExp):
        yield from [*_values(node.body, names), *_values(node.orelse, names)]
    elif isinstance(node, ast.BoolOp):
        yield from (value for part in node.values for value in _values(part, names))
    else:
        yield node


def _bindings(scope: ast.AST, deep: bool = False) -> Bindings:
    """What each name is given, by an assignment or by a loop over a table."""
    names: Bindings = {}

    def bind(target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            names.setdefault(target.id, []).append(value)
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            with suppress(ValueError):
                for part, its_value in zip(target.elts, value.elts, strict=True):
                    bind(part, its_value)

    for node in ast.walk(scope) if deep else ast.iter_child_nodes(scope):
        if isinstance(node, ast.Assign):
            bind(node.targets[0], node.value)
        elif isinstance(node, ast.For):
            for table in list(_values(node.iter, names)):
                for row in getattr(table, "elts", []):
                    bind(node.target, row)
    return names


def _parameters(function: ast.stmt, calls: list[ast.Call]) -> Bindings:
    """What the file's calls pass to a helper of its own."""
    if not isinstance(function, ast.FunctionDef):
        return {}
    in_order, names = dict(enumerate(arg.arg for arg in function.args.args)), Bindings()
    for call in calls:
        if _callee(call) == function.name:
            for place, value in _arguments(call):
                name = in_order.get(place) if isinstance(place, int) else place
                names.setdefault(str(name), []).append(value)
    return names
