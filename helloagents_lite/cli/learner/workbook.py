"""`init` and `lab`: the learner's own copy of the chapters."""

import shutil
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ...course import language
from ...course.phrasebook import chinese
from ...errors import HelloAgentsError
from ..notebooks import course_files, read_notebook

PACKAGE = Path(__file__).parents[2]
ASSETS = PACKAGE / "course" / "assets"
FIRST_LESSON = Path("ch00_setup/setup.ipynb")


def chapters() -> Path:
    """The chapters: inside the package when it came from a wheel, and beside it in a checkout."""
    bundled = PACKAGE / "notebooks"
    return bundled if bundled.is_dir() else PACKAGE.parent / "notebooks"


def init(folder: Path, lang: str | None = None) -> None:
    """Add the files that `folder` lacks. A file that is there is the learner's, and stays."""
    before = language.remembered(folder)
    lang = lang or before
    say: Callable[[str], str] = chinese(ASSETS) if lang == "zh" else str
    originals = {path.relative_to(chapters()): path for path in course_files(chapters())}
    others = {name: path for name, path in originals.items() if not language.belongs_in(lang, path)}
    originals[Path(".env.example")] = ASSETS / "env.example"
    originals[Path(".gitignore")] = ASSETS / "gitignore"
    missing = [name for name in originals if name not in others and not (folder / name).exists()]
    for name in missing:
        _copy(originals[name], folder / name)
    if lang != before:
        for name, original in others.items():
            if _is_untouched(folder / name, original):
                (folder / name).unlink()
            elif (folder / name).exists():
                print(say(f"Kept {name}, which may hold your work."))
        language.remember(folder, lang)
    for copy in list(folder.glob("**/.ipynb_checkpoints/.env*")):
        copy.unlink()
        print(say(f"Deleted {copy}: JupyterLab's spare copy of a settings file may hold your key."))
    print(say(f"Your workbook is in {folder.resolve()} ({len(missing)} files added)."))


def _copy(original: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # An interrupted copy must not leave half a file, which would then never be replaced.
    partial = target.with_name(f".{target.name}.partial")
    if original.suffix == ".ipynb":
        nbformat.write(_without_outputs(original), partial)
    else:
        shutil.copyfile(original, partial)
    partial.replace(target)


def _without_outputs(original: Path) -> NotebookNode:
    """Every output that the learner sees is their own."""
    notebook = read_notebook(original)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def _is_untouched(copy: Path, original: Path) -> bool:
    """Would copying it again give the same? JupyterLab saves other metadata, which is no work."""

    def work(notebook: NotebookNode) -> list[object]:
        return [(c.source, c.get("outputs"), c.get("attachments")) for c in notebook.cells]

    try:
        if copy.suffix == ".ipynb":
            return work(read_notebook(copy)) == work(_without_outputs(original))
        return copy.read_bytes() == original.read_bytes()
    except (FileNotFoundError, HelloAgentsError):
        return False


def lab(folder: Path, options: list[str], lang: str | None = None) -> None:
    from jupyterlab.labapp import LabApp

    init(folder, lang)
    in_chinese = language.remembered(folder) == "zh"
    first = language.chinese_of(FIRST_LESSON) if in_chinese else FIRST_LESSON
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            f"--LabApp.default_url=/lab/tree/{first.as_posix()}",
            f"--LabApp.app_settings_dir={ASSETS}",  # holds overrides.json
            "--ContentsManager.allow_hidden=True",  # so that .env can be edited there
            f"--ContentsManager.checkpoints_class={__package__}.checkpoints.NotebookCheckpoints",
            "--LabApp.extension_manager=readonly",  # The default one calls PyPI.
            "--ServerApp.allow_root=True",  # the only user in many containers and in WSL
            "--ServerApp.use_redirect_file=False",  # Sandboxed browsers cannot open that file.
            *options,
        ]
    )
