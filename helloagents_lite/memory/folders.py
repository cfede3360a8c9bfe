"""Find the documents in a folder."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from ..errors import HelloAgentsError
from .readers import OLD_FORMATS, READERS

HIDDEN = (".", "~$")  # The second marks the lock file of an open Office document.


def source_of(path: str | PurePath) -> str:
    """One name for a file, however its path is spelled."""
    return Path(os.path.realpath(os.path.expanduser(path))).as_posix()


def label_of(source: str, sources: list[str]) -> str:
    """A model needs a file's name, and only the folders that tell it from its namesakes."""
    if not PurePath(source).is_absolute():
        return source
    *folders, label = PurePath(source).as_posix().split("/")
    while folders and sum(each.endswith(f"/{label}") for each in sources) > 1:
        label = f"{folders.pop()}/{label}"
    return label


class Listing:
    """What is under a folder. Hidden files are left out, and links are not followed."""

    def __init__(self, folder: str | Path) -> None:
        self.root = Path(source_of(folder))
        # An unplugged disk must not look like a folder from which everything was deleted.
        if not self.root.is_dir():
            raise HelloAgentsError(f"{folder} is not a folder, so nothing was changed.")
        self.documents: list[str] = []
        self.skipped: list[str] = []
        self.failed: dict[str, str] = {}
        for parent, folders, files in os.walk(self.root, onerror=self._cannot_list):
            folders[:] = sorted(name for name in folders if not name.startswith(HIDDEN))
            links = [name for name in folders if os.path.islink(Path(parent, name))]
            for name in sorted(name for name in files + links if not name.startswith(HIDDEN)):
                path = Path(parent, name)
                is_document = path.suffix.lower() in READERS | OLD_FORMATS
                wanted = is_document and not os.path.islink(path)
                (self.documents if wanted else self.skipped).append(path.as_posix())

    def gone(self, sources: Iterable[str]) -> list[str]:
        """Those of `sources` that were in this folder, and are certainly there no longer."""
        unseen = sorted(set(sources) - set(self.documents))
        return [source for source in unseen if self._is_gone(Path(source))]

    def _is_gone(self, path: Path) -> bool:
        unlisted = any(parent.as_posix() in self.failed for parent in path.parents)
        if unlisted or not path.is_relative_to(self.root):
            return False
        hidden = any(part.startswith(HIDDEN) for part in path.relative_to(self.root).parts)
        return not (hidden and os.path.exists(path))

    def _cannot_list(self, error: OSError) -> None:
        folder = Path(error.filename).as_posix()
        self.failed[folder] = f"Cannot list {folder}: {error.strerror}."
