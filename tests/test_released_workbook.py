"""A learner's workbook is a copy of the chapters as they were, and must run on today's package.

When one of these fails, leave the name where it was. If its whole module has moved, add that to
`helloagents_lite/course/moved.py`.
"""

from pathlib import Path

import pytest

IMPORTS = Path(__file__).with_name("samples") / "workbook-0.1.imports.txt"


@pytest.mark.parametrize("statement", IMPORTS.read_text(encoding="utf-8").splitlines())
def test_an_import_of_the_first_release_still_works(statement):
    names = {}
    exec(statement, names)
    assert statement.split()[-1] in names


def test_a_moved_module_is_the_same_module():
    from helloagents_lite.course.mock.strict import Refusal

    from helloagents_lite import mock

    assert Refusal is mock.Refusal
