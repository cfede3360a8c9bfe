"""Work out which of a notebook's earlier statements a cell needs, from the names that they use."""

import ast
import dis
import linecache
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from types import CodeType

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
MODEL = "llm"  # Asking it changes nothing, and may cost the reader money.
CELL_FILE = "<cell "
LOOK_UPS = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")


class Statement:
    """A statement at the top level of a cell."""

    def __init__(self, cell: str, file: str, node: ast.stmt) -> None:
        self.cell, self.node = cell, node
        is_value = isinstance(node, ast.Expr)
        tree = ast.Expression(node.value) if isinstance(node, ast.Expr) else ast.Module([node], [])
        mode = "eval" if is_value else "exec"
        self.code: CodeType = compile(tree, file, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)

    @cached_property
    def _names(self) -> tuple[set[str], set[str]]:
        binds, reads = set[str](), set[str]()
        for step in dis.get_instructions(self.code):
            if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
                binds.add(step.argval)
            elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in binds:
                reads.add(step.argval)
        return binds, reads

    @property
    def binds(self) -> set[str]:
        return self._names[0]

    @cached_property
    def reads(self) -> set[str]:
        """The names that it looks up as it runs."""
        waits = isinstance(self.node, DEFINITIONS)
        return self._names[1] | (set() if waits else self.reads_later - self.binds)

    @cached_property
    def reads_later(self) -> set[str]:
        """The names that its functions look up when they are called."""
        return set(_names_inside(self.code))

    @cached_property
    def assigns_to(self) -> set[str]:
        """The names whose objects it sets: `a[0] = 1`, `a.b = 1`, `a.set_size(1)`, `a.seed(1)`."""
        parts = [n for n in self._nodes() if isinstance(n, ast.Attribute | ast.Subscript)]
        setters = [p for p in parts if getattr(p, "attr", "").startswith(("set_", "seed"))]
        return set(map(_root, setters + [p for p in parts if not isinstance(p.ctx, ast.Load)]))

    @cached_property
    def changes(self) -> set[str]:
        """Those, and any that it seems to change by a call: `a.add(1)`, `fill(a)`, `@a.add`."""
        changed: list[ast.expr] = []
        for node in self._nodes():
            match node:
                case ast.Expr(ast.Call(ast.Attribute() as method)):
                    changed.append(method)
                case ast.Expr(ast.Call(ast.Name(name), given)) if name not in ("print", "display"):
                    changed += [each for each in given if isinstance(each, ast.Name)]
                case ast.FunctionDef() | ast.ClassDef():
                    changed += node.decorator_list
        return self.assigns_to | (set(map(_root, changed)) - {MODEL})

    def _nodes(self) -> Iterable[ast.AST]:
        return [self.node] if isinstance(self.node, DEFINITIONS) else ast.walk(self.node)


def _names_inside(code: CodeType) -> Iterator[str]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            steps = dis.get_instructions(inner)
            yield from (s.argval for s in steps if s.opname in LOOK_UPS)
            yield from _names_inside(inner)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


@lru_cache(maxsize=1000)  # A cell that is not edited keeps its statements, and so runs only once.
def statements_of(cell: str, source: str) -> list[Statement]:
    file = f"{CELL_FILE}{zlib.crc32(source.encode(errors='replace')):08x}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    return [Statement(cell, file, node) for node in ast.parse(source, file).body]


def needed(earlier: list[Statement], own: list[Statement]) -> list[Statement]:
    """Those of `earlier` that `own` needs, in their order."""
    statements, seen = earlier + own, set[tuple[int, int]]()
    # Each job is a statement's place, and the place from which its functions may be called.
    jobs = [(place, len(statements)) for place in range(len(earlier), len(statements))]
    while jobs:
        if (job := jobs.pop()) in seen:
            continue
        seen.add(job)
        place, caller = job
        for name in statements[place].reads:
            for source in _sources(name, statements[:caller], place):
                jobs += [(source, max(source, place)), (source, caller)]
        for name in statements[place].reads_later:
            jobs += [(source, caller) for source in _sources(name, statements[:caller], caller)]
    return [earlier[place] for place in sorted({p for p, _ in seen if p < len(earlier)})]


def _sources(name: str, statements: list[Statement], place: int) -> Iterator[int]:
    """Where the name was last bound before this place, and where that object is then changed."""
    mentions = [(p, s) for p, s in enumerate(statements) if name in s.code.co_names]
    bound = next((p for p, s in reversed(mentions) if p < place and name in s.binds), None)
    if bound is None:
        return
    yield bound
    is_code = isinstance(statements[bound].node, (*DEFINITIONS, ast.Import, ast.ImportFrom))
    for later, statement in mentions:
        if later > bound and name in statement.binds:
            return
        if later > bound and name in (statement.assigns_to if is_code else statement.changes):
            yield later
