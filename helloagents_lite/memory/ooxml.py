"""Rewrite an Office file's XML, so that what anydoc would drop or misread is plain text."""

import io
import re
import zipfile
from typing import Any

from lxml import etree

from .text import LOWERED

CONTENT = re.compile(r"(word|ppt|xl)/.*\.xml")
MARGINS = re.compile(r"word/(header|footer)|xl/(drawings|charts)/")
ON = ("1", "true", "on")
# These fonts draw a symbol in place of each letter.
SYMBOL_FONTS = {
    "Symbol": str.maketrans(
        "abcdefghijklmnopqrstuwxyzABCDEFGHIKLMNOPQRSTUWXYZ£¥¬®°±³´¸¹»Öå",
        "αβχδεφγηιϕκλμνοπθρστυωξψζΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖ≤∞←→°±≥×÷≠≈√∑",
    ),
    "Wingdings": str.maketrans("oq¨xýþûüßàáâèJL", "☐☐☐☒☒☑✗✓←→↑↓→☺☹"),
    "Wingdings 2": str.maketrans("£*OPQRST", "☐☐✗✓☒☑☒☒"),
}
# Excel's built-in number formats. Those from 27 to 36 and from 50 are China's and its neighbours'.
FORMATS = dict.fromkeys([*range(14, 18), *range(27, 37), *range(50, 59)], "yyyy-mm-dd")
FORMATS |= dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47, 55, 56], "h:mm:ss")
FORMATS |= {9: "0%", 10: "0%", 22: "yyyy-mm-dd h:mm", 46: "[h]:mm:ss"}
LITERAL = r'"[^"]*"|\[[^]]*]|[\\_*].'
NUMBER = re.compile(rf"({LITERAL})|[#0?][#0?,./ ]*(?<! )(?:E[+-]0+)?(%?)")


def spelled_out(archive: zipfile.ZipFile) -> tuple[str, bytes, list[str]]:
    """Return a title, the rewritten file, and the text around it, such as headers and footers."""
    parser, copy = etree.XMLParser(resolve_entities=False), io.BytesIO()
    names = filter(CONTENT.fullmatch, archive.namelist())
    parts = {name: etree.fromstring(archive.read(name), parser) for name in names}
    comments = {_get(each, "id"): _text(each) for each in parts.get("word/comments.xml", [])}
    remarks = []
    for name, part in parts.items():
        _spell_out(part)
        for anchor in part.findall(".//{*}commentReference"):
            _write(anchor, f" [Comment: {comments.get(_get(anchor, 'id'), '')}]")
        remarks += [f"{c.get('ref')}: {_text(c)}" for c in part.iterfind("{*}commentList/*")]
        remarks += [f"Comment: {_text(comment)}" for comment in part.iterfind("{*}cm")]
        remarks += map(_text, part.iter("{*}p") if MARGINS.match(name) else [])
    sheets = [sheet.get("name") for part in parts.values() for sheet in part.iter("{*}sheet")]
    title = sheets[0] if len(sheets) == 1 else ""  # anydoc names sheets only if there are several.
    with zipfile.ZipFile(copy, "w") as new:
        for name in archive.namelist():
            new.writestr(name, etree.tostring(parts[name]) if name in parts else archive.read(name))
    return title, copy.getvalue(), list(dict.fromkeys(filter(None, remarks)))


def _spell_out(part: Any) -> None:
    etree.strip_elements(part, "{*}rt", "{*}rubyPr")  # the pinyin above a character
    for ruby in list(part.iter("{*}ruby")):
        _write(ruby, _text(ruby))
    for hyphen in list(part.iter("{*}noBreakHyphen")):
        _write(hyphen, "-")
    for symbol in part.findall(".//{*}r/{*}sym"):
        code = int(_get(symbol, "char") or "3F", 16)
        _write(symbol, _symbol(_get(symbol, "font"), code))
    for box in part.findall(".//{*}ffData/{*}checkBox"):
        is_ticked = _setting(box, "checked") or _setting(box, "default")
        _write(box.getparent().getparent(), "☑" if is_ticked in ON else "☐")
    for menu in part.findall(".//{*}ffData/{*}ddList[{*}listEntry]"):
        chosen = menu.findall("{*}listEntry")[int(_setting(menu, "result") or 0)]
        _write(menu.getparent().getparent(), _get(chosen, "val"))
    for style in part.iterfind(".//{*}r[{*}t]/{*}rPr"):
        _spell_out_style(style, style.getparent().find("{*}t"))
    for hidden in part.iter("{*}row", "{*}col", "{*}sheet"):  # A filter hides rows too.
        etree.strip_attributes(hidden, "hidden", "state")
    for values in list(part.iter("{*}xVal", "{*}yVal")):  # Read a scatter chart as a bar chart.
        values.tag = values.tag.replace("xVal", "cat").replace("yVal", "val")
    # A formula has no result until a spreadsheet program has saved the file.
    for formula in part.iterfind(".//{*}c/{*}f"):
        if (cell := formula.getparent()).get("t") != "str" and not cell.findtext("{*}v"):
            cell[:], formula.tag = [formula], formula.tag[:-1] + "v"
            formula.text = f"={formula.text or ''}"
            cell.set("t", "str")
    for value in part.iterfind(".//{*}c/{*}v"):  # An ID of 16 digits would be rounded to 15.
        if len(value.text or "") > 15 and value.text.isdecimal():
            value.getparent().set("t", "str")
    for levels in part.iterfind("{*}abstractNum"):
        _name_numerals(levels.findall("{*}lvl"))
    if part.find("{*}cellXfs") is not None:
        _spell_out_formats(part)


def _name_numerals(levels: list[Any]) -> None:
    """anydoc counts 第一条 as 第1条. So label each number with its style, for office.py."""
    styles = {str(int(_get(level, "ilvl")) + 1): _setting(level, "numFmt") for level in levels}
    for level in levels:
        if (label := level.find("{*}lvlText")) is not None and _setting(level, "isLgl") not in ON:
            for key, pattern in label.items():
                label.set(key, re.sub(r"%(\d)", lambda m: f"⟦{styles.get(m[1])} {m[0]}⟧", pattern))


def _spell_out_style(style: Any, text: Any) -> None:
    words, height = text.text or "", _height(style)
    for font in style.iterchildren("{*}rFonts", "{*}rFont", "{*}latin", "{*}sym"):
        if (name := _get(font, "ascii", "val", "typeface")) in SYMBOL_FONTS:
            letters = "[\uf020-\uf0ff]" if font.tag.endswith("sym") else "[A-Za-z£-ÿ\uf020-\uf0ff]"
            words = "".join(_symbol(name, ord(c)) if re.match(letters, c) else c for c in words)
    before = next(style.getparent().itersiblings("{*}r", preceding=True), None)
    if height > 0 and words.strip() and (before is None or _height(before.find("{*}rPr")) <= 0):
        words = f"^{words}"  # or ten squared would read as 102
    if "spreadsheet" in style.tag and _setting(style, "strike") in ON:
        words = f"~~{words}~~"
    text.text = words.translate(LOWERED) if height < 0 else words


def _spell_out_formats(styles: Any) -> None:
    """Give each style of cell a number format of its own, which also shows a struck-out font."""
    own = styles.findall("{*}numFmts/{*}numFmt")
    codes = FORMATS | {int(each.get("numFmtId")): each.get("formatCode") for each in own}
    struck = [_setting(font, "strike") in ON for font in styles.iterfind("{*}fonts/*")]
    etree.strip_elements(styles, "{*}numFmts")
    formats = etree.SubElement(styles, styles.tag.replace("styleSheet", "numFmts"))
    for number, style in enumerate(styles.iterfind("{*}cellXfs/*"), 200):
        code = _exact(codes.get(int(style.get("numFmtId", 0)), ""))
        line = '"~~"' if any(struck[int(style.get("fontId", 0)) :][:1]) else ""
        code = f"{line}{code}{line};{line}@{line}"
        etree.SubElement(formats, formats.tag[:-1], numFmtId=str(number), formatCode=code)
        style.set("numFmtId", str(number))


def _exact(code: str) -> str:
    """A number format that keeps the date, unit or padding, but hides no digit and no sign."""
    code = re.sub(r"\[DBNum.]", "", code.split(";")[0])  # Later parts are for negative numbers.
    bare = re.sub(LITERAL, "", code).lower().replace("general", "0")
    if re.search("[ymdhsa]", bare):
        return re.sub("a{3,}", "yyyy-mm-dd", code)  # aaa is the day of the week
    if re.search(r"\[[<>=]|[0#],+(?![0#,])|[!\\]\.", code) or not re.search("[0#]", bare):
        return "General"  # in place of a format that scales the number, or hides it
    if re.fullmatch("[^#?.,%]*00[^#?.,%]*", bare):  # 000 shows 7 as 007.
        return code
    code = re.sub(rf"({LITERAL})|[^ -~]+", lambda m: m[1] or f'"{m[0]}"', code)  # as in 0元
    return NUMBER.sub(lambda m: m[1] or ("0.##########%" if m[2] else "General"), code)


def _height(style: Any) -> int:
    """Word and Excel raise and lower text with `vertAlign`, and PowerPoint with `baseline`."""
    if style is None:
        return 0
    named = {"superscript": 1, "subscript": -1}.get(_setting(style, "vertAlign"))
    return named or int(float(style.get("baseline", "0").rstrip("%")))


def _symbol(font: str, code: int) -> str:
    """A symbol that we do not know becomes �, so that its place still shows."""
    if font not in SYMBOL_FONTS:
        return chr(code if 0xFF < code < 0xE000 else 0xFFFD)
    is_ordinary = font == "Symbol" and code & 0xFF < ord("@")  # digits and punctuation
    return chr(SYMBOL_FONTS[font].get(code & 0xFF, code & 0xFF if is_ordinary else 0xFFFD))


def _write(element: Any, text: str) -> None:
    """Put text where an element is, inside its run."""
    element.addprevious(new := element.makeelement(re.sub(r"\w+$", "t", element.tag)))
    new.text = text


def _text(element: Any) -> str:
    ends = {"p": " ", "tab": " ", "br": " "}
    leaves = element.iter("{*}t", "{*}text", "{*}p", "{*}tab", "{*}br")
    return "".join(ends.get(etree.QName(e).localname, e.text or "") for e in leaves).strip()


def _setting(parent: Any, name: str) -> str:
    """The value of a child such as <strike val="0"/>. One that has no value is switched on."""
    child = parent.find("{*}" + name)
    return "" if child is None else _get(child, "val") or "1"


def _get(element: Any, *names: str) -> str:
    """An attribute in any namespace, since Strict files have other namespaces."""
    return next((value for key, value in element.items() if key.split("}")[-1] in names), "")
