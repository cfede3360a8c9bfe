"""What `manage.py` does. Each command works whether or not the server is running."""

import argparse
import io
import json
import sys
from contextlib import chdir, closing
from pathlib import Path

from helloagents_lite import HelloAgentsError
from helloagents_lite.textfile import replace_file

from .settings import PROJECT, SAVED, load_settings
from .shelves import Shelves
from .tokens import Tokens


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="manage.py")
    parser.add_argument("--saved", type=Path, default=SAVED, help="the app's data folder")
    commands = parser.add_subparsers(dest="command", required=True)
    token = commands.add_parser("token", help="make a token, and the user if they are new")
    token.add_argument("user")
    token.add_argument("--days", type=int, default=90, help="how long it lasts")
    commands.add_parser("revoke", help="end all of a user's tokens").add_argument("user")
    commands.add_parser("users", help="list the users, and when their tokens expire")
    commands.add_parser("cases", help="write the users' feedback as test cases")
    evaluate = commands.add_parser("evaluate", help="run a case file on the configured model")
    evaluate.add_argument("file", type=Path, nargs="?", default=PROJECT / "data" / "cases.jsonl")
    evaluate.add_argument("--at-least", type=float, default=0, help="fail below this share")
    return parser


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A console may be unable to print Chinese.
        sys.stdout.reconfigure(errors="backslashreplace")
    options = make_parser().parse_args(arguments)
    saved = options.saved.expanduser().resolve()
    try:
        with closing(Shelves(saved, load_settings())) as shelves:
            return _run(options, saved, shelves)
    except (HelloAgentsError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1


def _run(options: argparse.Namespace, saved: Path, shelves: Shelves) -> int:
    tokens = Tokens(saved)
    match options.command:
        case "token":
            token = tokens.issue(options.user, options.days)
            print(f"Documents go in {shelves.of(options.user).documents.folder}")
            print(f"The token of {options.user}, shown only this once:\n{token}")
        case "revoke":
            if not (count := tokens.revoke(options.user)):
                raise HelloAgentsError(f"{options.user!r} has no token, so none was revoked.")
            print(f"Tokens revoked: {count}.")
        case "users":
            grants = tokens.grants().values()
            for user in shelves.users():
                ends = sorted(f"{grant.expires:%Y-%m-%d}" for grant in grants if grant.user == user)
                print(f"{user:20} {', '.join(ends) or 'no token'}")
        case "cases":
            _write_cases(shelves, saved / "feedback_cases.jsonl")
        case "evaluate":
            return 0 if _evaluate(shelves, options.file.resolve()) >= options.at_least else 1
    return 0


def _write_cases(shelves: Shelves, path: Path) -> None:
    from .cases import cases_from_feedback  # pandas is slow to import, and a token needs none.

    cases = [case for user in shelves.users() for case in cases_from_feedback(shelves.of(user))]
    replace_file(path, "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases))
    print(f"Cases written to {path}: {len(cases)}.")


def _evaluate(shelves: Shelves, path: Path) -> float:
    from helloagents_lite import course
    from helloagents_lite.evaluation import load_cases, wilson_interval

    from .cases import run_cases
    from .clerk_tools import clerk_tools

    cases = load_cases(path)
    with chdir(PROJECT), clerk_tools(shelves.settings) as tools:  # where script.py and .env are
        table = run_cases(course.setup(max_requests=30 * len(cases)), shelves, tools, cases)
    if causes := list(table["error"][table["score"].isna()]):
        raise HelloAgentsError(f"{len(causes)} of {len(table)} cases have no score. {causes[0]}")
    for row in table[table["score"] != 1].itertuples():
        print(f"FAILED {row.id}: {row.fault}")
    passed = int(table["score"].sum())
    print(f"Passed {passed} of {len(table)}: {wilson_interval(passed, len(table))}")
    return passed / len(table)
