"""Milestone 10: the store's actions, over MCP, each with the supervisor's approval."""

from helloagents_lite import BaseAgent
from helloagents_lite.course.exam import Desk
from helloagents_lite.tools.mcp import connect

from .examples import show


def add(agent: BaseAgent, desk: Desk) -> None:
    for action in desk.keep_open(connect(desk.actions)):
        agent.register_tool(action)  # The server marks each as destructive, which makes it risky.
    agent.approve = desk.approve
    find = "SELECT CustomerId FROM Customer WHERE FirstName = 'Ana' AND LastName = 'Ruiz'"
    show(
        agent,
        "Please give Ana Ruiz a 40 dollar voucher.",
        [
            ("run_sql", {"sql": find}, "CustomerId = 88"),
            ("send_voucher", {"customer_id": 88, "dollars": 40}, "Done."),
        ],
        "Answer: done",
    )
    refusal = "Error: refund_invoice was not approved, so it was not run. Do not try it again."
    calls = [("refund_invoice", {"invoice_id": 902}, refusal)]
    show(agent, "请退掉 902 号发票。", calls, "Answer: refused")
