"""Put an error into the learner's language where it is shown.

The error itself stays in English, since code and models read it too.
"""

import re
from contextlib import suppress

from ..errors import HelloAgentsError
from . import language
from .catalogue import phrases_here

QUOTED = re.compile(r"(?<=\(HTTP \d{3}\): )|(?<=The last reply was: )")  # the rest is not ours


def say_error(error: BaseException, lang: str | None = None) -> str:
    with suppress(HelloAgentsError, OSError):  # The error may be about the files that we read here.
        if (lang or language.current()) == "zh":
            ours, *theirs = QUOTED.split(str(error), maxsplit=1)
            return phrases_here()(ours) + "".join(theirs)
    return str(error)
