// A cell that runs in the page: its buttons, its editor, and what it shows while it runs.

import { button, element, facts, inFolder, language, runFolder, t } from "./book.js";
import * as python from "./python.js";
import * as work from "./work.js";

const load = (script) => import(new URL(script, runFolder).href);
const megabytes = (bytes) => (bytes / 1e6).toFixed(0);

function progressText({ stage, name, loaded, total }) {
  if (stage === "download") {
    return t("Loading Python: {loaded} of {total} MB", { loaded: megabytes(loaded), total: megabytes(total) });
  }
  if (stage === "start") return t("Starting Python…");
  if (stage === "package") return t("Loading {name}…", { name });
  return stage === "earlier" ? t("Running the earlier cells that it needs…") : t("Running…");
}

function endText({ end, reason }) {
  if (end === "done") return t("Done.");
  if (end === "stopped") return t("Stopped. Your code is kept, and the next Run starts Python afresh.");
  return t("Python could not go on ({reason}). Your code is kept. Check your connection, and press Run again.", { reason });
}

export class Cell {
  constructor(box) {
    this.box = box;
    this.id = box.dataset.cell;
    this.exercise = facts.exercises[facts.lesson][this.id];
    this.listing = box.querySelector(".highlight");
    this.original = this.listing.querySelector("code").textContent.trimEnd();
    this.stored = box.querySelector(".cell__output");

    this.runButton = button(t("Run"), () => (this.isRunning ? python.stop() : this.run()), "main");
    this.editButton = button(t("Edit"), async () => (await this.openEditor())?.focus());
    this.resetButton = button(t("Reset"), () => this.reset());
    this.bar = element("progress", { hidden: true });
    this.status = element("span", { className: "run-status" });
    this.status.setAttribute("role", "status");
    this.passMark = element("span", { className: "run-passed" }, t("✓ Passed"));
    const controls = [this.runButton, this.editButton, this.resetButton, this.bar, this.status, this.passMark];
    this.listing.after(element("div", { className: "run-controls", lang: language }, ...controls));
    this.refresh();
  }

  /** Follow the saved work, which another tab may have changed. */
  refresh() {
    const answer = work.answerTo(facts.lesson, this.id);
    const [isEdited, passed] = [answer !== undefined, work.hasPassed(facts.lesson, this.exercise)];
    this.editor?.setSource(answer ?? this.original);
    if (isEdited && !this.opening) {
      this.listing.querySelector("code").textContent = answer; // until the editor has come
      this.openEditor();
    }
    this.resetButton.hidden = !isEdited;
    this.passMark.hidden = !passed;
    if (this.stored) {
      this.stored.hidden = Boolean(this.live) || (isEdited && passed);
      this.stored.dataset.label = isEdited ? t("Output before your changes") : t("Output");
    }
  }

  async openEditor() {
    if (inFolder) return this.sayFolder();
    this.opening ??= load("editor.js").then(({ newEditor }) => {
      this.editor = newEditor({
        source: work.answerTo(facts.lesson, this.id) ?? this.original,
        label: t("Python code. Shift+Enter runs it. Escape and then Tab leaves it."),
        onEdit: (source) => this.save(source),
        onRun: () => this.isRunning || this.run(),
      });
      this.listing.after(this.editor.dom);
      this.listing.hidden = this.editButton.hidden = true;
      return this.editor;
    });
    return this.opening.catch(() => this.sayNotLoaded());
  }

  save(source) {
    const { lesson } = facts;
    if (source === (work.answerTo(lesson, this.id) ?? this.original)) return;
    if (source === this.original) work.dropAnswer(lesson, this.id);
    else work.saveAnswer({ lesson, cell: this.id, exercise: this.exercise, source });
    if (!work.isAllSaved()) this.say(t("This browser is not keeping your work. Export it before you leave the page."));
  }

  reset() {
    if (!confirm(t("Put the lesson's code back, in place of yours?"))) return;
    this.live?.remove();
    this.live = null;
    this.say("");
    work.dropAnswer(facts.lesson, this.id);
  }

  async run() {
    if (inFolder) return this.sayFolder();
    this.setRunning(true);
    this.say(t("Waiting for Python…"));
    const area = element("section", { className: "cell__output run-output" });
    const drawing = load("outputs.js").catch(() => null);
    python.run(this.id, async (message) => this.hear(message, area, await drawing));
  }

  hear({ progress, output, end, reason }, area, drawing) {
    // The last output stays until there is a new one, so that the page does not jump.
    if ((output || end === "done") && this.live !== area) {
      this.live?.remove();
      this.live = this.box.appendChild(area);
      this.refresh();
    }
    if (progress) this.showProgress(progress);
    if (output) drawing?.show(area, output);
    if (output?.status === "passed") work.savePass(facts.lesson, output.exercise);
    if (output?.type === "error" && output.cell !== this.id) area.prepend(earlierFailure(output.cell));
    if (end) {
      this.setRunning(false);
      if (drawing) this.say(endText({ end, reason }));
      else this.sayNotLoaded();
    }
  }

  showProgress(progress) {
    this.say(progressText(progress));
    if (progress.total) this.bar.value = progress.loaded / progress.total;
    else this.bar.removeAttribute("value");
  }

  setRunning(isRunning) {
    this.isRunning = this.resetButton.disabled = isRunning;
    this.runButton.textContent = isRunning ? t("Stop") : t("Run");
    this.bar.hidden = !isRunning;
    this.bar.removeAttribute("value");
  }

  say(text) {
    if (this.status.textContent !== text) this.status.textContent = text; // A screen reader repeats it.
  }

  sayFolder() {
    const [command, address] = ["python -m http.server --bind 127.0.0.1", "http://127.0.0.1:8000/"];
    this.say(t("A page that is opened from a folder cannot run Python. In the book's folder, run “{command}”, and open {address}", { command, address }));
  }

  sayNotLoaded() {
    this.say(t("A part of this page did not load. Check your connection, and reload the page."));
  }
}

function earlierFailure(id) {
  const goThere = () => document.querySelector(`[data-cell="${CSS.escape(id)}"]`)?.scrollIntoView({ block: "center" });
  const note = t("This error comes from an earlier cell, which this one needs.");
  return element("p", { className: "run-earlier" }, note, " ", button(t("Show that cell"), goThere));
}
