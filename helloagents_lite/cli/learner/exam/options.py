"""The options of `exam`. Every command imports this file, so it imports nothing slow."""

import argparse
from pathlib import Path

from ....course.language import SETTINGS
from ....errors import HelloAgentsError

CLASS_SECONDS = 120
# Each way to run the command, and the options that it has no use for.
NOT_WITH = {
    "--milestone": ["--practice"],
    "--milestone 12": ["--seed", "--tasks", "--jobs"],
    "--take": ["--practice", "--seed", "--tasks", "--jobs"],
    "--replay": ["--practice", "--seed", "--agent"],
    "--class": ["--practice", "--agent"],
}
ONLY_WITH_CLASS = ["--out", "--seconds", "--no-sandbox"]


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--practice", action="store_true", help="sit the practice tasks, which you may tune on")
    add("--seed", metavar="S", help="draw other tasks; by default 1")
    add("--tasks", type=count, metavar="N", help="only the first N of the 90")
    add("--jobs", type=count, metavar="N", help="how many tasks run at once; by default 1")
    add("--agent", type=folder, metavar="FOLDER", help="by default, my_agent in your workbook")
    add("--yes", action="store_true", help="do not ask after the estimate")
    add("--workbook", type=folder, default=nearest_workbook(), metavar="FOLDER", help="such as my")
    instead = parser.add_argument_group("in place of the exam").add_mutually_exclusive_group()
    add = instead.add_argument
    add("--milestone", type=int, metavar="N", help="check 7, 8, 9, 10 or 12, and then score it")
    add("--take", type=int, metavar="N", help="take the course's milestone N; your files are kept")
    add("--replay", action="store_true", help="replay the course's agent, with no model")
    add("--class", type=folder, metavar="FOLDER", help="examine a class's agents, on your --seed")
    add = parser.add_argument_group("with --class").add_argument
    add("--out", type=folder, metavar="FOLDER", help="for the marks and the pages")
    add("--seconds", type=float, help=f"an agent's own time at a task; by default {CLASS_SECONDS}")
    add("--no-sandbox", action="store_true", help="run the students' code WITH YOUR RIGHTS")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def folder(text: str) -> Path:
    """In full, since the command goes on to work in the workbook."""
    return Path(text).expanduser().resolve()


def nearest_workbook() -> Path:
    """`my`, unless we are inside a workbook, as a terminal in JupyterLab is."""
    places = [Path("my").absolute(), *Path("my").absolute().parents]
    return next((place for place in places if (place / SETTINGS).exists()), places[0])


def refuse_unused(options: argparse.Namespace) -> None:
    """An option that was silently ignored could pass one paper off as another."""
    given = {f"--milestone {options.milestone}"}
    for name, value in vars(options).items():
        if value is not None and value is not False:
            given.add(f"--{name}".replace("_", "-"))
    for way, others in NOT_WITH.items():
        if way in given and (unused := [name for name in others if name in given]):
            raise HelloAgentsError(f"{way} does not go with {', '.join(unused)}.")
    if "--class" not in given and (unused := [name for name in ONLY_WITH_CLASS if name in given]):
        raise HelloAgentsError(f"Only --class has a use for {', '.join(unused)}.")
