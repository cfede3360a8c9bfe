"""Read a docstring in the Google, NumPy, Sphinx or Epydoc style, or with Chinese headings."""

import inspect
import re
import textwrap
from contextlib import suppress

from docstring_parser import ParseError, epydoc, numpydoc, rest
from docstring_parser.google import GoogleParser, Section, SectionType

PARAMETERS = ["Args", "Arguments", "Parameters", "Params", "Keyword Args", "Keyword Arguments"]
PARAMETERS += ["参数"]
OTHERS = ["Returns", "Yields", "Raises", "返回", "返回值"]
GOOGLE = GoogleParser(
    [Section(title, "param", SectionType.MULTIPLE) for title in PARAMETERS]
    + [Section(title, "other", SectionType.SINGULAR) for title in OTHERS]
)
WIDE_COLON = re.compile(r"^([ -]*(?::param )?(?a:\w+|参数|返回值?))(?: ?[(（].*?[)）])?：", re.M)
NOT_INDENTED = re.compile(rf"^((?:{'|'.join(PARAMETERS)}):\n)((?:\S.*[^:\n]$\n?)+)", re.M)


def read_docstring(docstring: str | None) -> tuple[str, dict[str, str]]:
    """Return what a function is for, and what each of its parameters means."""
    text = WIDE_COLON.sub(r"\1:", inspect.cleandoc(docstring or ""))
    text = "\n" + NOT_INDENTED.sub(lambda found: found[1] + textwrap.indent(found[2], " "), text)
    readings = []
    for parse in (GOOGLE.parse, numpydoc.parse, rest.parse, epydoc.parse):
        with suppress(ParseError, IndexError):
            readings.append(parse(text))
    best = max(readings, key=lambda reading: len(reading.meta))
    meanings = {
        name.strip("-` "): " ".join((entry.description or "").split())
        for entry in best.params
        for name in entry.arg_name.split(",")  # NumPy's style has `x, y : int`
    }
    return " ".join((best.description or "").split()), meanings
