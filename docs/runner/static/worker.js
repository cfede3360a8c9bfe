// The worker in which docs/runtime/kernel.mjs runs. python.js sends it one cell at a time.

import { start } from "./kernel.mjs";

let kernel;
let modelInUse = "null";

self.onmessage = async ({ data: { lesson, language, cell, edits, model } }) => {
  try {
    if (!kernel) {
      kernel = await start({ lesson, language, onProgress: (progress) => postMessage({ progress }) });
      await kernel.open(lesson, language);
    }
    if (modelInUse !== JSON.stringify(model)) kernel.useModel(model);
    modelInUse = JSON.stringify(model);
    await kernel.run(cell, { edits, onOutput: (output) => postMessage({ output }) });
    postMessage({ end: "done" });
  } catch (error) {
    postMessage({ end: "failed", reason: String(error.message ?? error).slice(0, 200) });
  }
};
