// The team's progress, and the request that is under way.
import { element, events, showError, t } from "/shared/app.js";

export const TEAM = ["reader", "sights", "food", "lodging", "transport", "checker", "coordinator"];
const $ = (id) => document.getElementById(id);
let progress = [];
let underWay = null; // its AbortController

const memberName = (key) => ({
  reader: t("Request"),
  sights: t("Sights"),
  food: t("Food"),
  lodging: t("Lodging"),
  transport: t("Transport"),
  checker: t("Checker"),
  coordinator: t("Coordinator"),
  servers: t("Servers"),
})[key] ?? key;
const stateName = (key) => ({ idle: t("waiting"), working: t("working"), done: t("done") })[key];

export const isBusy = () => Boolean(underWay);

export function drawTeam() {
  const last = progress.findLast(({ who }) => TEAM.includes(who))?.who;
  const working = underWay && (TEAM[TEAM.indexOf(last) + 1] ?? "checker");
  $("team").replaceChildren(...TEAM.map((who) => {
    const state = who === working ? "working" : progress.some((event) => event.who === who) ? "done" : "idle";
    return element("li", { class: state, "aria-label": `${memberName(who)}: ${stateName(state)}` }, memberName(who));
  }));
  const spoken = progress.filter((event) => event.text);
  $("notes").hidden = !spoken.length;
  $("log").replaceChildren(...spoken.flatMap(({ who, text }) => [element("dt", {}, memberName(who)), element("dd", {}, text)]));
  $("stop").hidden = !underWay;
  for (const control of document.querySelectorAll("form button, #examples button, #delete")) control.disabled = isBusy();
}

/** Show the progress, and give back the plan. After an error or a stop the page keeps what it had. */
export async function ask(path, body, { skipped = [], onFields } = {}) {
  underWay = new AbortController();
  progress = skipped.map((who) => ({ who }));
  showError(null);
  drawTeam();
  try {
    for await (const event of events(path, body, { signal: underWay.signal })) {
      if (event.type === "plan") return event;
      if (event.fields) onFields(event.fields);
      progress.push(event);
      drawTeam();
    }
  } catch (error) {
    if (error.name !== "AbortError") showError(error);
  } finally {
    underWay = null;
    drawTeam();
  }
}

$("stop").addEventListener("click", () => underWay?.abort());
