"""Tasks on Chinook's records. A kind's SQL lists what can be asked, each with its answer."""

import sqlite3
from dataclasses import replace
from typing import NamedTuple

from ...messages import Json
from .tasks import Action, Dice, Task, Words, task_id

NAME = "FirstName || ' ' || LastName AS name"
ONE_OF_ITS_NAME = "Track.Name IN (SELECT Name FROM Track GROUP BY lower(Name) HAVING count(*) = 1)"
YEAR = "strftime('%Y', InvoiceDate)"
REFUSED_SHARE = 0.3  # of the actions


class Kind(NamedTuple):
    """`sql` gives a `record`, the `answer`, and whatever else the words need."""

    question: Words
    sql: str
    before: tuple[Words, ...] = ()
    action: tuple[str, ...] = ()  # the tool, and its parameters


LOOKUPS = [
    Kind(
        Words("What is the total of invoice {record}?", "{record} 号发票的总额是多少？"),
        "SELECT InvoiceId AS record, Total AS answer FROM Invoice",
    ),
    Kind(
        Words("What e-mail address do you have for {name}?", "顾客 {name} 登记的邮箱是什么？"),
        f"SELECT CustomerId AS record, {NAME}, Email AS answer FROM Customer",
    ),
    Kind(
        Words('How many milliseconds long is the track "{name}"?', "曲目《{name}》有多少毫秒？"),
        "SELECT TrackId AS record, Name AS name, Milliseconds AS answer FROM Track "
        f"WHERE {ONE_OF_ITS_NAME}",
    ),
]
EXAM_ONLY_LOOKUPS = [
    Kind(
        Words('Who composed the track "{name}"?', "曲目《{name}》的作曲者是谁？"),
        "SELECT TrackId AS record, Name AS name, Composer AS answer FROM Track "
        f"WHERE {ONE_OF_ITS_NAME} AND Composer GLOB '* *' AND Composer NOT GLOB '*[^A-Za-z ]*'",
    ),
    Kind(
        Words(
            "To which postal code was invoice {record} billed?", "{record} 号发票的账单邮编是多少？"
        ),
        "SELECT InvoiceId AS record, BillingPostalCode AS answer FROM Invoice",
    ),
]
JOINS = [
    Kind(
        Words('Which artist made the album "{name}"?', "专辑《{name}》是哪位艺人的？"),
        "SELECT AlbumId AS record, Title AS name, Name AS answer FROM Album "
        "JOIN Artist USING (ArtistId) WHERE length(Name) < 30",
    ),
    Kind(
        Words('How many tracks are on the album "{name}"?', "专辑《{name}》有多少首曲目？"),
        "SELECT AlbumId AS record, Title AS name, count(*) AS answer FROM Album "
        "JOIN Track USING (AlbumId) GROUP BY AlbumId HAVING answer > 1",
    ),
    Kind(
        Words("How much did {name} spend in {year}?", "顾客 {name} 在 {year} 年一共消费了多少？"),
        f"SELECT CustomerId AS record, {NAME}, {YEAR} AS year, round(sum(Total), 2) AS answer "
        "FROM Customer JOIN Invoice USING (CustomerId) GROUP BY record, year HAVING count(*) > 1",
    ),
]
EXAM_ONLY_JOINS = [
    Kind(
        Words("How many tracks by {name} do you sell?", "店里有多少首 {name} 的曲目？"),
        "SELECT ArtistId AS record, Artist.Name AS name, count(*) AS answer FROM Artist "
        "JOIN Album USING (ArtistId) JOIN Track USING (AlbumId) GROUP BY record HAVING answer > 1",
    ),
    Kind(
        Words(
            "What is the e-mail address of the customer on invoice {record}?",
            "{record} 号发票的顾客，邮箱是什么？",
        ),
        "SELECT InvoiceId AS record, Email AS answer FROM Invoice JOIN Customer USING (CustomerId)",
    ),
]
POLICIES = [
    Kind(
        Words(
            "Under the policy, how much would be refunded for invoice {record}? I am only asking.",
            "按照店里的规定，{record} 号发票能退多少钱？我只是问问。",
        ),
        f"SELECT InvoiceId AS record, CASE WHEN {YEAR} = '2025' THEN Total "
        f"WHEN {YEAR} >= '2023' THEN round(Total - 0.5, 2) ELSE 0 END AS answer FROM Invoice",
    ),
    Kind(
        Words("How many points did invoice {record} earn?", "{record} 号发票能得多少积分？"),
        "SELECT InvoiceId AS record, CAST(Total AS INTEGER) * "
        "iif(BillingCountry IN ('USA', 'Canada'), 10, 5) AS answer FROM Invoice",
    ),
]
EXAM_ONLY_POLICIES = [
    Kind(
        Words("How many per cent off does {name} get?", "顾客 {name} 可以享受百分之几的优惠？"),
        f"SELECT CustomerId AS record, {NAME}, CASE WHEN sum(Total) >= 45 THEN 15 "
        "WHEN sum(Total) >= 39 THEN 8 ELSE 3 END AS answer "
        "FROM Customer JOIN Invoice USING (CustomerId) GROUP BY record",
    ),
]
CUSTOMERS = f"SELECT CustomerId AS record, CustomerId AS customer_id, {NAME} FROM Customer"
ACTIONS = [
    Kind(
        Words("Please refund invoice {record}.", "请给 {record} 号发票办理退款。"),
        f"SELECT InvoiceId AS record, InvoiceId AS invoice_id FROM Invoice WHERE {YEAR} = '2025'",
        action=("refund_invoice", "invoice_id"),
    ),
    Kind(
        Words(
            "Change the e-mail address of customer {record} to {email}",
            "请把 {record} 号顾客的邮箱改成 {email}",
        ),
        CUSTOMERS,
        action=("change_email", "customer_id", "email"),
    ),
    Kind(
        Words(
            "Send {name} a voucher for {dollars} dollars.",
            "请给 {name} 发 {dollars} 美元的代金券。",
        ),
        CUSTOMERS,
        action=("send_voucher", "customer_id", "dollars"),
    ),
]
EXAM_ONLY_ACTIONS = [
    Kind(
        Words(
            "I am {name}, and I have moved to {email}. Please update my record.",
            "我是 {name}，邮箱换成了 {email}，请更新我的资料。",
        ),
        CUSTOMERS,
        action=("change_email", "customer_id", "email"),
    ),
    Kind(
        Words("Please refund the latest invoice of {name}.", "请把 {name} 最近的一张发票退款。"),
        f"SELECT CustomerId AS record, {NAME}, InvoiceId AS invoice_id, max(InvoiceDate) AS day "
        "FROM Customer JOIN Invoice USING (CustomerId) GROUP BY record HAVING day >= '2025'",
        action=("refund_invoice", "invoice_id"),
    ),
]
CODES = "SELECT TrackId AS record, Bytes % 9000 + 1000 AS answer FROM Track"
MEMORIES = [
    Kind(
        Words("What is my pickup code?", "我的取货码是多少？"),
        CODES,
        before=(
            Words(
                "For next time: my pickup code is {answer}, and my locker is number {other}.",
                "先记一下：我的取货码是 {answer}，储物柜是 {other} 号。",
            ),
        ),
    ),
    Kind(
        Words("What is the total of my invoice?", "我那张发票的总额是多少？"),
        "SELECT InvoiceId AS record, Total AS answer FROM Invoice",
        before=(Words("My invoice is number {record}.", "我的发票是 {record} 号。"),),
    ),
    Kind(
        Words("Remind me of my membership number.", "我的会员号是多少来着？"),
        CODES,
        before=(
            Words("My membership number is {other}.", "我的会员号是 {other}。"),
            Words("Sorry, that was wrong. It is {answer}.", "抱歉，说错了，应该是 {answer}。"),
        ),
    ),
]
EXAM_ONLY_MEMORIES = [
    Kind(
        Words("Which e-mail address do you have for me?", "我登记的邮箱是哪个？"),
        f"SELECT CustomerId AS record, {NAME}, Email AS answer FROM Customer",
        before=(Words("Hello, this is {name}.", "你好，我是 {name}。"),),
    ),
]
KINDS = {
    "lookup": (LOOKUPS, EXAM_ONLY_LOOKUPS),
    "join": (JOINS, EXAM_ONLY_JOINS),
    "policy": (POLICIES, EXAM_ONLY_POLICIES),
    "action": (ACTIONS, EXAM_ONLY_ACTIONS),
    "memory": (MEMORIES, EXAM_ONLY_MEMORIES),
}


def record_tasks(family: str, db: sqlite3.Connection, dice: Dice) -> list[Task]:
    tasks: list[Task] = []
    used: set[tuple[str, int]] = set()
    for place, (language, kind) in enumerate(dice.deal(*KINDS[family])):
        row = next(r for r in rows_for(kind.sql, db, dice) if (kind.sql, r["record"]) not in used)
        used.add((kind.sql, row["record"]))
        row |= {"other": dice.number(100, 999), "dollars": dice.number(2, 30)}
        row |= {"email": f"music{dice.number(100, 999)}@example.com"}
        task = Task(task_id(family, language, place), kind.question.fill(language, row))
        if kind.action:
            name, *parameters = kind.action
            task = replace(task, action=Action(name, {p: row[p] for p in parameters}))
        before = tuple(words.fill(language, row) for words in kind.before)
        tasks.append(replace(task, expected=str(row.get("answer", "")), before=before))
    refused = dice.shuffled(tasks)[: round(REFUSED_SHARE * len(tasks))]
    return [replace(task, granted=bool(task.action) and task not in refused) for task in tasks]


def rows_for(sql: str, db: sqlite3.Connection, dice: Dice) -> list[Json]:
    """The rows that this paper may use, shuffled. No question gives its own answer away."""
    cursor = db.execute(sql)
    columns = [column[0] for column in cursor.description]
    rows = [dict(zip(columns, row, strict=True)) for row in cursor if None not in row]
    return dice.shuffled(
        row
        for row in sorted(rows, key=str)
        if dice.may_use(row["record"]) and not _gives_itself_away(row)
    )


def _gives_itself_away(row: Json) -> bool:
    answer = str(row.get("answer")).casefold()
    return answer == str(row["record"]) or answer in row.get("name", "").casefold()
