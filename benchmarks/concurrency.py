"""How long forty users wait on an `async` FastAPI route, beside one user.

python benchmarks/concurrency.py
"""

import asyncio
import statistics
import time

import httpx
from fastapi import FastAPI

from helloagents_lite import Agent, HelloAgentsLLM
from helloagents_lite.mock import Call, Mock, Request

USERS, SECONDS_A_REPLY, REPEATS = 40, 0.5, 5


def fare(train: str) -> int:
    """Give a train's fare."""
    return 190


def slow_model(request: Request) -> str | Call:
    time.sleep(SECONDS_A_REPLY)
    return request.results[-1][1] if request.results else Call("fare", train="D81")


def create_app(llm: HelloAgentsLLM) -> FastAPI:
    app = FastAPI()

    @app.get("/arun")
    async def awaits() -> str:
        return str(await Agent(llm, [fare]).arun("What does D81 cost?"))

    @app.get("/run")
    async def blocks() -> str:
        return str(Agent(llm, [fare]).run("What does D81 cost?"))

    return app


async def seconds_for(users: int, route: str, app: FastAPI) -> float:
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://app") as web:
        started = time.perf_counter()
        replies = await asyncio.gather(*(web.get(route) for _ in range(users)))
        assert [reply.json() for reply in replies] == ["190"] * users
        return time.perf_counter() - started


async def main() -> None:
    with Mock([slow_model]) as mock:
        app = create_app(mock.llm)
        await seconds_for(1, "/arun", app)  # The first call loads the SDK.
        print(f"| Route | 1 user | {USERS} users | Ratio |\n|---|--:|--:|--:|")
        for route, repeats in [("/arun", REPEATS), ("/run", 1)]:
            one, many = [
                statistics.median([await seconds_for(users, route, app) for _ in range(repeats)])
                for users in (1, USERS)
            ]
            print(f"| `{route[1:]}` | {one:.2f} s | {many:.2f} s | {many / one:.2f}× |")


if __name__ == "__main__":
    asyncio.run(main())
