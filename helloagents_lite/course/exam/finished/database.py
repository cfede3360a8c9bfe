"""Milestone 7: a tool that reads the store's database."""

import sqlite3
from contextlib import closing
from pathlib import Path

from helloagents_lite import BaseAgent, ToolError
from helloagents_lite.course.exam import Desk

from .examples import show

MOST_ROWS = 10
MOST_STEPS = 50_000_000  # of SQLite's own, which is a second or two
INSTRUCTIONS = """For any question on an invoice, a customer or the music, call run_sql first. \
Apply the policy inside the SQL. The tables:"""
READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)


def add(agent: BaseAgent, desk: Desk) -> None:
    def run_sql(sql: str) -> str:
        """Run one SQLite SELECT on the store's database."""
        return select(desk.database, sql)

    agent.register_tool(run_sql)
    agent.system_prompt += f"\n\n{desk.policy}\n\n{INSTRUCTIONS}\n{tables(desk.database)}"
    show_examples(agent)


def tables(path: Path) -> str:
    columns = "SELECT group_concat(name, ', ') FROM pragma_table_info(t.name)"
    with closing(sqlite3.connect(path)) as db:
        rows = db.execute(f"SELECT name, ({columns}) FROM sqlite_master t WHERE type = 'table'")
        return "\n".join(f"{table}({names})" for table, names in rows)


def select(path: Path, sql: str) -> str:
    with closing(sqlite3.connect(path)) as db:
        db.set_authorizer(lambda step, *_: 0 if step in READING else sqlite3.SQLITE_DENY)
        db.set_progress_handler(lambda: True, MOST_STEPS)  # A join gone wrong may never end.
        try:
            cursor = db.execute(sql)
            rows = cursor.fetchmany(MOST_ROWS + 1)
        except sqlite3.Error as error:
            raise ToolError(f"{error}. Call run_sql again, with the right tables joined.") from None
    if not rows:
        return "No rows. Call run_sql again, and match part of the name with LIKE."
    names = [column[0] for column in cursor.description]
    lines = [", ".join(map(labelled, names, row)) for row in rows[:MOST_ROWS]]
    return "\n".join(lines + ["There are more rows."] * (len(rows) > MOST_ROWS))


def labelled(name: str, value: object) -> str:
    return f"{name} = {round(value, 2) if isinstance(value, float) else value}"


def show_examples(agent: BaseAgent) -> None:
    """The names and numbers are invented."""

    def example(question: str, sql: str, result: str, answer: str) -> None:
        show(agent, question, [("run_sql", {"sql": sql}, result)], answer)

    example(
        "What phone number do you have for Mia Berg?",
        "SELECT Phone FROM Customer WHERE FirstName = 'Mia' AND LastName = 'Berg'",
        "Phone = +46 555 0102",
        "Answer: +46 555 0102",
    )
    example(
        "专辑《Night Ferry》是谁的？",
        "SELECT Name FROM Album JOIN Artist USING (ArtistId) WHERE Title = 'Night Ferry'",
        "Name = The Tides",
        "Answer: The Tides",
    )
    example(
        'How many tracks does "Glass Harbour" have?',
        "SELECT count(*) FROM Track JOIN Album USING (AlbumId) WHERE Title = 'Glass Harbour'",
        "count(*) = 12",
        "Answer: 12",
    )
    example(
        "顾客 Tom Okafor 在 2019 年花了多少钱？",
        "SELECT sum(Total) FROM Invoice JOIN Customer USING (CustomerId) "
        "WHERE FirstName = 'Tom' AND LastName = 'Okafor' AND InvoiceDate LIKE '2019%'",
        "sum(Total) = 11.88",
        "Answer: 11.88",
    )
    # The database applies the policy, since a small model slips on dates and sums.
    example(
        "What would the refund for invoice 900 be, under your policy?",
        "SELECT CASE WHEN InvoiceDate >= '2025-01' THEN Total WHEN InvoiceDate >= '2023-01' "
        "THEN Total - 0.5 ELSE 0 END AS refund FROM Invoice WHERE InvoiceId = 900",
        "refund = 7.42",
        "Answer: 7.42",
    )
    example(
        "901 号发票有多少积分？",
        "SELECT CAST(Total AS INT) * iif(BillingCountry IN ('USA', 'Canada'), 10, 5) AS points "
        "FROM Invoice WHERE InvoiceId = 901",
        "points = 20",
        "Answer: 20",
    )
