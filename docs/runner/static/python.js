// The page's one Python: a worker that starts at the first Run, and runs one cell at a time.

import { facts, language, runFolder } from "./book.js";
import { chosenModel } from "./model.js";
import { editsIn } from "./work.js";

let worker = null;
const queue = []; // The first is running.

/** `tell` gets worker.js's messages. The last one has `end`: "done", "failed" or "stopped". */
export function run(cell, tell) {
  if (queue.push({ cell, tell }) === 1) runFirst();
}

/** A static host cannot set the headers that interrupting Python needs, so its worker is ended. */
export function stop(message = { end: "stopped" }) {
  worker?.terminate();
  worker = null;
  for (const { tell } of queue.splice(0)) tell(message);
}

function runFirst() {
  const { lesson } = facts;
  try {
    worker ??= newWorker();
  } catch (error) {
    return stop({ end: "failed", reason: error.message });
  }
  worker.postMessage({ lesson, language, cell: queue[0].cell, edits: editsIn(lesson), model: chosenModel() });
}

function newWorker() {
  // assets/search.js has given the name Worker to a class of its own.
  const made = new window.BrowserWorker(new URL("worker.js", runFolder), { type: "module" });
  made.onerror = ({ message }) => made === worker && stop({ end: "failed", reason: message ?? "worker.js" });
  made.onmessage = ({ data }) => {
    if (made !== worker) return; // sent just before a Stop
    if (data.end === "failed") return stop(data);
    queue[0]?.tell(data);
    if (!data.end) return;
    queue.shift();
    if (queue.length) runFirst();
  };
  return made;
}
