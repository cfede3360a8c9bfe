"""Names that become part of a path. The rules are the same on every system."""

import re
from pathlib import PurePosixPath

from helloagents_lite import HelloAgentsError
from helloagents_lite.course.catalogue import say
from helloagents_lite.memory.readers import READERS

# Lower case only: on Windows and macOS, Ann and ann would be one folder.
USER = re.compile(r"[a-z][a-z0-9_-]{0,31}")
FORBIDDEN = re.compile(r'[\x00-\x1f\x7f/\\<>:"|?*]|^[. ]|^~\$')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
LONGEST_NAME = 240  # bytes


def check_user_name(name: str) -> None:
    if not USER.fullmatch(name) or WINDOWS_DEVICE.match(name):
        raise HelloAgentsError(
            "A user's name has 1 to 32 of a-z, 0-9, - and _, starts with a letter, "
            "and is not one that Windows keeps, such as con."
        )


def check_file_name(name: str) -> None:
    if FORBIDDEN.search(name) or WINDOWS_DEVICE.match(name) or len(name.encode()) > LONGEST_NAME:
        raise HelloAgentsError(
            say(
                f"Rename the file. A name has at most {LONGEST_NAME} bytes, does not start with a "
                'dot or a space, has none of / \\ < > : " | ? *, and is not one that Windows keeps.'
            )
        )
    if PurePosixPath(name).suffix.lower() not in READERS:
        raise HelloAgentsError(say(f"Save the file as one of these kinds: {', '.join(READERS)}."))
