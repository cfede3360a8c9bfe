// Each chapter on the learning map shows how many of its exercises the reader has passed.

import { element, facts, t } from "./book.js";
import { hasPassed } from "./work.js";

export function showProgress() {
  for (const chapter of document.querySelectorAll(".map .chapter")) {
    const folder = `${decodeURI(chapter.getAttribute("href")).split("/")[0]}/`;
    const results = Object.entries(facts.exercises)
      .filter(([lesson]) => lesson.startsWith(folder))
      .flatMap(([lesson, names]) => Object.values(names).map((name) => hasPassed(lesson, name)));
    const [passed, total] = [results.filter(Boolean).length, results.length];
    chapter.querySelector(".run-progress")?.remove();
    if (!passed) continue;
    const bar = element("progress", { max: total, value: passed });
    const count = t("{passed} of {total} passed", { passed, total });
    chapter.append(element("span", { className: "run-progress" }, bar, count));
  }
}
