"""`lab` leaves no second copy of a key, on a real Jupyter server."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import nbformat
import pytest

KEY = "made-up-key-0123"


@pytest.fixture
def files(tmp_path):
    """The server's file API, on a workbook in which an earlier JupyterLab copied `.env`."""
    old = Path("my/.ipynb_checkpoints")
    old.mkdir(parents=True)
    for name in (".env-checkpoint", ".env-checkpoint.example", "notes-checkpoint.ipynb"):
        (old / name).write_text(KEY if "env" in name else "my work", encoding="utf-8")
    folders = ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")
    env = os.environ | dict.fromkeys(folders, str(tmp_path / "jupyter"))
    command = [sys.executable, "-m", "helloagents_lite.cli", "lab", "my", "--no-browser"]
    with subprocess.Popen([*command, "--ip=127.0.0.1", "--port=0"], env=env) as lab:
        try:
            while not (found := [f for f in tmp_path.glob("jupyter/*.json") if f.stat().st_size]):
                assert lab.poll() is None
                time.sleep(0.1)
            server = json.loads(found[0].read_text(encoding="utf-8"))
            with httpx2.Client(
                base_url=f"{server['url']}api/contents",
                headers={"Authorization": f"token {server['token']}"},
                transport=httpx2.HTTPTransport(retries=8),
                trust_env=False,
                timeout=60,
            ) as client:
                yield client
        finally:
            lab.kill()


def test_only_notebooks_get_checkpoints_and_old_copies_of_the_key_go(files):
    def save(name, **model):
        files.put(name, json=model).raise_for_status()
        files.post(f"{name}/checkpoints").raise_for_status()  # as the editor does after a save

    save(".env", type="file", format="text", content=f"LLM_API_KEY={KEY}")
    save("untitled.txt", type="file", format="text", content=f"LLM_API_KEY={KEY}")
    files.patch("untitled.txt", json={"path": "ch00_setup/.env"}).raise_for_status()
    save("work.ipynb", type="notebook", content=nbformat.v4.new_notebook())

    holders = [f for f in Path("my").rglob("*") if f.is_file() and KEY.encode() in f.read_bytes()]
    assert sorted(holders) == [Path("my/.env"), Path("my/ch00_setup/.env")]
    kept = sorted(file.name for file in Path("my/.ipynb_checkpoints").iterdir())
    assert kept == ["notes-checkpoint.ipynb", "work-checkpoint.ipynb"]
    files.post("work.ipynb/checkpoints/checkpoint").raise_for_status()  # Revert to Checkpoint
