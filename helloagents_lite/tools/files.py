"""Tools that read and write files under one folder, and nowhere else."""

import os
from pathlib import Path

from ..errors import ToolError
from ..keys import HIDDEN, hide_keys
from ..textfile import decode, replace_file
from .base import Tool, tool

PAGE = 10_000  # characters
MAX_FILE_BYTES = 20_000_000
MAX_LISTED = 500


def file_tools(root: str | Path) -> list[Tool]:
    """Return `list_files`, `read_file` and `write_file`, confined to the folder `root`.

    `write_file` is risky, so it needs the agent's `approve`. Hidden files, such as `.env`, are
    out of reach.
    """
    folder = Folder(root)
    return [folder.list_files, folder.read_file, folder.write_file]


class Folder:
    """The three tools, and the check on every path that they are given."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).resolve()
        if not self.root.is_dir():
            raise ToolError(f"{root} is not a folder. Create it first.")

    def inside(self, path: str) -> Path:
        """Follow every `..` and link first, and only then look at where the path has led."""
        target = self.root / path
        if target.drive.lower() == self.root.drive.lower():  # Windows logs in to look at //host/x.
            target = Path(os.path.realpath(target))
        if not target.is_relative_to(self.root):
            raise ToolError(f"{path!r} is outside the folder. Use a path that list_files shows.")
        if any(part.startswith(".") for part in target.relative_to(self.root).parts):
            raise ToolError(f"{path!r} is hidden, and hidden files are out of reach.")
        return target

    def text_of(self, path: str) -> str:
        file = self.inside(path)
        if not file.is_file():
            raise ToolError(f"There is no file {path!r}. Use list_files to see what there is.")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise ToolError(f"{path!r} is over {MAX_FILE_BYTES:,} bytes, too large to read.")
        if (text := decode(file.read_bytes())) is None:
            raise ToolError(f"{path!r} is not text, or its encoding is unclear. Save it as UTF-8.")
        return text

    @tool
    def list_files(self, path: str = ".") -> str:
        """List the files in a folder. A name that ends in / is a folder."""
        folder = self.inside(path)
        if not folder.is_dir():
            raise ToolError(f"There is no folder {path!r}. Start from '.'.")
        visible = [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith(".")]
        names = [f"{e.name}/" if e.is_dir() else e.name for e in visible[:MAX_LISTED]]
        if len(visible) > MAX_LISTED:
            names.append("(and more)")
        return "\n".join(names) or "The folder is empty."

    @tool
    def read_file(self, path: str, start: int = 0) -> str:
        """Read a text file. A long one comes a page at a time.

        Args:
            path: The file, as list_files shows it.
            start: The character at which to start.
        """
        text = hide_keys(self.text_of(path))  # before a page's end can cut a key in two
        end = max(start, 0) + PAGE
        more = f"\n[{len(text) - end} more characters: use start={end}]" if end < len(text) else ""
        return text[end - PAGE : end] + more

    @tool(risky=True)
    def write_file(self, path: str, text: str) -> str:
        """Write a text file, replacing it if it exists."""
        file = self.inside(path)
        if file.is_dir():
            raise ToolError(f"{path!r} is a folder. Give a file's name.")
        if HIDDEN in text and file.is_file() and hide_keys(old := self.text_of(path)) != old:
            raise ToolError(
                f"{path!r} holds a key, which you see as {HIDDEN}. Writing that would destroy the "
                "key. Write to another file, or tell the user what to change."
            )
        replace_file(file, text)
        return f"Wrote {len(text)} characters to {path}."
