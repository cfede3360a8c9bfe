import datetime
import random
import zipfile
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


def edit(name, old, new):
    """Replace some text in every part of an Office file."""
    with zipfile.ZipFile(name) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    with zipfile.ZipFile(name, "w") as archive:
        for part, data in parts.items():
            archive.writestr(part, data.replace(old.encode(), new.encode()))


@pytest.mark.parametrize("name", ["notes.txt", "notes.html"])
@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_another_encoding_reads_alike(name, encoding):
    assert read(write(name, "成都 hot pot".encode(encoding))) == "成都 hot pot"


def test_html_gives_what_a_reader_sees():
    page = """<!doctype html><style>p {}</style><script>var x</script><!-- note -->
<h1>熊<b>猫</b></h1><p>Tea &amp;\nrice, 10<sup>2</sup><br>next
<table><tr><td>5<td>6<tr><td>7</table><pre>a\n  b</pre>"""
    assert read(write("page.html", page.encode())) == (
        "熊猫\n\nTea & rice, 10^2\nnext\n\n5 | 6\n7 |\n\na\n  b"
    )
    assert read(write("deep.html", b"<div>" * 3000 + b"bottom")) == "bottom"


PAGES = {
    "merged": (
        "<table><caption>Fares</caption><tr><th>To<th>Day<th>Night"
        "<tr><td rowspan=2>成都<td colspan=2>free<tr><td>5<td>a|b</table>",
        "Fares\n\nTo | Day | Night\n成都 | free | free\n成都 | 5 | a¦b",
    ),
    "layout": ("<table><tr><td><table><tr><td>5<td>6</table><td>end</table>", "5 | 6\n\n end"),
    "numbered": ("<ol start=3><li>tea<li>rice</ol>", "3. tea\n4. rice"),
    "lettered": ("<ol type=a><li>tea<li value=5>rice<li>egg</ol>", "a. tea\ne. rice\nf. egg"),
    "counted down": ("<ol reversed><li>tea<li>rice</ol>", "2. tea\n1. rice"),
    "struck out": ('<s>9</s>8 <b style="text-decoration: line-through">7</b>6', "~~9~~8 ~~7~~6"),
    "lowered": ("CO<sub>2</sub>", "CO₂"),
    "fraction": ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "(1)/(2)"),
    "form": (
        "<input type=checkbox checked><input value=Ann><input type=password value=secret>"
        "<select><option>red<option selected>blue</select>",
        "☑ Ann  blue",
    ),
}


@pytest.mark.parametrize(("page", "text"), PAGES.values(), ids=PAGES)
def test_html_keeps_the_meaning_of_its_marks(page, text):
    assert read(write("page.html", page.encode())) == text


@pytest.mark.parametrize("hint", ["", "sep={0}\r\n"])
@pytest.mark.parametrize("separator", ",;\t")
def test_csv_reads_alike_with_any_separator(separator, hint):
    table = (hint + '城市{0}备注\r\n成都{0}"1,5; two\r\nlines"\r\n').format(separator)
    assert read(write("fares.csv", table.encode("gbk"))) == "城市 | 备注\n成都 | 1,5; two lines"


def test_a_quote_that_never_closes_is_refused_and_a_stray_one_is_not():
    with pytest.raises(HelloAgentsError, match="row 2 opens a quote"):
        read(write("open.csv", b'item,price\n"tea,5\nrice,8\n'))
    assert read(write("stray.csv", b'item,price\n7" pan,5')).endswith('7" pan | 5')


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


@pytest.mark.parametrize(
    ("move", "back", "text"),
    [
        ("14 4 Td", "5 -4 Td", "10^2g"),
        ("4 Ts", "0 Ts", "10^2g"),
        ("14 -2 Td", "5 2 Td", "10₂g"),
        ("", "", "102g"),
        ("60 4 Td", "5 -4 Td", "10 2g"),  # the next cell of a table
    ],
)
def test_a_pdf_keeps_a_power(move, back, text, make_pdf):
    line = f"10) Tj /F 8 Tf {move} (2) Tj /F 12 Tf {back} (g"
    assert read(make_pdf("area.pdf", line)) == text


def test_a_pdf_keeps_what_was_filled_in_and_commented(make_pdf):
    from pypdf import PdfWriter
    from pypdf.annotations import Text

    writer = PdfWriter(make_pdf("blank.pdf", "Claim"))
    writer.add_annotation(0, {"/Subtype": "/Widget", "/T": "city", "/V": "成都"})
    writer.add_annotation(0, {"/Subtype": "/Widget", "/T": "date"})
    writer.add_annotation(0, Text(rect=(0, 0, 9, 9), text="Too late"))
    writer.write("form.pdf")
    assert read("form.pdf") == "Claim\ncity: 成都\nComment: Too late"


def test_a_chinese_pdf_has_whole_words_and_no_radicals():
    """Chromium printed the sample. It breaks a line inside 熊猫, and draws 门 as a radical."""
    sentence = (
        "大熊猫基地每天早上七点半开门，门票是五十五元。长江和黄河是中国的大河，人民生活在一起。"
    )
    assert read(Path(__file__).parent / "samples/chinese.pdf") == sentence * 2


@pytest.mark.parametrize("is_strict", [False, True])
def test_word_keeps_numbers_merged_cells_and_comments(is_strict):
    import docx

    document = docx.Document()
    document.add_paragraph("Pay.", style="List Number")
    document.add_comment(document.add_paragraph("Leave.", style="List Number").runs, "When?")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(1, 1)).text = "free"
    table.cell(0, 2).text, table.cell(1, 2).text = "5", "6"
    document.save("plan.docx")
    if is_strict:
        usual = "schemas.openxmlformats.org/wordprocessingml/2006"
        edit("plan.docx", usual, "purl.oclc.org/ooxml/wordprocessingml")
    assert read("plan.docx") == (
        "1. Pay.\n\n2. Leave. [Comment: When?]\n\nfree | free | 5\nfree | free | 6"
    )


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
    assert read("plan.docx") == "Costs 60\n\n成都 | 55\n\n10^2\n\nDraft"


@pytest.mark.parametrize(
    ("style", "start", "text"),
    [
        ("chineseCountingThousand", 1, "一"),
        ("chineseCounting", 10, "十"),
        ("japaneseCounting", 21, "二十一"),
        ("taiwaneseCountingThousand", 110, "一百一十"),
        ("chineseCountingThousand", 1005, "一千零五"),
        ("ideographTraditional", 2, "乙"),
        ("decimalEnclosedCircleChinese", 3, "③"),
        ("upperRoman", 4, "IV"),
    ],
)
@pytest.mark.parametrize("kind", ["Normal", "Heading 1"])
def test_word_numbers_a_clause_as_it_is_shown(style, start, text, kind):
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document, w = docx.Document(), nsdecls("w")
    levels = (
        f'<w:lvl w:ilvl="0"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>'
        '<w:lvlText w:val="第%1条"/></w:lvl>'
    )
    document.part.numbering_part.element[:] = [
        parse_xml(f'<w:abstractNum {w} w:abstractNumId="1">{levels}</w:abstractNum>'),
        parse_xml(f'<w:num {w} w:numId="1"><w:abstractNumId w:val="1"/></w:num>'),
    ]
    numbered = parse_xml(f'<w:numPr {w}><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>')
    document.add_paragraph("按月付租", kind)._p.get_or_add_pPr().append(numbered)
    document.save("lease.docx")
    assert read("lease.docx") == f"第{text}条 按月付租"


def word_run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def equation(kind, **parts):
    inside = "".join(f"<m:{part}><m:r><m:t>{t}</m:t></m:r></m:{part}>" for part, t in parts.items())
    return f"<m:oMath><m:{kind}>{inside}</m:{kind}></m:oMath>"


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def form_field(xml):
    start = f'<w:fldChar w:fldCharType="begin"><w:ffData>{xml}</w:ffData></w:fldChar>'
    return f'<w:r>{start}</w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


COLOURS = '<w:listEntry w:val="red"/><w:listEntry w:val="blue"/>'
RAISED = '<w:vertAlign w:val="superscript"/>'
PINYIN = f"<w:rt>{word_run('dū')}</w:rt><w:rubyBase>{word_run('都')}</w:rubyBase>"
WORD_FORMS = {
    "pinyin": (f"{word_run('成')}<w:r><w:ruby>{PINYIN}</w:ruby></w:r>", "成都"),
    "no longer raised": (word_run(2, f"<w:rPrChange><w:rPr>{RAISED}</w:rPr></w:rPrChange>"), "2"),
    "footnote": (f"{word_run(5)}<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference/></w:r>", "5"),
    "aligning tab": (f"{word_run(5)}<w:r><w:ptab/></w:r>{word_run(6)}", "5 6"),
    "power": (equation("sSup", e=10, sup=2), "${10}^{2}$"),
    "fraction": (equation("f", num=1, den="x+2"), r"$\frac{1}{x+2}$"),
    "root": (equation("rad", deg="", e=2), r"$\sqrt{2}$"),
    "long power": (word_run(10) + word_run(1, RAISED) + word_run(2, RAISED), "10^12"),
    "struck out": (word_run(100, "<w:strike/>") + word_run(80), "~~100~~80"),
    "symbol": (word_run(5) + symbol("Symbol", "F06D") + word_run("g"), "5μg"),
    "symbol font": (word_run("5 m", '<w:rFonts w:ascii="Symbol"/>') + word_run("g"), "5 μg"),
    "ticked box": (symbol("Wingdings 2", "0052") + symbol("Wingdings", "F0A8"), "☑☐"),
    "unknown symbol": (word_run(5) + symbol("Webdings", "F061") + word_run(6), "5\ufffd6"),
    "hyphen": (f"{word_run(7)}<w:r><w:noBreakHyphen/></w:r>{word_run(8)}", "7-8"),
    "form's box": (form_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☑"),
    "form's menu": (form_field(f'<w:ddList><w:result w:val="1"/>{COLOURS}</w:ddList>'), "blue"),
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


@pytest.mark.parametrize(("baseline", "text"), [("30000", "10^2"), ("0", "102"), ("-25000", "10₂")])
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
    assert read("talk.pptx") == "Trip\n\n熊猫\n\n5 | 6\n\nSmile"


def test_a_chart_gives_its_numbers():
    import pptx
    from pptx.chart.data import CategoryChartData, XyChartData
    from pptx.enum.chart import XL_CHART_TYPE

    deck, bars, points = pptx.Presentation(), CategoryChartData(), XyChartData()
    bars.categories = ["May", "June"]
    bars.add_series("Rain", [80, 110])
    points.add_series("Fare").add_data_point(1.5, 22)
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, 9, 9, bars)
    shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 20, 9, 9, points)
    deck.save("talk.pptx")
    assert read("talk.pptx") == "| Rain\nMay | 80\nJune | 110\n\n | Fare\n1.5 | 22"


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        (31, 45356, "2024-03-05"),
        (58, 45356, "2024-03-05"),
        (32, 0.75, "18:00:00"),
        ('[DBNum1][$-804]yyyy"年"m"月"d"日"', 45356, "2024-03-05"),
        ("0%", 0.155, "15.5%"),
        ("0_%", 5, "5"),
        ("#,##0", 1234567.8, "1234567.8"),
        ("0;[Red]0", -5, "-5"),
        ('"¥"#,##0.00', 5.125, "¥5.125"),
        ("0.00元", 5, "5元"),
        ("¥* #,##0.00", 1500, "¥1500"),
        ("0", 6222021234567891, "6222021234567891"),
        ('0.0" kg"', 2, "2 kg"),
        ('0!.0,"万"', 123456, "123456"),
        ('"是";;"否"', 0, "0"),
        ("000-0000", 123456, "012-3456"),
    ],
)
def test_a_number_format_keeps_its_meaning_and_hides_no_digit(code, value, text):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = value
    book.active["A1"].number_format = code if isinstance(code, str) else "0.00"
    book.save("costs.xlsx")
    if isinstance(code, int):  # built in, so the file holds only its number
        edit("costs.xlsx", 'numFmtId="2"', f'numFmtId="{code}"')
    assert read("costs.xlsx") == f"Sheet\n\n{text}"


def test_a_sheet_keeps_merged_filtered_and_struck_out_cells_and_comments():
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["成都", 5], [None, 6], ["old", 7]):
        sheet.append(row)
    sheet.merge_cells("A1:A2")
    sheet.row_dimensions[2].hidden = True
    sheet["A3"].font = sheet["B3"].font = openpyxl.styles.Font(strike=True)
    sheet["B1"].comment = openpyxl.comments.Comment("by bus", "Ann")
    book.save("costs.xlsx")
    assert read("costs.xlsx") == "Sheet\n\n成都 | 5\n成都 | 6\n~~old~~ | ~~7~~\n\nB1: by bus"


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_TEXT"])
def test_a_workbook_past_a_limit_is_refused_before_it_is_parsed(limit, monkeypatch):
    with zipfile.ZipFile("huge.xlsx", "w") as archive:  # which no parser would take
        archive.writestr("xl/worksheets/sheet1.xml", "<c><v>1</v></c>" * 11)
    monkeypatch.setattr(readers, limit, 10)
    with pytest.raises(HelloAgentsError, match="huge.xlsx.*over 10 .*Split it"):
        read("huge.xlsx")


def test_a_sheet_that_covers_too_much_is_not_called_damaged():
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "corner"
    book.save("wide.xlsx")
    with pytest.raises(HelloAgentsError, match="wide.xlsx.*limit.*Split it"):
        read("wide.xlsx")


def test_sheets_show_values_as_the_user_sees_them(monkeypatch):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["成都", None, 0, 0.1 + 0.2, datetime.date(2026, 5, 1), 0.15, 7, "=C1+1"])
    book.active["F1"].number_format, book.active["G1"].number_format = "0%", "000"
    book.create_sheet("More")["A3"] = "last\nrow"
    book.save("costs.xlsx")
    assert read("costs.xlsx") == (
        "Sheet\n\n成都 |  | 0 | 0.3 | 2026-05-01 | 15% | 007 | =C1+1\n\nMore\n\nlast row"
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
