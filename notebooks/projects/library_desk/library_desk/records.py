"""A JSON file with a format version, which is replaced whole or not at all."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from helloagents_lite import HelloAgentsError
from helloagents_lite.course.catalogue import say
from helloagents_lite.keys import hide_keys
from helloagents_lite.textfile import replace_file


class Record(BaseModel):
    format: Literal[1] = 1

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            reason = say(f"{path.name} is damaged. Restore it. It was left as it is.")
            if any(problem["loc"] == ("format",) for problem in error.errors()):
                reason = say(
                    f"{path.name} has a newer format. Update the app. It was left as it is."
                )
            raise HelloAgentsError(reason) from None

    def save(self, path: Path) -> None:
        replace_file(path, hide_keys(self.model_dump_json(indent=1)))
