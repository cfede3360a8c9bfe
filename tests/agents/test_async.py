"""`arun`, `astream` and `aresume`. They are ordered by events, never by the clock."""

import asyncio
import sys
import threading
from queue import SimpleQueue

import pytest

from helloagents_lite import Agent, BaseAgent, LLMError, Result, Step, tool
from helloagents_lite.course import Call
from helloagents_lite.mock.strict import validate


def uses(name):
    return lambda request: f"Got {request.results[0][1]}" if request.results else Call(name)


async def by_run(agent):
    return await agent.arun("Go")


async def by_stream(agent):
    *events, result = [event async for event in agent.astream("Go")]
    assert isinstance(result, Result) and [e for e in events if isinstance(e, Step)] == result.steps
    assert "".join(event for event in events if isinstance(event, str)) == result
    return result


each_way = pytest.mark.parametrize("go", [by_run, by_stream])


def wait(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


@each_way
@pytest.mark.parametrize("timeout", [30, None])
def test_async_tools_and_approve_run_on_the_callers_loop(serve, go, timeout):
    loops = []

    @tool(risky=True)
    async def book():
        loops.append(asyncio.get_running_loop())
        return "it"

    async def approve(name, arguments):
        loops.append(asyncio.get_running_loop())
        return True

    async def main():
        agent = Agent(serve(uses("book")).llm, [book], approve=approve, tool_timeout=timeout)
        assert await go(agent) == "Got it" and loops == [asyncio.get_running_loop()] * 2

    wait(main())


@pytest.mark.parametrize("answer", [True, False, "no"])
def test_an_async_approve_is_heard_in_a_plain_run(serve, answer):
    async def approve(name, arguments):
        return answer

    agent = Agent(
        serve(uses("book")).llm, [tool(lambda: "it", name="book", risky=True)], approve=approve
    )
    assert (agent.run("Go") == "Got it") == (answer is True)


@each_way
def test_fifty_runs_are_under_way_at_once(serve, go):
    everyone = threading.Barrier(50, timeout=50)
    llm, meet = serve(uses("meet")).llm, tool(lambda: everyone.wait() >= 0, name="meet")

    async def main():
        return await asyncio.gather(*(go(Agent(llm, [meet], tool_timeout=None)) for _ in range(50)))

    assert wait(main()) == ["Got true"] * 50


@each_way
@pytest.mark.parametrize("where", ["tool", "approve"])
def test_cancelling_stops_before_the_next_step_and_frees_the_agent(serve, go, where):
    mock, booked = serve(lambda r: "Hello" if r.user == "Hi" else uses("book")(r)), []
    arrived, release, threads = threading.Event(), threading.Event(), []

    def hold(place):
        threads.append(threading.current_thread())
        if place == where:
            arrived.set()
            release.wait(30)
        return True

    book = tool(lambda: hold("tool") and booked.append(1), name="book", risky=True)
    agent = Agent(mock.llm, [book], approve=lambda *_: hold("approve"))

    async def main():
        running = asyncio.create_task(go(agent))
        await asyncio.to_thread(arrived.wait, 30)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        validate({"model": "m", "messages": agent.messages}, thinking=True)
        assert await agent.arun("Hi") == "Hello"

    wait(main())
    release.set()
    threads[0].join(30)
    assert len(booked) == (where == "tool") and len(mock.requests) == 2
    assert [m["content"] for m in agent.messages if m["role"] == "user"] == ["Go", "Hi"]


def test_a_run_that_is_cancelled_before_it_starts_leaves_no_turn(serve):
    release, threads = threading.Event(), SimpleQueue()

    class Late(Agent):
        def run(self, task):
            threads.put(threading.current_thread())
            release.wait(30)
            return super().run(task)

    async def main():
        running = asyncio.create_task(agent.arun("Go"))
        thread = await asyncio.to_thread(threads.get, timeout=30)
        running.cancel()
        await asyncio.wait([running])
        release.set()
        await asyncio.to_thread(thread.join, 30)

    mock = serve(lambda request: "Hello")
    agent = Late(mock.llm)
    wait(main())
    assert agent.messages == mock.requests == []


@each_way
def test_an_error_reaches_the_caller(serve, go):
    mock = serve()
    mock.inject("bad_key")
    with pytest.raises(LLMError, match="API_KEY"):
        wait(go(Agent(mock.llm)))


def test_a_tool_cannot_stop_the_callers_loop(serve):
    async def leave():
        sys.exit(1)

    assert "SystemExit" in wait(Agent(serve(uses("leave")).llm, [leave]).arun("Go"))


def test_an_agent_inside_an_async_tool_is_charged_to_its_caller(serve):
    inner, outer = serve(lambda request: "it"), serve(uses("helper"))

    async def helper():
        return await Agent(inner.llm).arun("Help")

    result = wait(Agent(outer.llm, [helper]).arun("Go"))
    assert result.token_usage["total"] == inner.llm.usage["total"] + outer.llm.usage["total"]


def test_a_pause_is_resumed_without_blocking(serve):
    agent = Agent(
        serve(uses("book")).llm, [tool(lambda: "it", name="book", risky=True)], approve="later"
    )
    assert wait(agent.arun("Go")).stop_reason == "approval"
    assert wait(agent.aresume(True)) == "Got it"


def test_a_subclass_with_only_run_gains_arun(serve):
    class Echo(BaseAgent):
        def run(self, task):
            return task

    assert wait(Echo(serve().llm).arun("hi")) == "hi"
