"""The cyber town in a browser: `python start.py app town [FOLDER FOR SAVED TOWNS]`."""

from pathlib import Path

from fastapi import FastAPI
from town_app.mind import MIND, Mind
from town_app.routes import build_app

from helloagents_lite import HelloAgentsLLM

CALLS_A_DAY = 120
SAVED = Path(__file__).with_name("saved")


def create_app(
    llm: HelloAgentsLLM, folder: str | Path = SAVED, *, cap: int = CALLS_A_DAY, mind: Mind = MIND
) -> FastAPI:
    return build_app(llm, Path(folder), cap, mind)
