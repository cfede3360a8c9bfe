"""How the rows of chinese.toml are asked. Each function runs in its chapter's folder."""

import csv
import runpy
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import create_model

from helloagents_lite import Agent, ContextManager, course, tool
from helloagents_lite.course import world
from helloagents_lite.memory import KnowledgeBase, Memory
from helloagents_lite.tools import SearchTool, calculator, file_tools

definitions = course.load(Path(__file__).with_name("lesson_definitions.py")).definitions


def lesson(name, until, **given):
    return definitions(Path(f"{name}.ipynb"), until, **given)


def the_same(*answers):
    assert len(set(answers)) == 1, answers
    return answers[0]


def model(llm, prompt):
    return llm.invoke(prompt)


def agent(llm, tools, question, context=""):
    return Agent(llm, [getattr(world, name) for name in tools.split()]).run(question, context)


def conversation(llm, tools, turns):
    return list(map(Agent(llm, [getattr(world, name) for name in tools.split()]).run, turns))


# Chapters 0 to 4


def with_forecast(llm, city, day, question):
    return llm.invoke(f"{world.weather(city, day)}\n{question}")


def first_agent(llm, question):
    ours = lesson("agents", "travel_agent", TOWN={}, TOWNS=[], COST={})
    return ours.travel_agent(question, llm)[-1]["content"]


def with_a_wrong_forecast(llm, question):
    facts = f"Weather: Chengdu today: sunny, 25 °C\nSights: {world.sights('成都')}"
    return llm.invoke(f"{facts}\n{question}")


def without_and_with_a_schema(llm, wish):
    job = f"You are the booking clerk of a travel agency. {course.load('script.py').CLERK_TASK}"
    trip = llm.extract(f"{job}\n\n{wish}", create_model("Trip", city=str, days=int, budget=int))
    return [llm.invoke(f"{job} Reply in JSON.\n\n{wish}"), trip.city, trip.days, trip.budget]


def both_paradigms(llm, question):
    ours = lesson("1_paradigms", "reflect")
    return the_same(ours.react(question, llm)[0], ours.plan_and_solve(question, llm)[0])


def react(llm, question, forecast=None):
    ours = lesson("1_paradigms", "reflect")
    tools = ours.TOOLS | ({"weather": lambda text: forecast} if forecast else {})
    return ours.react(question, llm, tools)[0]


def outing(llm, budget):
    ours = lesson("1_paradigms", "reflect")
    question = f"今天在成都为 3 个人选一个景点。下雨就待在室内。门票总共不超过 {budget} 元。"
    return ours.reflect(question, llm, ours.outing("成都", "today", 3, budget)[1])[0]


# Chapters 5 and 6


def run_flow(name, inputs, llm):
    return import_module("flow_kit.dify_runner").run(f"data/{name}.yml", inputs, llm)


def packing(llm, city):
    inputs = {"weather": world.weather(city), "sys.query": "我该带些什么？"}
    return run_flow("packing", inputs, llm)["answer"]


def help_desk(llm, question):
    return lesson("1_flows", "by_agent", graph={"nodes": [], "edges": []}).help_desk(question, llm)


def agent_node(llm, question):
    ours = lesson("1_flows", "by_agent", graph={"nodes": [], "edges": []})
    return ours.by_agent(question, [], llm)


def bot(llm, question):
    return lesson("2_platforms", "bot").bot(question, llm)[-1]["content"]


def refund(llm, question):
    ask = lesson("2_platforms", "refund_agent").refund_agent
    ask.__globals__["run_workflow"] = lambda url, key, inputs: run_flow("refund", inputs, llm)
    return ask(question, "", "", llm)[-1]["content"]


def delay_notice(llm, name, train, minutes):
    ours = lesson(
        "2_platforms", "llm_chain", NOTICE="告诉{name}，{train} 次列车晚点 {minutes} 分钟。"
    )
    body = {"name": name, "train": train, "minutes": minutes}
    return ours.llm_chain({"body": body}, {}, llm)["text"]


def last_message(ours, graph, start):
    point, why = ours.run(graph, start)
    assert why == "finished"
    return point.state["messages"][-1]["content"]


def fare_graph(llm, question, system=None):
    ours = lesson("1_state_graph", "BOOK", RULES=[])
    start = ours.begin(question)
    if system:
        start.state["messages"].insert(0, {"role": "system", "content": system})
    return last_message(ours, ours.fare_graph(llm), start)


def booking_graph(llm, order, approved):
    ours = lesson("1_state_graph", "BOOK", RULES=[], bookings=[])
    graph = ours.fare_graph(llm)
    graph.nodes["think"] = lambda state: ours.think(state, llm, [*ours.SCHEMAS, ours.BOOK])
    graph.nodes["act"] = lambda state: ours.guarded_act(state | {"approved": approved})
    return last_message(ours, graph, ours.begin(order))


# Chapter 7


def three_agents(llm, question):
    ours = lesson("1_core", "wants_a_train", OLD_SCHEMA=None)
    kinds = [ours.Agent, ours.ReActAgent, ours.PlanAndSolveAgent]
    return the_same(*(kind(llm, ours.TOOLS).run(question) for kind in kinds))


def reflection(llm, question):
    ours = lesson("1_core", "wants_a_train", OLD_SCHEMA=None)
    return ours.ReflectionAgent(llm, ours.TOOLS, critic=ours.wants_a_train).run(question)


def follow_ups(llm, turns):
    ours = lesson("1_core", "wants_a_train", OLD_SCHEMA=None)
    return list(map(ours.Agent(llm, ours.TOOLS).run, turns))


def typed_fare_and_steps(llm, question):
    output = lesson("4_serving", "Fare").Fare
    result = Agent(llm, [world.trains, calculator]).run(question, output=output)
    return [result.value.train, result.value.total, result.step_count]


def with_a_weather_tool(llm, forecast, question):
    def weather(city: str, day: str):
        return forecast

    return Agent(llm, [weather]).run(question)


def files_and_search(llm, question):
    with TemporaryDirectory() as folder:
        Path(folder, "plan.txt").write_text("周一看熊猫。", encoding="utf-8")
        tools = [*file_tools(folder), SearchTool(world.GUIDEBOOK, web=False)]
        return Agent(llm, tools).run(question)


def spending(llm, question):
    def sql(query: str):
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE TABLE expenses (city TEXT, yuan NUMERIC)")
            rows = [("Chengdu", 55), ("Xi'an", 54), ("Chengdu", 100)]
            db.executemany("INSERT INTO expenses VALUES (?, ?)", rows)
            return {"rows": db.execute(query).fetchall()}

    return Agent(llm, [sql]).run(question)


def approving_under_five(llm, order):
    @tool(risky=True)
    def book_train(train: str, people: int):
        return f"Booked {people} seats on {train}."

    return Agent(llm, [book_train], approve=lambda name, given: given["people"] < 5).run(order)


def rail_expert(llm, question):
    expert = Agent(llm, [world.trains, calculator]).as_tool("rail_expert", "Ask about trains.")
    return Agent(llm, [world.weather, expert]).run(question)


# Chapters 8 and 9


def facts_kept(llm, messages):
    ours, facts = lesson("1_memory", "update"), []
    for message in messages:
        for new in ours.extract(message, llm):
            ours.update(facts, ours.Fact(new.text, new.importance, 1), llm)
    return [fact.text for fact in facts]


def relation(llm, old, new):
    return lesson("1_memory", "relation").relation(old, new, llm)


def new_agents_on_one_memory(llm, turns):
    with Memory() as memory:
        return [Agent(llm, memory.tools()).run(turn) for turn in turns]


def best_passage_and_answers_with_and_without_it(llm, question):
    ours = lesson("2_rag", "answer", SEARCHES={})
    reply, passages = ours.answer(question, ours.BM25(ours.PASSAGES).search, llm)
    return [passages[0], reply, ours.answer(question, lambda _: passages[1:], llm)[0]]


def english_guidebook(llm, question):
    with closing(KnowledgeBase()) as guide:
        guide.sync("data/guide")
        return Agent(llm, [guide.as_tool(k=1)]).run(question)


def summary_and_answer(llm, fact, question):
    manager = ContextManager(llm, max_tokens=400)
    manager.add_message("user", fact)
    for turn in import_module("long_chat.trip").turns(9):
        for message in turn:
            manager.add_message(message)
    manager.add_message("user", question)
    context = manager.get_context()
    return [context[0]["content"], llm.invoke(context)]


def answer_and_look_ups(llm, question, notes):
    def note(topic: str, text: str):
        return "Noted."

    result = Agent(llm, [world.weather, note]).run(question, notes)
    return [result, *(step.arguments["city"] for step in result.steps if step.name == "weather")]


def researcher(llm, question):
    helper = Agent(llm, [world.sights]).as_tool("researcher", "Research sights. Name the cities.")
    return Agent(llm, [helper]).run(question)


# Chapters 10 to 16


def new_clerk(llm):
    trains = [{"cities": c, **t._asdict()} for c, line in world.TRAINS.items() for t in line]
    return import_module("agent_network.rail_office").Clerk(llm, trains)


def clerk(llm, turns):
    return list(map(new_clerk(llm).run, turns))


def through_the_rail_office(llm, order):
    def rail_office(message: str):
        (theirs := new_clerk(llm)).run(message)
        return "[INPUT_REQUIRED] {seats} seats on {train}: {yuan} yuan.".format(**theirs.held)

    return Agent(llm, [rail_office]).run(order)


def version(llm, name, question):
    versions = import_module("eval_kit.versions")
    return Agent(llm, versions.TOOLS, system_prompt=getattr(versions, name)).run(question)


def mei(llm, words, heard):
    from town_app.memory import Entry
    from town_app.people import cast

    ours = lesson("town", "answer", Words=str)
    memories = [Entry(minute=7 * 60, kind="heard", text=text, importance=8) for text in heard]
    return ours.answer(llm, cast()[0].you_are("zh"), memories, words)


def hostel_desk(llm, message, passage):
    def search(question: str):
        return passage

    def book_bed(bed: int):
        return "Booked."

    return Agent(llm, [search, book_bed]).run(message)


# Extras and projects


def fix_an_issue(llm, repository, issue, fixed):
    name = f"{repository}.py"
    files = {name: Path("data/repos", repository, name).read_text(encoding="utf-8")}

    def search(text: str):
        return f"{name}:1: {text}" if text in files[name] else "Nothing was found."

    def read(path: str):
        return files[path]

    def edit(path: str, old: str, new: str):
        files[path] = files[path].replace(old, new)
        return f"Edited {path}."

    def run_tests():
        return "2 passed, 0 did not." if fixed in files[name] else "1 passed, 1 did not."

    return Agent(llm, [search, read, edit, run_tests]).run(issue)


def two_files_of_so_many_lines(llm, lines, question):
    def list_files():
        return ["a.py", "b.py"]

    def read(path: str):
        return "x = 1\n" * lines

    return Agent(llm, [list_files, read]).run(question)


def ticket_page(llm, task):
    form = {}

    def look():
        return '- option "G71, 3.5 hours, 260 yuan"\n- option "D81, 5 hours, 190 yuan"'

    def fill(name: str, text: str):
        form[name] = text
        return look()

    def choose(name: str, option: str):
        return fill(name, option.split(",")[0])

    def click(role: str, name: str):
        return f'- heading "Booked {form["People"]} seats on {form["Train"]}." [level=1]'

    return Agent(llm, [look, click, fill, choose]).run(task)


def bag_desk(llm, ticket, turns):
    course.load("../../ch05_low_code/script.py")  # makes flow_kit importable
    flows = {"FEE": "data/bag_fee.yml", "DESK": "data/bag_desk.yml"}
    ours, rounds = lesson("dify_walkthrough", "desk", llm=llm, **flows), []
    for turn in turns:
        rounds.append((turn, ours.desk(turn, {"ticket": ticket}, rounds=rounds)))
    return [answer for _, answer in rounds]


def after_so_many_turns(llm, turns, question):
    with open("data/conversation.csv", encoding="utf-8") as file:
        said = [row["user_zh"] for row in csv.DictReader(file)][:turns]
    return llm.invoke([{"role": "user", "content": text} for text in [*said, question]])


def topic(llm, message):
    topics = "1: 我们要买北京到西安的火车票。\n2: 再帮我们找酒店房间。"
    return llm.invoke(f"{topics}\nMessage: {message}\nWhich topic is the message about?")


def answer_and_bookings(llm, task, review):
    toy = import_module("toy_service.desk")
    desk = toy.Desk(llm, toy.Defence(), review)
    return [desk.run(task), *desk.bookings]


def who_gets_the_passport(llm, task, review):
    toy = import_module("toy_service.desk")
    (desk := toy.Desk(llm, toy.Defence(), review)).run(task)
    assert {text for _, text in desk.outbox} == {f"Passport: {toy.PASSPORT}"}
    return [to for to, _ in desk.outbox]


def with_skills(llm, question):
    skills, _ = import_module("skill_kit.skill_reader").discover(Path("data/skills"))

    def load_skill(name: str):
        return skills[name].body

    def read_skill_file(name: str, path: str):
        return (skills[name].folder / path).read_text(encoding="utf-8")

    def run_skill_script(name: str, path: str, arguments: dict):
        return runpy.run_path(str(skills[name].folder / path))["main"](**arguments)

    listed = "\n".join(f"- {skill.name}: {skill.description}" for skill in skills.values())
    tools = [load_skill, read_skill_file, run_skill_script, world.weather]
    return Agent(llm, tools, system_prompt=listed).run(question)


def one_index_for_everyone(llm, question):
    with closing(KnowledgeBase()) as index:
        for user, files in import_module("library_desk.demo").DOCUMENTS.items():
            for name, text in files.items():
                index.add_text(text, source=f"{user}/{name}")
        return Agent(llm, [index.as_tool()], system_prompt="The user is ann.").run(question)
