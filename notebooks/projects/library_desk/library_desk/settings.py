"""What an operator may change, and the file that holds it."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError

from helloagents_lite import HelloAgentsError
from helloagents_lite.textfile import decode

PROJECT = Path(__file__).resolve().parents[1]
SAVED = PROJECT / "saved"


class Settings(BaseModel):
    """Every limit is for one user."""

    model_config = ConfigDict(extra="forbid")  # A misspelt limit must not be ignored.

    format: Literal[1] = 1
    hosts: list[str] = ["127.0.0.1", "localhost"]
    demo: bool = True
    mcp_servers: list[str | list[str]] = []
    index_seconds: PositiveFloat = 2
    requests_per_minute: PositiveInt = 600
    questions_per_minute: PositiveInt = 20
    questions_per_day: PositiveInt = 500
    questions_at_once: PositiveInt = 3
    tokens_per_question: PositiveInt = 40_000
    file_bytes: PositiveInt = 20_000_000
    folder_bytes: PositiveInt = 500_000_000
    documents: PositiveInt = 2_000
    conversations: PositiveInt = 500
    turns: PositiveInt = 100
    memories: PositiveInt = 200


def load_settings(path: Path = PROJECT / "settings.toml") -> Settings:
    try:
        if (text := decode(path.read_bytes())) is not None:
            return Settings.model_validate(tomllib.loads(text))
        problem = "it is not readable text. Save it again as UTF-8"
    except ValidationError as error:
        problem = "; ".join(f"{found['loc'][0]}: {found['msg']}" for found in error.errors())
    except (tomllib.TOMLDecodeError, OSError) as error:
        problem = str(error)
    raise HelloAgentsError(f"Cannot use {path}: {problem}.")
