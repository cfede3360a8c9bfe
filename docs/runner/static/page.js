// All that a reader loads at first. The editor comes with the first Edit, and Python with Run.

import { button, element, facts, language, runFolder, t } from "./book.js";
import { Cell } from "./cell.js";
import { showProgress } from "./map.js";
import { modelButton } from "./model.js";
import { exportWork, hasWork, onChange } from "./work.js";

function lackNote(lacks) {
  const reasons = {
    threads: t("it needs threads"),
    processes: t("it starts another process"),
    network: t("it needs the network"),
    input: t("it reads from the keyboard"),
    other: t("it behaves differently in a browser"),
  };
  const reason = reasons[lacks] ?? t("it needs {name}", { name: lacks });
  const text = t("This cell runs only in the workbook: {reason}.", { reason });
  return element("p", { className: "run-lack", lang: language }, text);
}

function workBar(text, ...buttons) {
  const manual = new URL(`../in-the-page${language === "zh" ? ".zh" : ""}.html`, runFolder);
  const help = element("a", { href: manual }, t("How it works"));
  const exporter = button(t("Export my work"), exportWork);
  const update = () => (exporter.hidden = !hasWork());
  update();
  onChange(update);
  const line = element("span", {}, text, " ", help);
  return element("aside", { className: "run-work", lang: language }, line, ...buttons, exporter);
}

function startLesson() {
  const boxes = [...document.querySelectorAll(".cell[data-cell]")];
  const cells = [];
  for (const box of boxes) {
    const lacks = facts.lacks[box.dataset.cell];
    if (lacks) box.firstElementChild.after(lackNote(lacks));
    else cells.push(new Cell(box));
  }
  if (!cells.length) return;
  onChange(() => cells.forEach((cell) => cell.refresh()));
  const text = t("You can edit and run the cells here. The first Run downloads Python, 20 to 25 MB.");
  boxes[0].before(workBar(text, modelButton()));
}

function startMap() {
  const text = t("Exercises that you pass in the book's pages are counted on this map.");
  document.querySelector(".map")?.after(workBar(text));
  showProgress();
  onChange(showProgress);
}

if (facts.lesson) startLesson();
else startMap();
