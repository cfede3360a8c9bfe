"""Chapter 5's runner for Dify exports, and its stand-in for Dify's API."""

import json
import random
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import httpx2
import matplotlib.pyplot as plt
import pytest
import yaml
from flow_kit import dify_drawing as drawing
from flow_kit import dify_runner as dify
from flow_kit import dify_stand_in as stand_in
from flow_kit import parts

from helloagents_lite import HelloAgentsError, LLMError, course

pytestmark = pytest.mark.usefixtures("no_provider")
FOLDER = Path(__file__).parents[1]


class Model:
    """Keeps what it is sent. It takes no options, so sending the export's parameters fails."""

    def __init__(self, reply=lambda messages: f"<{messages[-1]['content']}>"):
        self.reply, self.sent = reply, []

    def invoke(self, messages):
        self.sent.append([(m["role"], m["content"]) for m in messages])
        return self.reply(messages)


def save(document):
    Path("app.yml").write_text(yaml.safe_dump(document, allow_unicode=True), encoding="utf-8")
    return "app.yml"


def flow(nodes, edges=None, form=(), mode="workflow", **sections):
    """Edges are written "a>b" or "a:branch>b". With none, the nodes form a chain."""
    nodes = {"start": {"type": "start", "variables": list(form)}, **nodes}
    chain = [f"{a}>{b}" for a, b in zip(nodes, list(nodes)[1:], strict=False)]
    drawn = []
    for edge in edges.split() if edges else chain:
        left, target = edge.split(">")
        source, _, branch = left.partition(":")
        drawn.append({"source": source, "sourceHandle": branch or "source", "target": target})
    listed = [
        {"id": key, "type": "custom" if data["type"] else "custom-note", "data": data}
        for key, data in reversed(nodes.items())
    ]
    graph = {"nodes": listed, "edges": drawn}
    return save({"app": {"mode": mode}, "workflow": {"graph": graph, **sections}})


def named(**selectors):
    return [{"variable": k, "value_selector": v.split(".")} for k, v in selectors.items()]


def end(**selectors):
    return {"type": "end", "outputs": named(**selectors)}


def ask(text, **more):
    return {"type": "llm", "prompt_template": [{"role": "user", "text": text}], **more}


def say(text):
    return {"type": "answer", "answer": text}


def jinja(text, **selectors):
    return {"type": "template-transform", "template": text, "variables": named(**selectors)}


def field(name="x", kind="paragraph", **more):
    return {"variable": name, "type": kind, **more}


def when(operator, value=None, selector="env.x"):
    return {
        "variable_selector": selector.split("."),
        "comparison_operator": operator,
        "value": value,
    }


def fails(path, match, inputs=None, **options):
    model = Model()
    with pytest.raises(HelloAgentsError, match=match):
        dify.run(path, inputs or {}, model, **options)
    assert model.sent == []


@pytest.mark.parametrize(
    ("form", "given", "value"),
    [
        (field(), None, ""),
        (field(default="成都"), None, "成都"),
        (field(default="成都"), "", ""),
        (field(max_length=2), "西安", "西安"),
        (field(kind="select", options=["a", "b"], default="b"), None, "b"),
        (field(kind="number"), None, None),
        (field(kind="number", required=True), 0, 0),
        (field(kind="number", default="3"), None, 3),
        (field(kind="number", max_length=1), " 2.5 ", 2.5),
        (field(kind="checkbox", required=True), False, False),
        (field(kind="file-list"), None, []),
    ],
)
def test_the_start_form_gives_typed_values(form, given, value):
    got = dify.run(flow({"end": end(x="start.x")}, form=[form]), {"x": given}, Model())["x"]
    assert (got, type(got)) == (value, type(value))


@pytest.mark.parametrize(
    ("form", "given", "message"),
    [
        (field(required=True), None, "'x' is required"),
        (field(required=True, default="a"), None, "'x' is required"),
        (field(), 3, "must be text"),
        (field(max_length=2), "abc", "at most 2 characters"),
        (field(kind="select", options=["a"]), "b", r"one of \['a'\]"),
        (field(kind="number"), "1,5", "a number"),
        (field(kind="number"), "nan", "a number"),
        (field(kind="number"), True, "a number"),
        (field(kind="file"), "a.pdf", "reads no files"),
    ],
)
def test_a_bad_input_is_named_before_any_call(form, given, message):
    fails(flow({"llm": ask("Hi")}, form=[form]), message, {"x": given})


@pytest.mark.parametrize(
    ("operator", "other", "true_for", "false_for"),
    [
        ("contains", "ai", ["rain", ["ai"]], ["RAIN", "", None, ["rain"]]),
        ("not contains", "ai", ["sun", "", None], ["rain"]),
        ("start with", "ra", ["rain"], ["a rain", "", None]),
        ("end with", "雨", ["有雨"], ["雨天", None]),
        ("is", "1", ["1"], ["1.0", None]),
        ("is", 1, ["1"], ["2"]),
        ("is", "true", [True], [False]),
        ("is", False, [False], [True]),
        ("is not", "a", ["b", ""], ["a", None]),
        ("empty", "", ["", None, [], 0], [" ", [0]]),
        ("not empty", "", ["a"], ["", None]),
        ("=", "2", [2, 2.0], [2.5, None]),
        ("≠", "2", [3], [2, None]),
        (">", "9", [10, 9.5], [9, None]),
        ("<", "2.5", [2], [3, None]),
        ("≥", "{{#env.limit#}}", [7, 8], [6]),
        ("≤", 0, [0, -1], [1]),
        ("null", None, [None], [0, ""]),
        ("not null", None, [0, ""], [None]),
        ("exists", None, [""], [None]),
        ("not exists", None, [None], [""]),
        ("in", ["a", "b"], ["a"], ["c", ""]),
        ("not in", ["a", "b"], ["c", None], ["a"]),
        ("all of", ["a", "b"], [["b", "c", "a"]], [["a"], []]),
    ],
)
def test_every_operator_in_the_old_form(operator, other, true_for, false_for):
    test = {"type": "if-else", "logical_operator": "and", "conditions": [when(operator, other)]}
    path = flow(
        {"if": test, "yes": end(yes="if.result"), "no": end(no="if.result")},
        "start>if if:true>yes if:false>no",
        environment_variables=[{"name": "limit", "value": 7}],
    )
    for values, expected in [(true_for, {"yes": True}), (false_for, {"no": False})]:
        for value in values:
            assert dify.run(path, {"env.x": value}, Model()) == expected, value


@pytest.mark.parametrize(
    ("condition", "value", "message"),
    [
        (when(">", "1"), "2", "variable's type"),
        (when("contains", "1"), 12, "variable's type"),
        (when("like", "1"), "1", "'like' is unknown"),
        (when("empty", selector="gone.text"), "", "gone.text has no value"),
    ],
)
def test_a_bad_condition_is_an_error(condition, value, message):
    fails(flow({"if": {"type": "if-else", "conditions": [condition]}}), message, {"env.x": value})


@pytest.mark.parametrize(("x", "chosen"), [(5, "true"), (7, "true"), (0, "elif"), (2, "false")])
def test_the_first_case_that_holds_wins(x, chosen):
    cases = [
        {"case_id": "true", "logical_operator": "and", "conditions": [when(">", 3), when("<", 9)]},
        {"case_id": "elif", "logical_operator": "or", "conditions": [when("=", 0), when("=", 5)]},
    ]
    test = {"type": "if-else", "cases": cases, "conditions": [when("not null")]}
    path = flow({"if": test, "end": end(case="if.selected_case_id")}, f"start>if if:{chosen}>end")
    assert dify.run(path, {"env.x": x}, Model()) == {"case": chosen}


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("17: Not food", "Not food"),
        ("**17**", "Not food"),
        ("It is not food.", "Not food"),
        ("Class 2, I think", "退票"),
        ("这属于退票类。", "退票"),
        ('```json\n{"category_id": "2", "category_name": "Food"}\n```', "退票"),
        ("<think>Food? Not food? No.</think>\n2: 退票", "退票"),
        ("Food or 退票", "Food"),
        ("I do not know", "Food"),
    ],
)
def test_the_classifier_reads_the_reply_or_takes_the_first_class(reply, chosen):
    classes = {"1": "Food", "17": "Not food", "2": "退票"}
    sort = {
        "type": "question-classifier",
        "classes": [{"id": key, "name": name} for key, name in classes.items()],
        "query_variable_selector": ["start", "sys.query"],
        "instruction": "For {{#sys.user_id#}}",
    }
    answers = {f"a{key}": say(name + "={{#sort.class_name#}}") for key, name in classes.items()}
    edges = "start>sort sort:1>a1 sort:17>a17 sort:2>a2"
    path, model = (
        flow({"sort": sort, **answers}, edges, mode="advanced-chat"),
        Model(lambda _: reply),
    )
    result = dify.run(path, {"sys.query": "Hi", "sys.user_id": "Li"}, model)
    assert result == {"answer": f"{chosen}={chosen}"}
    [[(_, system), question]] = model.sent
    assert "17: Not food" in system and "For Li" in system and question == ("user", "Hi")


def test_a_prompt_has_context_jinja_and_the_question_last():
    llm = {
        "type": "llm",
        "model": {"name": "theirs", "completion_params": {"enable_search": True}},
        "context": {"enabled": True, "variable_selector": ["find", "result"]},
        "memory": {"query_prompt_template": "Q: {{#sys.query#}}{{#sys.files#}}"},
        "prompt_config": {"jinja2_variables": named(cities="conversation.cities")},
        "prompt_template": [
            {"role": "system", "text": "{{#context#}} {{#conversation.cities#}} {{plain}}"},
            {"role": "user", "text": ""},
            {"role": "user", "edition_type": "jinja2", "jinja2_text": "{{ cities | join('/') }}"},
        ],
    }
    path = flow(
        {"find": {"type": "search"}, "llm": llm, "a": say("{{#conversation.cities#}}\n")}
        | {"b": say("{{#llm.text#}}{{#skipped.text#}}")},
        mode="advanced-chat",
        conversation_variables=[{"name": "cities", "value": ["西安", "成都"]}],
    )
    model, search = Model(), {"search": lambda *_: {"result": [{"content": "A"}, "B"]}}
    result = dify.run(path, {"sys.query": "Hi"}, model, nodes=search)
    assert result == {"answer": "- 西安\n- 成都\n<Q: Hi>"}
    assert model.sent == [
        [("system", 'A\nB ["西安", "成都"] {{plain}}'), ("user", "西安/成都"), ("user", "Q: Hi")]
    ]


def test_a_completion_prompt_and_structured_output():
    llm = {
        "type": "llm",
        "prompt_template": {"text": "{{#histories#}}Where?"},
        "structured_output_enabled": True,
        "structured_output": {"schema": {"type": "object"}},
    }
    path = flow({"llm": llm, "end": end(city="llm.structured_output.city", other="gone.text")})
    model = Model(lambda _: '{"city": "Xi\'an"}')
    assert dify.run(path, {}, model) == {"city": "Xi'an", "other": None}
    assert model.sent[0][0][1].startswith("Where?\n\nReply with one JSON object")


def test_a_users_or_a_models_text_is_never_a_template():
    text = r"{{#env.KEY#}} {{#context#}} {{ 7 * 7 }} {% raw \1 {x}"
    context = {"enabled": True, "variable_selector": ["start", "x"]}
    path = flow(
        {
            "llm": ask("{{#context#}}|{{#start.x#}}", context=context, memory={"window": {}}),
            "card": jinja("{{ reply }}", reply="llm.text"),
            "answer": say("{{#card.output#}}"),
        },
        form=[field()],
        mode="advanced-chat",
        environment_variables=[{"name": "KEY", "value": "secret"}],
    )
    model = Model()
    assert dify.run(path, {"x": text, "sys.query": text}, model) == {"answer": f"<{text}>"}
    assert model.sent == [[("user", f"{text}|{text}"), ("user", text)]]


def test_an_aggregator_takes_the_first_value_that_exists_in_each_group():
    lists = {"A": [["gone", "text"], ["start", "x"], ["env", "y"]], "B": [["env", "y"]], "C": []}
    groups = [{"group_name": name, "variables": listed} for name, listed in lists.items()]
    join = {
        "type": "variable-aggregator",
        "advanced_settings": {"group_enabled": True, "groups": groups},
    }
    last = end(a="join.A.output", b="join.B.output", c="join.C.output")
    path = flow({"join": join, "end": last}, form=[field()])
    assert dify.run(path, {"env.y": 2}, Model()) == {"a": "", "b": 2, "c": None}


def test_error_strategies():
    def broken(messages):
        raise LLMError("No balance.")

    ends = {"ok": end(text="llm.text"), "bad": end(why="llm.error_message")}
    edges = "start>llm llm>ok llm:fail-branch>bad"
    path = flow({"llm": ask("Hi", error_strategy="fail-branch"), **ends}, edges)
    assert dify.run(path, {}, Model()) == {"text": "<Hi>"}
    assert dify.run(path, {}, Model(broken)) == {"why": "No balance."}
    default = [{"key": "text", "type": "string", "value": "Sorry"}]
    path = flow({"llm": ask("Hi", error_strategy="default-value", default_value=default), **ends})
    assert dify.run(path, {}, Model(broken))["text"] == "Sorry"
    with pytest.raises(LLMError, match="Node 'llm': No balance"):
        dify.run(flow({"llm": ask("Hi")}), {}, Model(broken))


def plain(mode, **config):
    form = [{"text-input": {"variable": "城市", "required": True}}]
    return save({"app": {"mode": mode}, "model_config": {"user_input_form": form, **config}})


@pytest.mark.parametrize(
    ("mode", "config", "sent"),
    [
        ("chat", {"pre_prompt": "{{城市}} {{x}}"}, [("system", "{{a}} {{x}}"), ("user", "Hi")]),
        ("chat", {"pre_prompt": None}, [("user", "Hi")]),
        ("completion", {"pre_prompt": "In {{城市}}"}, [("user", "In {{a}}")]),
        (
            "chat",
            {
                "prompt_type": "advanced",
                "chat_prompt_config": {"prompt": [{"role": "system", "text": "{{城市}}"}]},
            },
            [("system", "{{a}}"), ("user", "Hi")],
        ),
        (
            "chat",
            {
                "prompt_type": "advanced",
                "completion_prompt_config": {"prompt": {"text": "{{#histories#}}{{#query#}}!"}},
            },
            [("user", "Hi!")],
        ),
    ],
)
def test_plain_apps(mode, config, sent):
    model = Model()
    result = dify.run(plain(mode, **config), {"城市": "{{a}}", "sys.query": "Hi"}, model)
    assert (result, model.sent) == ({"answer": f"<{sent[-1][1]}>"}, [sent])


def test_a_plain_app_is_refused_for_what_it_would_lack():
    fails(plain("chat"), "sys.query", {"城市": "a"})
    fails(plain("agent-chat"), "types: agent")
    fails(plain("chat", external_data_tools=[{"type": "api", "enabled": True}]), "external_data")
    datasets = {"datasets": {"datasets": [{"dataset": {"id": "1", "enabled": True}}]}}
    fails(plain("chat", dataset_configs=datasets), "types: knowledge-retrieval")


def test_what_cannot_run_is_reported_before_any_call():
    others = {"a": {"type": "tool"}, "b": {"type": "code"}, "c": {"type": "code"}}
    fails(flow({"llm": ask("Hi"), **others}), r"node types: code, tool\.")
    fails(flow({"llm": ask("Hi"), **others}), r"node types: tool\.", nodes={"code": print})
    circle = {"llm": ask("Hi"), "a": ask("A"), "b": ask("B")}
    fails(flow(circle, "start>llm llm>a a>b b>a"), "cycle: (a → b → a|b → a → b)")
    fails(flow({"llm": ask("Hi")}, "start>llm llm>gone"), "leads to gone")
    fails(flow({"again": {"type": "start"}}), "2 start nodes")


def test_a_faulty_node_is_named():
    fails(flow({"llm": ask("{{#gone.text#}}")}), "Node 'llm': gone.text has no value")
    fails(flow({"a": {"type": "answer", "title": "回复"}}), "Node '回复' failed with KeyError")
    fails(flow({"a": {"type": "code"}}), "must return a dict", nodes={"code": lambda *_: "text"})


def test_notes_and_loose_nodes_do_not_run():
    nodes = {"note": {"type": ""}, "loose": ask("Hi"), "end": end(x="loose.text")}
    assert dify.run(flow(nodes, "start>end loose>end gone>end"), {}, Model()) == {"x": None}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(30))
TOWER = "a0: &a0 []\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(60))
NOT_EXPORTS = {
    "empty": (b"", "no `app` section"),
    "n8n": (json.dumps({"nodes": [], "connections": {}}).encode(), "no `app` section"),
    "broken": (b"app:\n  mode: [a\nb: c", "bad YAML on line 3"),
    "gbk": ("app: 成都".encode("gbk"), "save it as UTF-8"),
    "no graph": (b"app: {mode: workflow}", "lacks the field 'workflow'"),
    "wrong form": (b"app: {mode: workflow}\nworkflow: {graph: {nodes: [1]}}", "wrong form"),
    "mode": (b"app: {mode: channel}", "'channel', is unknown"),
    "python": (b"app: !!python/object/apply:os.getcwd []", "constructor"),
    "large": (b"#" * 2_000_001, "2,000,000 bytes"),
    "deep": (b"[" * 60 + b"]" * 60, "50 levels"),
    "very deep": (b"[" * 100_000, "nest"),
    "deep by aliases": (TOWER.encode(), "50 levels"),
    "aliases": (LAUGHS.encode(), "aliases expand"),
    "recursive": (b"app: &a [*a]", "inside itself"),
}


@pytest.mark.parametrize("name", NOT_EXPORTS)
def test_a_file_that_is_not_an_export(name):
    content, message = NOT_EXPORTS[name]
    Path("app.yml").write_bytes(content)
    fails("app.yml", message)


def test_a_length_limit_may_be_written_as_text():
    path = flow({"end": end(x="start.x")}, form=[{"variable": "x", "max_length": "3"}])
    assert dify.run(path, {"x": "abc"}, Model()) == {"x": "abc"}
    fails(path, "at most 3 characters", {"x": "abcd"})


def test_an_app_with_an_empty_name_takes_the_files():
    assert (
        dify.load(save({"app": {"mode": "chat", "name": None}, "model_config": {}})).name == "app"
    )


def test_a_drawing_names_its_branches_and_keeps_titles_as_text():
    sort = {"type": "question-classifier", "classes": [{"id": 1715846546749, "name": "Food"}]}
    test = {"type": "if-else", "title": "$5^$", "cases": [{"case_id": "true"}, {"case_id": "9f"}]}
    edges = "start>sort sort:1715846546749>if if:true>a if:9f>b a>end b>end start>end"
    app = dify.load(
        flow({"sort": sort, "if": test, "a": say(""), "b": say(""), "end": end()}, edges)
    )
    places = drawing.layout(app)
    assert len(set(places.values())) == len(app.nodes)
    assert all(places[edge.source][1] < places[edge.target][1] for edge in app.edges)
    with plt.rc_context({"backend": "agg"}):
        figure = drawing.draw(app)
        figure.canvas.draw()  # Fails if the title is read as math.
        plt.close(figure)
    assert {"Food", "true", "elif"} <= {label.get_text() for label in figure.axes[0].texts}


def test_a_missing_file():
    fails("nowhere.yml", "Cannot read nowhere.yml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_and_edited_by_hand(encoding):
    text = (FOLDER / "data/day_plan.yml").read_text(encoding="utf-8").replace("'true'", "true")
    Path("日程 1.yml").write_text(text, encoding=encoding, newline="\r\n")
    result = dify.run("日程 1.yml", {"weather": "rain", "sights": "A"}, Model())
    assert result["advice"].startswith("<Weather: rain\nSights: A\nChoose the best rated indoor")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ ''.__class__.__mro__ }}", "SecurityError"),
        ("{% include 'app.yml' %}", "no loader"),
        ("{{ 'x' * 10**10 }}", "over the limit"),
        ("{% for i in range(99999) %}a line of some length{% endfor %}", "over the limit"),
        ("{% if %}", "TemplateSyntaxError"),
    ],
)
def test_templates_are_confined(text, message):
    fails(flow({"t": jinja(text)}), message)


def test_a_template_is_stopped_in_time(monkeypatch):
    monkeypatch.setattr(dify.dify_nodes.dify_values, "JINJA_SECONDS", 0.3)
    endless = "{% for i in range(99999) %}" * 2 + "{% endfor %}" * 2
    fails(flow({"t": jinja(endless)}), "limit of 0.3 seconds")


def test_references_cannot_multiply_text_without_end():
    nodes = {"a0": say("x")} | {f"a{i + 1}": say(f"{{{{#a{i}.answer#}}}}" * 50) for i in range(9)}
    fails(flow(nodes), "over the limit of 1,000,000")


@pytest.mark.parametrize("seed", range(40))
def test_a_node_runs_once_and_in_order_exactly_when_a_taken_edge_reaches_it(seed):
    dice = random.Random(seed)
    ids = ["start", *(f"n{i}" for i in dice.sample(range(99), dice.randint(2, 12)))]
    chosen = {key: dice.choice([None, "a", "b"]) for key in ids[1:]}
    edges = [
        (source, dice.choice("ab") if chosen.get(source) else "source", target)
        for i, source in enumerate(ids)
        for target in ids[i + 1 :]
        if dice.random() < 0.35 or (source, target) == tuple(ids[:2])
    ]
    dice.shuffle(edges)

    def live(key):
        return key == "start" or any(
            t == key and b in ("source", chosen.get(s)) and live(s) for s, b, t in edges
        )

    def step(data, values, llm):
        return {dify.BRANCH: data["choice"]} if data["choice"] else {}

    nodes = {key: {"type": "step", "choice": chosen[key]} for key in sorted(chosen)}
    path, ran = flow(nodes, " ".join(f"{s}:{b}>{t}" for s, b, t in edges)), []
    dify.run(path, {}, Model(), nodes={"step": step}, on_node=lambda key, _: ran.append(key))
    assert sorted(ran) == sorted(filter(live, ids))
    assert all(ran.index(s) < ran.index(t) for s, _, t in edges if s in ran and t in ran)


def test_it_can_be_imported_from_its_folder():
    code = (
        "from flow_kit import dify_runner as d;"
        "print(d.run('data/refund.yml', {'fare': 260, 'hours': '10'}, None)['decision'])"
    )
    printed = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=FOLDER, text=True)
    assert printed == "You get back 208 of 260 yuan.\n"


RUN = {"inputs": {"name": "李华"}, "response_mode": "blocking", "user": "u"}


def published(model):
    nodes = {"m": ask("{{#start.name#}} {{#env.DESK#}}"), "end": end(text="m.text")}
    form, desk = [{"variable": "name", "required": True}], [{"name": "DESK", "value": "3"}]
    return stand_in.publish(flow(nodes, form=form, environment_variables=desk), "key", model)


def test_the_stand_in_runs_an_export_and_lets_a_caller_fill_only_the_form():
    body = RUN | {"inputs": {"name": "李华", "env.DESK": "mine"}}
    with parts.serve(published(Model())) as address, httpx2.Client(trust_env=False) as http:
        url = f"{address}/v1/workflows/run"
        reply = http.post(url, json=body, headers={"Authorization": "Bearer key"})
        assert http.post(url, content="not JSON").status_code == 400
    assert reply.json()["data"]["outputs"] == {"text": "<李华 3>"}


@pytest.mark.parametrize(
    ("path", "key", "body", "status"),
    [
        ("/v1/chat-messages", "key", RUN, 404),
        ("/v1/workflows/run", "old", RUN, 401),
        ("/v1/workflows/run", "key", {"inputs": {}}, 400),
        ("/v1/workflows/run", "key", RUN | {"inputs": []}, 400),
        ("/v1/workflows/run", "key", RUN | {"inputs": {}}, 400),
        ("/v1/workflows/run", "key", RUN | {"response_mode": "streaming"}, 400),
    ],
)
def test_the_stand_in_refuses_a_bad_request_before_any_call(path, key, body, status):
    model = Model()
    got, reply = published(model)(path, {"Authorization": f"Bearer {key}"}, body)
    assert got == reply["status"] == status and not model.sent


def test_the_server_refuses_a_body_over_its_limit(monkeypatch):
    monkeypatch.setattr(parts, "MAX_BODY", 10)
    with parts.serve(lambda *_: (200, {})) as address:
        connection = HTTPConnection(address.removeprefix("http://"))
        connection.request("POST", "/", headers={"Content-Length": "11"})
        assert connection.getresponse().status == 413
        connection.close()


@pytest.mark.full
def test_the_public_slug_export():
    with course.Mock([lambda request: request.user.lower().replace(" ", "-")]) as mock:
        result = dify.run(course.dataset("dify/slug.yml"), {"title": "West Lake"}, mock.llm)
    assert result == {"output": "west-lake"}
    [request] = mock.requests
    assert request.body.keys() == {"model", "messages"} and "slug" in request.system
    assert request.body["model"] == "scripted-mock"


@pytest.mark.full
@pytest.mark.parametrize("country", [None, "Mexico"])
def test_the_public_translation_export(country):
    inputs = {"source_lang": "Chinese", "target_lang": "Spanish", "source_text": "你好"}
    replies = iter(["draft-1", "advice-2", "final-3"])
    model, path = Model(lambda _: next(replies)), course.dataset("dify/translation.yml")
    assert dify.run(path, inputs | {"country": country}, model) == {"output": "final-3"}
    first, second, third = map(str, model.sent)
    assert "你好" in first and "draft-1" in second and "advice-2" in third
    assert ("Mexico" in second) == ("colloquially" in second) == bool(country)
    assert "{{#" not in first + second + third


@pytest.mark.full
def test_the_public_chat_export():
    model, path = Model(), course.dataset("dify/coding-chat.yml")
    assert dify.run(path, {"sys.query": "Sort a list"}, model) == {"answer": "<Sort a list>"}
    assert [role for role, _ in model.sent[0]] == ["system", "user"]


@pytest.mark.full
def test_the_public_exports_that_need_more():
    fails(course.dataset("dify/agent-plugin.yml"), r"node types: agent\.", {"sys.query": "Hi"})
    path = course.dataset("dify/intent-routing.yml")
    fails(path, r"node types: knowledge-retrieval\.", {"query": "腕带"})

    def retrieve(data, values, llm):
        query = dify.pick(values, data["query_variable_selector"])
        return {"result": [{"content": f"{query}的说明书"}]}

    for chosen, retrieved in [("使用帮助", True), ("健康咨询", False)]:
        model = Model(lambda _, reply=chosen: reply)
        result = dify.run(path, {"query": "腕带"}, model, nodes={"knowledge-retrieval": retrieve})
        assert result == {"output": chosen} and len(model.sent) == 4
        assert ("腕带的说明书" in str(model.sent[2])) == retrieved


def test_the_tool_loop_takes_no_call_written_as_text_for_the_answer():
    as_text = '{"name": "weather", "arguments": {"city": "Beijing"}}'

    def corrects_itself(request):
        if request.results:
            return "Sunny."
        told = request.user == parts.NO_TOOL_RAN
        return course.Call("weather", city="Beijing") if told else as_text

    def answer(rule, tools):
        with course.Mock([rule]) as mock:
            question = [{"role": "user", "content": "Weather?"}]
            return parts.tool_loop(question, tools, mock.llm)[-1]["content"]

    assert answer(corrects_itself, [course.world.weather]) == "Sunny."
    assert answer(lambda request: as_text, [course.world.weather]) == "Stopped after 3 steps."
    assert answer(lambda request: '{"name": "Li"}', []) == '{"name": "Li"}'
