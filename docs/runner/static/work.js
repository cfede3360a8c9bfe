// The reader's answers and passes, in the browser's storage. Both languages share them.
// Each has a key of its own, so that two tabs cannot overwrite each other's other answers.

import { element, language, runFolder } from "./book.js";

const FORMAT = 1; // of the keys, and of the file that helloagents_lite/cli/learner/answers.py reads
const PREFIX = `helloagents-lite ${FORMAT} ${new URL("..", runFolder).pathname} `; // A host may have several books.
const unsaved = new Map(); // what the browser has refused to keep; null for a removal
const listeners = [];
const changed = () => listeners.forEach((listener) => listener());

addEventListener("storage", changed); // in another tab
addEventListener("pageshow", changed); // after Back

export const onChange = (listener) => listeners.push(listener);
export const isAllSaved = () => !unsaved.size;

const keyOf = (...parts) => PREFIX + parts.join("|");

function read(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : JSON.parse(localStorage.getItem(key));
  } catch {
    return null; // Storage is switched off, or this one entry is damaged.
  }
}

function write(key, entry) {
  try {
    if (entry) localStorage.setItem(key, JSON.stringify(entry));
    else localStorage.removeItem(key);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, entry);
  }
  changed();
}

function entries(...parts) {
  let keys = [...unsaved.keys()];
  try {
    keys = [...new Set([...keys, ...Object.keys(localStorage)])];
  } catch {
    // Storage is switched off.
  }
  const found = keys.filter((key) => key.startsWith(keyOf(...parts, "")));
  return found.sort().map(read).filter(Boolean);
}

export const answerTo = (lesson, cell) => read(keyOf("answer", lesson, cell))?.source;
export const saveAnswer = (answer) => write(keyOf("answer", answer.lesson, answer.cell), answer);
export const dropAnswer = (lesson, cell) => write(keyOf("answer", lesson, cell), null);

export const editsIn = (lesson) =>
  Object.fromEntries(entries("answer", lesson).map(({ cell, source }) => [cell, source]));

export const hasPassed = (lesson, exercise) => Boolean(read(keyOf("pass", lesson, exercise)));
export const savePass = (lesson, exercise) => write(keyOf("pass", lesson, exercise), { lesson, exercise });

export const hasWork = () => entries().length > 0;

export function exportWork() {
  const work = { format: FORMAT, language, answers: entries("answer"), passes: entries("pass") };
  const file = new Blob([JSON.stringify(work, null, 1)], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: "helloagents-work.json" }).click();
}
