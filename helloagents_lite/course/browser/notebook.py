"""Run a notebook's cells in any order, each after the earlier statements that it needs."""

import ast
import inspect
import itertools
from collections.abc import Iterator
from contextlib import suppress
from contextvars import Context
from types import ModuleType
from typing import NamedTuple

from .imports import Lacking
from .statements import Statement, needed, statements_of


class Failure(NamedTuple):
    error: BaseException
    cell: str


class Outcome(NamedTuple):
    """What came of a statement. Giving its names these values again is like running it again."""

    number: int  # A later run has a higher one.
    values: dict[str, object]
    failure: Failure | None

    def may_pass(self) -> bool:
        """Whether it failed in a way that another try may not, as a download can."""
        return bool(self.failure and not isinstance(self.failure.error, Lacking))


class Notebook:
    def __init__(self, cells: dict[str, str]) -> None:
        self.cells = cells
        self.module = ModuleType("__main__")
        self.outcomes: dict[Statement, Outcome] = {}
        self._context = Context()  # NumPy keeps its settings in one.
        self._sources = cells  # with the reader's edits, at the last run
        self._numbers = itertools.count(1)
        self._unbound: dict[str, Failure] = {}  # the names that a failed statement was to bind

    async def prepare(self, cell: str, edits: dict[str, str], everything: bool) -> None:
        """Run what the cell needs. A failure matters only if the cell then misses a name."""
        self._unbound.clear()
        self._forget_from_first_change(self.cells | edits)
        earlier = list(self._statements_before(cell, edits))
        own = statements_of(cell, edits.get(cell, self.cells[cell]))
        last_run: dict[str, int] = {}  # of any statement that has bound or changed the name
        for statement in earlier if everything else needed(earlier, own):
            done = self.outcomes.get(statement)
            inputs = statement.reads | statement.reads_later
            if not done or done.may_pass() or any(last_run.get(n, 0) > done.number for n in inputs):
                await self._execute(statement)
            outcome = self.outcomes[statement]
            self._restore(statement, outcome)
            for name in statement.binds | statement.changes:
                last_run[name] = outcome.number

    async def run(self, cell: str, edits: dict[str, str]) -> tuple[object, Failure | None]:
        """Return the value of the cell's last line, or why it stopped."""
        source, value = edits.get(cell, self.cells[cell]), None
        for statement in statements_of(cell, source):
            value = await self._execute(statement)
            if failure := self.outcomes[statement].failure:
                return None, failure
        return None if source.rstrip().endswith(";") else value, None

    def _forget_from_first_change(self, sources: dict[str, str]) -> None:
        same = set(itertools.takewhile(lambda c: sources[c] == self._sources[c], self.cells))
        self.outcomes = {s: outcome for s, outcome in self.outcomes.items() if s.cell in same}
        self._sources = sources

    def _statements_before(self, cell: str, edits: dict[str, str]) -> Iterator[Statement]:
        for earlier in itertools.takewhile(cell.__ne__, self.cells):
            try:
                yield from statements_of(earlier, edits.get(earlier, self.cells[earlier]))
            except SyntaxError as error:  # A half-written cell holds up only what needs it.
                with suppress(SyntaxError):
                    for statement in statements_of(earlier, self.cells[earlier]):
                        if isinstance(statement.node, ast.Import | ast.ImportFrom):
                            yield statement
                        else:
                            self._unbind(statement, Failure(error, earlier))

    async def _execute(self, statement: Statement) -> object:
        names, value, failure = vars(self.module), None, None
        try:
            value = self._context.run(eval, statement.code, names)
            if statement.code.co_flags & inspect.CO_COROUTINE:
                value = await value
        except BaseException as error:
            missed = error.name if isinstance(error, NameError) else None
            failure = self._unbound.get(missed or "") or Failure(error, statement.cell)
        values = {name: names[name] for name in statement.binds if name in names}
        self.outcomes[statement] = Outcome(next(self._numbers), values, failure)
        return value

    def _restore(self, statement: Statement, outcome: Outcome) -> None:
        if outcome.failure:
            self._unbind(statement, outcome.failure)
        else:
            vars(self.module).update(outcome.values)

    def _unbind(self, statement: Statement, failure: Failure) -> None:
        for name in statement.binds:
            vars(self.module).pop(name, None)
            self._unbound[name] = failure
