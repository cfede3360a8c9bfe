import datetime
import random
from pathlib import Path

import pytest

from helloagents_lite import HelloAgentsError
from helloagents_lite.memory import KnowledgeBase, readers


def read(path):
    kb = KnowledgeBase()
    source = kb.add_file(path)
    [hit] = kb.search(Path(source).stem)
    return hit.text


def write(name, data):
    Path(name).write_bytes(data)
    return name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_utf8_text(encoding, newline):
    assert read(write("notes.md", f"# 成都{newline}café".encode(encoding))) == "# 成都\ncafé"


@pytest.mark.parametrize("name", ["notes.txt", "notes.html"])
@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_another_encoding_reads_alike(name, encoding):
    assert read(write(name, "成都 hot pot".encode(encoding))) == "成都 hot pot"


def test_html_gives_what_a_reader_sees():
    page = """<!doctype html><style>p {}</style><script>var x</script><!-- note -->
<h1>熊<b>猫</b></h1><p>Tea &amp;\nrice, 10<sup>2</sup><br>next
<table><tr><td>5<td>6<tr><td>7</table><pre>a\n  b</pre>"""
    assert read(write("page.html", page.encode())) == (
        "熊猫\n\nTea & rice, 10^2\nnext\n\n5 | 6\n7\n\na\n  b"
    )
    assert read(write("deep.html", b"<div>" * 3000 + b"bottom")) == "bottom"


@pytest.mark.parametrize(("name", "data"), [("a.md", b""), ("a.html", b"<script>draw()</script>")])
def test_a_file_with_no_text_is_named(name, data, caplog):
    KnowledgeBase().add_file(write(name, data))
    assert f"{name} has no text" in caplog.text


def test_pdf(make_pdf, caplog):
    assert read(make_pdf("guide.pdf", "Page one", "", "Page three")) == "Page one\n\nPage three"
    assert "guide.pdf has no text on pages [2]" in caplog.text
    with pytest.raises(HelloAgentsError, match="scan.pdf.*scanned.*OCR"):
        read(make_pdf("scan.pdf", "", ""))
    with pytest.raises(HelloAgentsError, match="locked.pdf.*password"):
        read(make_pdf("locked.pdf", "Secret", password="open"))


def test_word_with_tables_tracked_changes_and_a_header():
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document = docx.Document()
    paragraph = document.add_paragraph("Costs ")
    for xml in [
        "<w:del {}><w:r><w:delText>50</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>60</w:t></w:r></w:ins>",
    ]:
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["成都", "55"], strict=True):
        cell.text = text
    document.add_paragraph("10").add_run("2").font.superscript = True
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.save("plan.docx")
    assert read("plan.docx") == "Costs 60\n\n成都 | 55\n10^2\n\nDraft"


def word_run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def equation(kind, **parts):
    inside = "".join(f"<m:{part}><m:r><m:t>{t}</m:t></m:r></m:{part}>" for part, t in parts.items())
    return f"<m:oMath><m:{kind}>{inside}</m:{kind}></m:oMath>"


RAISED = '<w:vertAlign w:val="superscript"/>'
PINYIN = f"<w:rt>{word_run('dū')}</w:rt><w:rubyBase>{word_run('都')}</w:rubyBase>"
WORD_FORMS = {
    "pinyin": (f"{word_run('成')}<w:r><w:ruby>{PINYIN}</w:ruby></w:r>", "成都"),
    "no longer raised": (word_run(2, f"<w:rPrChange><w:rPr>{RAISED}</w:rPr></w:rPrChange>"), "2"),
    "footnote": (f"{word_run(5)}<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference/></w:r>", "5"),
    "aligning tab": (f"{word_run(5)}<w:r><w:ptab/></w:r>{word_run(6)}", "5\t6"),
    "power": (equation("sSup", e=10, sup=2), "10^(2)"),
    "fraction": (equation("f", num=1, den="x+2"), "(1)/(x+2)"),
    "root": (equation("rad", deg="", e=2), "√(2)"),
}


@pytest.mark.parametrize(("xml", "text"), WORD_FORMS.values(), ids=WORD_FORMS)
def test_word_does_not_run_separate_things_together(xml, text):
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    document.save("plan.docx")
    assert read("plan.docx") == text


@pytest.mark.parametrize(("baseline", "text"), [("30000", "10^2"), ("0", "102"), ("-25000", "102")])
def test_a_slide_keeps_a_power(baseline, text):
    import pptx

    deck = pptx.Presentation()
    title = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title
    title.text = "10"
    run = title.text_frame.paragraphs[0].add_run()
    run.text = "2"
    run.font._rPr.set("baseline", baseline)
    deck.save("talk.pptx")
    assert read("talk.pptx") == text


def test_slides_with_groups_tables_and_notes():
    import pptx

    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Trip"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "熊猫"
    table = slide.shapes.add_table(1, 2, 0, 0, 9, 9).table
    table.cell(0, 0).text, table.cell(0, 1).text = "5", "6"
    slide.notes_slide.notes_text_frame.text = "Smile"
    deck.save("talk.pptx")
    assert read("talk.pptx") == "Trip\n\n熊猫\n\n5 | 6\nSmile"


def test_sheets_show_values_as_the_user_sees_them(monkeypatch):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["成都", None, 0, 0.1 + 0.2, datetime.date(2026, 5, 1), 0.15, 7, "=C1+1"])
    book.active["F1"].number_format, book.active["G1"].number_format = "0%", "000"
    book.create_sheet("More")["A3"] = "last\nrow"
    book.save("costs.xlsx")
    assert read("costs.xlsx") == (
        "Sheet\n成都 |  | 0 | 0.3 | 2026-05-01 | 15% | 007 | =C1+1\n\nMore\nlast row"
    )
    for limit, size in [("MAX_CELLS", 5), ("MAX_TEXT", 5), ("MAX_FILE", 9000), ("MAX_FILE", 5)]:
        with monkeypatch.context() as patch, pytest.raises(HelloAgentsError, match="Split it"):
            patch.setattr(readers, limit, size)
            read("costs.xlsx")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("old.doc", "as .docx"), ("photo.png", "one of .txt"), ("a.pptx", "damaged")],
)
def test_what_cannot_be_read_is_named(name, advice):
    with pytest.raises(HelloAgentsError, match=f"{name}.*{advice}"):
        read(write(name, b"text"))
    with pytest.raises(HelloAgentsError, match="no file.*missing.md"):
        read("missing.md")


def test_damaged_files_never_stop_a_folder(make_pdf, tmp_path):
    whole, chance = Path(make_pdf("whole.pdf", "Some text")).read_bytes(), random.Random(0)
    for number in range(30):
        data = bytearray(whole[: chance.choice([len(whole), chance.randrange(1, len(whole))])])
        data[chance.randrange(len(data))] = chance.randrange(256)
        write(f"{number}{chance.choice(['.pdf', '.pdf', '.html', '.xlsx'])}", data)
    report = KnowledgeBase().sync(tmp_path)
    assert report.failed and len(report.added) + len(report.failed) == 31
