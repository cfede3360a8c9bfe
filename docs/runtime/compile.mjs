// node compile.mjs PYODIDE CACHE NAME...: compile CACHE/source/NAME into CACHE/compiled/NAME.
// Only Pyodide's own version of Python can write the bytecode that it reads.

import { pathToFileURL } from "node:url";

const COMPILE = `
import marshal, os, warnings, zipfile
from importlib.util import MAGIC_NUMBER, cache_from_source

warnings.simplefilter("ignore", SyntaxWarning)
HEADER = MAGIC_NUMBER + bytes([1]) + bytes(11)  # valid whatever the source's date
WITH_SOURCE = ("helloagents_lite/", "anyio/")  # Lessons show the one, and the other reads its own.
WITHOUT_DOCSTRINGS = ("openai/",)  # They are a large part of its download.

def compile_archive(name):
    part = f"/cache/compiled/{name}.part"
    with zipfile.ZipFile(f"/cache/source/{name}") as source, zipfile.ZipFile(part, "w") as target:
        for file in source.namelist():
            files = {file: source.read(file)}
            if file.endswith(".py"):
                level = 2 if file.startswith(WITHOUT_DOCSTRINGS) else 0
                code = HEADER + marshal.dumps(compile(files[file], file, "exec", optimize=level))
                if file.startswith(WITH_SOURCE):
                    files[cache_from_source(file)] = code
                else:
                    files = {file + "c": code}
            for path, data in files.items():
                target.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
    os.replace(part, f"/cache/compiled/{name}")

compile_archive
`;

const [folder, cache, ...names] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide({ indexURL: folder });
pyodide.mountNodeFS("/cache", cache);
const compileArchive = pyodide.runPython(COMPILE);
for (const name of names) compileArchive(name);
