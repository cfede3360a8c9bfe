"""The reader's package: start it, and take the course's version of a milestone."""

import shutil
from itertools import count
from pathlib import Path

from ...errors import HelloAgentsError
from ..catalogue import say
from ..chapter import workbook_of

FINISHED, STUBS = Path(__file__).parent / "finished", Path(__file__).parent / "stubs"
GIVEN = ["__init__.py", "__main__.py", "agent.py", "examples.py"]
FILES = {
    7: ["loop.py", "database.py"],
    8: ["documents.py", "memory.py"],
    9: ["budget.py"],
    10: ["actions.py"],
    12: ["gate.py", "cases.csv"],
}


def files_of(milestone: int) -> list[str]:
    if milestone not in FILES:
        raise HelloAgentsError(say("The milestones are 7, 8, 9, 10 and 12, after their chapters."))
    return FILES[milestone]


def my_agent(workbook: str | Path | None = None) -> Path:
    """Return the folder of your agent, `my_agent` in your workbook. It is made if it is missing."""
    folder = Path(workbook or workbook_of(Path.cwd())).resolve() / "my_agent"
    if not folder.exists():
        write_course_agent(folder, up_to=0)
    return folder


def write_course_agent(folder: Path, up_to: int) -> Path:
    """Make the course's agent as it is after a milestone, in a new folder."""
    folder.mkdir(parents=True)
    for name in GIVEN:
        shutil.copyfile(FINISHED / name, folder / name)
    for milestone, names in FILES.items():
        for name in names:
            shutil.copyfile((FINISHED if milestone <= up_to else STUBS) / name, folder / name)
    return folder


def take(milestone: int, folder: str | Path | None = None) -> None:
    """Put the course's files for one milestone into your agent. Yours are kept, in `replaced`."""
    names, folder = files_of(milestone), Path(folder or my_agent())
    if not folder.is_dir():
        raise HelloAgentsError(f"{folder} is not a folder.")
    own = [name for name in names if _is_own_work(folder / name)]
    if own:
        kept = next(p for n in count(1) if not (p := folder / "replaced" / str(n)).exists())
        kept.mkdir(parents=True)
        for name in own:
            shutil.copy2(folder / name, kept / name)
        print(say(f"Your {', '.join(own)}: kept in {kept.relative_to(folder.parent)}."))
    for name in names:
        shutil.copyfile(FINISHED / name, folder / name)
    print(say(f"Your agent now has the course's {', '.join(names)}."))


def _is_own_work(file: Path) -> bool:
    ours = [(source / file.name).read_bytes() for source in (FINISHED, STUBS)]
    return file.exists() and file.read_bytes() not in ours
