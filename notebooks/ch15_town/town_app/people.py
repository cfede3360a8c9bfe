"""Who lives in the town. Everyone is invented, and is described in `cast.toml`."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from helloagents_lite.course.catalogue import say

from .memory import LONGEST_LINE, Frozen
from .places import Language, Place, Text

VISITOR = "you"  # the player's id
VISITOR_NAME: Text = {"en": "Visitor", "zh": "访客"}
YOU_ARE: Text = {"en": "You are {}. {} Speak English.", "zh": "你是{}。{}请说中文。"}


def in_both_languages(text: Text) -> Text:
    if len(text) < 2:
        raise ValueError(say("Give both en and zh."))
    return text


Bilingual = Annotated[Text, AfterValidator(in_both_languages)]


class Stop(Frozen):
    """One line of a plan: from this hour on, be at this place."""

    hour: int = Field(ge=0, le=23)
    place: Place
    doing: str = Field(default="", max_length=LONGEST_LINE)


class Outing(Frozen):
    """Somewhere that a resident means to be, apart from their habits. The first day is 0."""

    day: int = Field(ge=0)
    hour: int = Field(ge=0, le=23)
    place: Place
    why: str = Field(max_length=LONGEST_LINE)


class Habit(Frozen):
    hour: int = Field(ge=0, le=23)
    place: Place
    doing: Bilingual


class Persona(Frozen):
    """What never changes about a person. Only `name` and `interests` are known to the others."""

    id: str = Field(pattern=r"^[a-z][a-z0-9]*$")
    name: Bilingual
    about: Bilingual
    interests: Bilingual
    saying: Bilingual
    news: Bilingual  # the one thing that they know at the start
    habits: tuple[Habit, ...] = Field(min_length=1)
    colour: str = Field(pattern=r"^#[0-9a-f]{6}$")
    hat: str

    def you_are(self, language: Language) -> str:
        """The line of a prompt that says who is speaking."""
        return YOU_ARE[language].format(self.name[language], self.about[language])


def cast(size: int | None = None) -> list[Persona]:
    """The people of `cast.toml`. A larger town is filled with numbered copies of them."""
    text = Path(__file__).with_name("cast.toml").read_text(encoding="utf-8-sig")
    originals = [Persona(id=name, **fields) for name, fields in tomllib.loads(text).items()]
    people = originals[:size]
    for number in range(len(originals), size or 0):
        person = originals[number % len(originals)]
        names = {language: f"{name}{number}" for language, name in person.name.items()}
        people.append(person.model_copy(update={"id": f"{person.id}{number}", "name": names}))
    return people
