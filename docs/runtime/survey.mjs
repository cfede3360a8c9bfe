// node survey.mjs FOLDER < JOBS: find out which cells run in the page, by running them.
// Each job names a lesson and a file for its findings, and has what each cell should give.

import { writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { start } = await import(pathToFileURL(`${process.argv[2]}/kernel.mjs`));
const kernel = await start();

// IPython lays out a long value in its own way, and sorts a set.
const words = (text) => (text.match(/[\p{L}\p{N}]+/gu) ?? []).sort().join(" ");

function faultIn(outputs, expected, status) {
  const error = outputs.find((output) => output.type === "error");
  if (error) {
    const missing = error.message.match(/^No module named '(\w+)|^This notebook needs (\w+)/);
    const lacks = error.lacks ?? missing?.[1] ?? missing?.[2] ?? "other";
    return { lacks, detail: `${error.name}: ${error.message}`.slice(0, 300) };
  }
  const shown = outputs.filter((output) => output.stream !== "stderr");
  const text = shown.map((output) => output.text).join("\n");
  const isRight = status
    ? shown.some((output) => output.status === status)
    : expected === null || words(text) === words(expected);
  return isRight ? null : { lacks: "other", detail: `It gave: ${text}`.slice(0, 300) };
}

async function tryCell({ id, text, answers }, afterAll) {
  for (const { source, status } of answers ?? [{}]) {
    const outputs = await kernel.run(id, { edits: source ? { [id]: source } : {}, afterAll });
    const fault = faultIn(outputs, text, status);
    if (fault) return { runs: false, ...fault };
  }
  return { runs: true };
}

for (const { lesson, cells, file } of await json(process.stdin)) {
  const [found, began] = [{}, performance.now()];
  for (const cell of cells) {
    await kernel.open(lesson, "en"); // A reader may begin at any cell.
    found[cell.id] = { ...(await tryCell(cell, false)), exercise: cell.exercise };
  }
  await kernel.open(lesson, "en");
  for (const cell of cells.filter(({ id }) => found[id].lacks === "other")) {
    const second = await tryCell(cell, true);
    found[cell.id] = { ...second, afterAll: second.runs || undefined, exercise: cell.exercise };
  }
  writeFileSync(file, JSON.stringify(found));
  const running = Object.values(found).filter(({ runs }) => runs).length;
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  console.error(`${lesson}: ${running} of ${cells.length} cells run in the page (${seconds} s)`);
}
process.exit(); // A lesson may have left a timer behind.
