// Runs a lesson's cells under Pyodide, in a worker or in Node. bundle.py puts its files beside it.
// The Python side is helloagents_lite/course/browser/.

const fs = globalThis.process?.versions?.node ? await import("node:fs") : null;
const at = (file) => new URL(file, import.meta.url);

// The importer has to be in place before the package's own __init__.py files run.
const BOOT = `
import sys, sysconfig
from importlib.util import module_from_spec, spec_from_file_location

name = "helloagents_lite.course.browser.imports"
spec = spec_from_file_location(name, f"{sysconfig.get_path('purelib')}/{name.replace('.', '/')}.py")
imports = sys.modules[name] = module_from_spec(spec)
spec.loader.exec_module(imports)
imports.install(archives, fetch)

from helloagents_lite.course.browser.kernel import Kernel
Kernel()
`;

async function download(file, onBytes = () => {}, options = {}) {
  if (fs) return new Uint8Array(fs.readFileSync(at(file)));
  const response = await fetch(at(file), options);
  if (!response.ok) throw new Error(`${file} could not be loaded (HTTP ${response.status}).`);
  const counter = new TransformStream({
    transform(chunk, stream) {
      onBytes(chunk.length);
      stream.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
}

// An import cannot await, and a worker may block.
function downloadNow(file) {
  if (fs) return new Uint8Array(fs.readFileSync(at(file)));
  const request = new XMLHttpRequest();
  request.open("GET", at(file), false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${file} could not be loaded (HTTP ${request.status}).`);
  return new Uint8Array(request.response);
}

async function startPython(runtime, onProgress) {
  const total = Object.values(runtime.first).reduce((sum, size) => sum + size);
  let loaded = 0;
  const count = (bytes) => {
    loaded += bytes;
    onProgress({ stage: "download", loaded, total });
  };
  const files = new Map(Object.keys(runtime.first).map((file) => [file, download(file, count)]));
  const folder = at(`${runtime.pyodide}/`);
  const [{ loadPyodide }] = await Promise.all([import(`${folder}pyodide.mjs`), ...files.values()]);
  onProgress({ stage: "start" });

  // Pyodide fetches its own two large files, which we have just done, in order to show progress.
  const realFetch = globalThis.fetch;
  globalThis.fetch = async (url, options) => {
    const file = files.get(String(url).slice(at(".").href.length));
    const headers = { "Content-Type": "application/wasm" };
    return file ? new Response(await file, { headers }) : realFetch(url, options);
  };
  const indexURL = fs ? (await import("node:url")).fileURLToPath(folder) : folder.href;
  const pyodide = await loadPyodide({ indexURL }).finally(() => (globalThis.fetch = realFetch));

  const extractDir = pyodide.runPython("import sysconfig; sysconfig.get_path('purelib')");
  for (const [file, bytes] of files) {
    if (file.startsWith("packages/")) pyodide.unpackArchive(await bytes, "zip", { extractDir });
  }
  const fetchPackage = (name) => {
    onProgress({ stage: "package", name });
    return downloadNow(runtime.later[name]);
  };
  const globals = pyodide.toPy({ archives: runtime.later, fetch: fetchPackage });
  return pyodide.runPython(BOOT, { globals });
}

export async function start({ onProgress = () => {}, lesson, language } = {}) {
  const listing = await download("runtime.json", undefined, { cache: "no-cache" });
  const runtime = JSON.parse(new TextDecoder().decode(listing));
  const archives = new Map();
  let opened;

  async function archiveOf(lesson, language) {
    const file = runtime.lessons[lesson]?.archives[language];
    if (!file) throw new Error(`There is no lesson ${lesson} in the language ${language}.`);
    if (!archives.has(file)) archives.set(file, await download(file));
    return archives.get(file);
  }

  const [python] = await Promise.all([
    startPython(runtime, onProgress),
    lesson && archiveOf(lesson, language),
  ]);

  return {
    async open(lesson, language) {
      python.open(lesson, language, await archiveOf(lesson, language));
      opened = runtime.lessons[lesson];
    },

    useModel(settings) {
      python.use_model(JSON.stringify(settings ?? null));
    },

    // A few cells need more than their names show, such as a file. The survey finds which.
    async run(cell, { edits = {}, onOutput = () => {}, afterAll } = {}) {
      if (!python.has(cell)) throw new Error(`The open lesson has no cell ${cell}.`);
      const outputs = [];
      const receive = (json) => {
        const [output, last] = [JSON.parse(json), outputs.at(-1)];
        if (output.stream && output.stream === last?.stream) last.text += output.text;
        else outputs.push({ ...output });
        onOutput(output);
      };
      onProgress({ stage: "earlier" });
      const request = JSON.stringify([cell, edits, afterAll ?? opened.afterAll.includes(cell)]);
      await python.run(request, receive, () => onProgress({ stage: "cell" }));
      return outputs;
    },
  };
}
