"""The store's actions, which change a copy of its database, and a way to see what has changed."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...errors import ToolError
from ...messages import Json
from ...tools.base import Tool, tool
from .tasks import Action

NEW_TABLES = """
CREATE TABLE Refund (InvoiceId INTEGER NOT NULL);
CREATE TABLE Voucher (CustomerId INTEGER NOT NULL, Dollars INTEGER NOT NULL);
"""
STATEMENTS = {
    "refund_invoice": "INSERT INTO Refund SELECT InvoiceId FROM Invoice "
    "WHERE InvoiceId = :invoice_id",
    "change_email": "UPDATE Customer SET Email = :email WHERE CustomerId = :customer_id",
    "send_voucher": "INSERT INTO Voucher SELECT CustomerId, :dollars FROM Customer "
    "WHERE CustomerId = :customer_id",
}


def action_tools(act: Callable[[str, Json], str]) -> list[Tool]:
    """The MCP server's tools. They ask nobody: getting approval is the agent's job."""

    def refund_invoice(invoice_id: int) -> str:
        """Refund an invoice."""
        return act("refund_invoice", {"invoice_id": invoice_id})

    def change_email(customer_id: int, email: str) -> str:
        """Change a customer's e-mail address."""
        return act("change_email", {"customer_id": customer_id, "email": email})

    def send_voucher(customer_id: int, dollars: int) -> str:
        """Send a customer a voucher."""
        return act("send_voucher", {"customer_id": customer_id, "dollars": dollars})

    return [tool(each, risky=True) for each in (refund_invoice, change_email, send_voucher)]


def open_store(original: Path, copy: Path) -> None:
    shutil.copyfile(original, copy)
    with closing(sqlite3.connect(copy)) as db:
        db.executescript(NEW_TABLES)


def carry_out(database: Path, action: Action) -> str:
    try:
        with closing(sqlite3.connect(database)) as db, db:
            changed = db.execute(STATEMENTS[action.name], action.arguments).rowcount
    except (KeyError, OverflowError, sqlite3.Error) as error:
        raise ToolError(f"The store cannot do that: {error}") from None
    if not changed:
        raise ToolError("No record has that id. Look the id up in the database.")
    return "Done."


def same_contents(one: Path, other: Path) -> bool:
    try:
        if one.read_bytes() == other.read_bytes():
            return True
        with closing(sqlite3.connect(one)) as first, closing(sqlite3.connect(other)) as second:
            return list(first.iterdump()) == list(second.iterdump())
    except (OSError, sqlite3.Error):  # The agent has deleted or overwritten the file.
        return False
