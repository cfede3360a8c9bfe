"""Keep JupyterLab from copying `.env`, and its key, into `.ipynb_checkpoints`."""

from datetime import UTC, datetime
from typing import Any

from jupyter_server.services.contents.filecheckpoints import AsyncFileCheckpoints


class NotebookCheckpoints(AsyncFileCheckpoints):
    """Only notebooks get one. Any text file may hold a key, before it is renamed to `.env`."""

    async def create_checkpoint(self, contents_mgr: Any, path: str) -> Any:
        if path.endswith(".ipynb"):
            return await super().create_checkpoint(contents_mgr, path)  # type: ignore[no-untyped-call]
        # JupyterLab asks for one after every save, and would show a refusal as an error.
        return {"id": "none", "last_modified": datetime.now(UTC)}
