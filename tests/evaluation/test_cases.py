import csv
import io
import json
import os
import random

import pandas as pd
import pytest

from helloagents_lite import HelloAgentsError
from helloagents_lite.evaluation import Case, cases, load_cases, save_csv

CLEAN = 'id,input,reference,city\n007,"Agent, code?",007,成都\nb,Missing?,NA,null\n'
EXPECTED = [
    Case("Agent, code?", "007", "007", {"city": "成都"}),
    Case("Missing?", "NA", "b", {"city": "null"}),
]
SEMICOLONS = "id;input;reference;city\n007;Agent, code?;007;成都\nb;Missing?;NA;null\n"
PIECES = ["a", "7", " ", ",", ";", '"', "'", "\n", "\t", "=", "-", "+", "@", "成", "\u2028", "NA"]


@pytest.fixture
def load(tmp_path):
    def load(content, name="cases.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_cases(name)

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        f"```csv\n{CLEAN}```\n",
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", " ; "),
        CLEAN.replace("id,input,reference", '"ID", Input ,REFERENCE'),
        CLEAN.replace("id,input,reference", "编号,问题,答案"),
        CLEAN.replace("id,input,reference", "編號,題目,參考答案"),
        "| id | input | reference | city |\n|---|:---|---|---|\n"
        "| 007 | Agent, code? | 007 | 成都 |\n| b | Missing? | NA | null |\n",
        CLEAN.replace("input,reference", "Question,Answer"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("\n", ",,\n"),
        'My "best, cases,,,\nInput\n\n' + CLEAN,
        "\n" * 50 + CLEAN,
        CLEAN.replace("\nb,", "\nid,input,reference,city\nb,"),
        "," + CLEAN.replace("\n007", "\n0,007").replace("\nb", "\n1,b"),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(load, text):
    assert load(text) == EXPECTED


@pytest.mark.parametrize("name", ["Expected Output", "ground_truth", "target", "标准答案"])
def test_a_reference_under_another_usual_name_is_found(load, name):
    assert load(f"input,{name}\n2+2,4\n") == [Case("2+2", "4", "1", {name: "4"})]
    assert load(f"input,{name},answer\n2+2,4,four\n")[0].reference == "four"


def test_a_single_column_keeps_its_commas_and_is_numbered(load):
    assert load('input\nHello, you; there\n"Two\nlines"\n') == [
        Case("Hello, you; there", id="1"),
        Case("Two\nlines", id="2"),
    ]


def test_jsonl_keeps_its_types_and_its_line_separators(load):
    text = '\ufeff{"Input": "a\u2028b", "Reference": [1, "007"], "ID": 0, "n": 2}\r\n\r\n'
    text += '{"question": "c", "answer": 0}'
    assert load(text, "a.JSONL") == [Case("a\u2028b", [1, "007"], "0", {"n": 2}), Case("c", 0, "2")]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_table_in_a_windows_encoding_loads_alike(load, encoding):
    assert load(CLEAN.encode(encoding)) == load(CLEAN)


def test_a_json_array_reads_like_json_lines(load):
    rows = [{"input": "a", "reference": 1}, {"input": "b"}]
    assert load(json.dumps(rows, indent=2), "a.json") == [Case("a", 1, "1"), Case("b", id="2")]


def test_an_exported_table_loads_with_its_reference_and_not_its_answer(load):
    assert load("input,reference,answer\nq,4,5\n") == [Case("q", "4", "1", {"answer": "5"})]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"PK\3\4\0\0\xff", "a.csv", 'not CSV or JSONL text.*Save As, then "CSV UTF-8"'),
        (b"PK", "a.xlsx", "CSV UTF-8"),
        ("", "a.csv", "no header"),
        *(
            (f"input,reference\na,1\n二加二{m}4\n", "a.csv", "line 3 has too few")
            for m in "，；\t;|"
        ),
        ("input;reference\n2+2,4\n", "a.csv", "line 2 has too few"),
        ("input,reference,kind\n二加二，4,算术\n", "a.csv", "line 2 has too few"),
        ("What is 2+2?,4\n", "a.csv", "no header"),
        ("input,reference\n", "a.csv", "no cases"),
        ("input,reference\nHello, you,hi\n", "a.csv", "line 2 has more cells"),
        ("input,reference,\nHello, you,hi,\n", "a.csv", "line 2 has more cells"),
        ('title\ninput,reference\n"a\nb",1\n"open,2\nc,3\n', "a.csv", "line 5.*quotation mark"),
        ("input,reference\n,4\n", "a.csv", "line 2 has no text"),
        ("input,Input\na,b\n", "a.csv", "two columns"),
        ("question,prompt\na,b\n", "a.csv", "question and prompt could each be the input"),
        ("id,input\nx,a\nx,b\n", "a.csv", "line 3 repeats the id 'x'"),
        ('{"input": "a"}\n{"input": \n', "a.jsonl", "line 2 is not JSON"),
        ('[{"input": "a"}, 4]', "a.json", "item 2 must be one object"),
        ('{"input": ["a"]}', "a.jsonl", "line 1 has no text"),
        ('{"input": ' + "[" * 500, "a.jsonl", "line 1 is not JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, content, name, cause):
    with pytest.raises(HelloAgentsError, match=f"{name}: .*{cause}"):
        load(content, name)


def test_a_missing_or_huge_file_is_refused(load, monkeypatch):
    with pytest.raises(FileNotFoundError) as missing:  # Windows has its own words for it.
        os.stat("nowhere.csv")
    with pytest.raises(HelloAgentsError, match=f"nowhere.csv: {missing.value.strerror}"):
        load_cases("nowhere.csv")
    monkeypatch.setattr(cases, "MAX_BYTES", 10)
    with pytest.raises(HelloAgentsError, match="Split it"):
        load(CLEAN)


def test_no_exported_cell_is_a_formula():
    risky = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "'=1"]
    save_csv(pd.DataFrame({"=name": [*risky, "-5", -5, ["=成都"], None]}), "out.csv")
    with open("out.csv", encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=name", *(f"'{text}" for text in risky), "-5", "-5", '["=成都"]', ""]


def test_a_summary_is_saved_with_its_labels():
    table = pd.DataFrame({"input": ["a", "a"], "reference": [1, 2]})
    save_csv(table.groupby("input").sum(), "out.csv")
    assert load_cases("out.csv") == [Case("a", "3", "1")]


def texts(seed):
    chance = random.Random(seed)
    return [
        "".join(chance.choices(PIECES, k=chance.randint(0, 6))).strip() + "x" for _ in range(40)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_any_text_survives_each_format(load, seed):
    pairs = list(zip(texts(seed), texts(-seed - 1), strict=True))
    save_csv(pd.DataFrame(pairs, columns=["input", "reference"]), "out.csv")
    jsonl = "\n".join(
        json.dumps({"input": a, "reference": b}, ensure_ascii=False) for a, b in pairs
    )
    for loaded in (load_cases("out.csv"), load(jsonl, "a.jsonl")):
        assert [(case.input, case.reference) for case in loaded] == pairs
    plain = [pair for pair in pairs if "'" not in pair[0][0] + pair[1][0]]
    for separator in ",;\t":
        file = io.StringIO()
        csv.writer(file, delimiter=separator).writerows([("input", "reference"), *plain])
        assert [(case.input, case.reference) for case in load(file.getvalue())] == plain


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_junk_gives_cases_or_a_clear_error(load, name):
    chance, refused = random.Random(0), 0
    for _ in range(200):
        junk = "".join(chance.choices([*PIECES, "input", "{", "}", ":", "\0", "id"], k=12))
        try:
            assert all(case.input.strip() for case in load("input,reference\n" + junk, name))
        except HelloAgentsError:
            refused += 1
    assert refused
