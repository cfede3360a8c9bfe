"""Milestone 7: a tool that reads the store's database."""

import sqlite3
from contextlib import closing
from pathlib import Path

from helloagents_lite import BaseAgent, ToolError
from helloagents_lite.course.exam import Desk

from .examples import show

MOST_ROWS = 10
MOST_STEPS = 50_000_000  # of SQLite's own, which is a second or two
READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)


def add(agent: BaseAgent, desk: Desk) -> None:
    def run_sql(sql: str) -> str:
        """Run one SQLite SELECT on the store's database."""
        return select(desk.database, sql)

    agent.register_tool(run_sql)
    agent.system_prompt += f"\n\nThe database:\n{tables(desk.database)}\n\n{desk.policy}"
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
            raise ToolError(f"{error}. Check the tables' columns, and try again.") from None
    if not rows:
        return "No rows. Check the query, and try again."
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
        "专辑《Night Ferry》是谁的？有多少首曲目？",
        "SELECT Artist.Name, count(*) FROM Album JOIN Artist USING (ArtistId) "
        "JOIN Track USING (AlbumId) WHERE Album.Title = 'Night Ferry'",
        "Name = The Tides, count(*) = 12",
        "Answer: The Tides, 12",
    )
    example(
        "顾客 Tom Okafor 在 2019 年有几张发票？",
        "SELECT count(*) FROM Invoice JOIN Customer USING (CustomerId) "
        "WHERE FirstName = 'Tom' AND LastName = 'Okafor' AND InvoiceDate LIKE '2019%'",
        "count(*) = 4",
        "Answer: 4",
    )
    example(
        "What refund would invoice 900 get?",
        "SELECT InvoiceDate, Total FROM Invoice WHERE InvoiceId = 900",
        "InvoiceDate = 2024-03-09 00:00:00, Total = 7.92",
        "It is dated 2024, so the refund is its total less the fee: 7.92 - 0.50.\nAnswer: 7.42",
    )
    example(
        "901 号发票有多少积分？",
        "SELECT BillingCountry, Total FROM Invoice WHERE InvoiceId = 901",
        "BillingCountry = Japan, Total = 4.95",
        "Japan is not the USA or Canada, so 5 points a dollar. 4.95 has 4 whole dollars: 4 * 5."
        "\nAnswer: 20",
    )
