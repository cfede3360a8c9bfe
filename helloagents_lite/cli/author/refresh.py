"""`refresh`: run notebooks on the mock, and store what they print."""

import json
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ...config import Config
from ...course import switches
from ...errors import HelloAgentsError
from ..notebooks import (
    CELL_SECONDS,
    COLOUR_CODE,
    clean_room,
    find_notebooks,
    read_notebook,
)
from .shipped import copy_shipped

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path, *, record: bool = False) -> None:
    """A notebook that fails is left as it was."""
    for file in find_notebooks(path):
        notebook = read_notebook(file)
        copied = copy_shipped(notebook, file)
        with clean_room(file) as (copy, environment):
            if record:
                environment |= _recording_environment(Config.load())
            try:
                _execute(notebook, copy, environment, seconds=None if record else CELL_SECONDS)
            finally:
                if record:  # Keep what was recorded, even if a later cell failed.
                    _bring_back_recordings(copy.parent / "data", file.parent / "data")
        _drop_what_varies(notebook)
        file.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
        print(f"Refreshed {file}")
        if copied:
            print(f"These are now as their modules have them: {', '.join(copied)}")


def _recording_environment(config: Config) -> dict[str, str]:
    return {
        switches.RECORD: "1",
        "LLM_MODEL_ID": config.model,
        "LLM_BASE_URL": config.base_url,
        "LLM_API_KEY": config.api_key or "",
        "LLM_EXTRA_BODY": json.dumps(config.extra_body),
    }


def _bring_back_recordings(source: Path, target: Path) -> None:
    for recording in source.glob("*.recording.jsonl"):
        target.mkdir(exist_ok=True)
        shutil.copyfile(recording, target / recording.name)


def _execute(
    notebook: NotebookNode, path: Path, environment: dict[str, str], seconds: int | None
) -> None:
    from nbclient import NotebookClient

    def stop_at_error(cell: NotebookNode, cell_index: int, execute_reply: object) -> None:
        for output in cell.outputs:
            if output.output_type == "error":
                details = COLOUR_CODE.sub("", "\n".join(output.traceback))
                raise HelloAgentsError(f"{path.name}, cell {cell_index + 1} failed.\n{details}")

    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=seconds,
        allow_errors=True,  # We raise our own, which also sees an error after the cell's end.
        on_cell_executed=stop_at_error,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        extra_arguments=["--log-level=ERROR"],  # The kernel's warnings are not about the lesson.
    )
    client.execute(cwd=str(path.parent), env=environment)


def _drop_what_varies(notebook: NotebookNode) -> None:
    """Leave out what differs from one machine or run to the next, so that diffs stay small."""
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(LIVE_WIDGET, None)
