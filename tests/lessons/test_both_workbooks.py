"""The Chinese workbook has the English one's code and files, so it gives the same results."""

import ast
import json
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from helloagents_lite.cli.learner.workbook import edition
from helloagents_lite.cli.translation.edition import LINK
from helloagents_lite.config import Config
from helloagents_lite.course.language import (
    CATALOGUE,
    SCREENSHOT,
    TRANSLATED,
    chinese_of,
    english_of,
)


@pytest.fixture(scope="module")
def english():
    return edition("en")


@pytest.fixture(scope="module")
def chinese():
    return edition("zh")


def sources(notebook, kind):
    cells = json.loads(notebook)["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == kind]


def code_of(notebook):
    """Comments are not in a syntax tree. Docstrings are, and a model reads those."""
    as_python = TransformerManager().transform_cell
    return [ast.dump(ast.parse(as_python(source))) for source in sources(notebook, "code")]


def test_each_lesson_has_the_same_code(english, chinese):
    twins = {name: chinese_of(Path(name)).as_posix() for name in english if name.endswith(".ipynb")}
    assert twins["ch00_setup/setup.ipynb"] in chinese
    for name, twin in twins.items():
        assert code_of(chinese.get(twin) or chinese[name]) == code_of(english[name]), name


def test_what_code_imports_or_reads_is_the_same(english, chinese):
    def is_read_by_code(name):
        path = Path(name)
        has_twin = chinese_of(path).as_posix() in chinese
        is_for_the_reader = path.suffix in (*TRANSLATED, SCREENSHOT) and has_twin
        return not is_for_the_reader and path.name not in (CATALOGUE, ".env.example")

    names = list(filter(is_read_by_code, english))
    assert "ch00_setup/script.py" in names
    assert [name for name in names if chinese.get(name) != english[name]] == []


def test_no_code_names_a_file_that_only_the_english_workbook_has(english, chinese):
    renamed = [Path(name) for name in english if name not in chinese]
    assert renamed
    for name, data in chinese.items():
        if name.endswith((".py", ".ipynb")):
            code = data.decode() if name.endswith(".py") else "\n".join(sources(data, "code"))
            beside = [file for file in renamed if Path(name).parent in file.parents]
            assert not [f for f in beside if re.search(rf"[\"'/]{f.name}[\"']", code)], name


def test_a_lessons_diagrams_and_links_are_in_the_workbook(english, chinese):
    lessons = {name: data for name, data in chinese.items() if name.endswith(".ipynb")}
    targets = [
        (name, posixpath.normpath(f"{posixpath.dirname(name)}/{unquote(file)}"))
        for name, data in lessons.items()
        for file in filter(None, LINK.findall("\n".join(sources(data, "markdown"))))
    ]
    ours = [(name, file) for name, file in targets if english_of(Path(file)).as_posix() in english]
    assert ours and [(name, file) for name, file in ours if file not in chinese] == []


def test_the_settings_template_differs_only_in_its_explanations(english, chinese):
    def settings(workbook):
        return re.findall(r"(?m)^(?:# )?\w+=.*|https?://\S+", workbook[".env.example"].decode())

    assert settings(chinese) == settings(english)
    assert "# LLM_EXTRA_BODY={" in "".join(settings(chinese))
    assert "密钥" in chinese[".env.example"].decode()
    filled = b"LLM_BASE_URL=http://localhost:1/v1\nLLM_MODEL_ID=m"
    Path(".env").write_bytes(chinese[".env.example"] + filled)
    assert Config.load() == Config(model="m", base_url="http://localhost:1/v1")
