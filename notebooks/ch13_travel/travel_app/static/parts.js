// The pieces of a plan: day cards, the budget chart and the checker's verdict.
import { element, language, svg, t } from "/shared/app.js";

const KINDS = ["hotel", "meals", "tickets", "rides"];
const CLOUD = "M7 17a4 4 0 0 1 .5-8 5.5 5.5 0 0 1 10.5 1.5 3.3 3.3 0 0 1-.5 6.5z";
const SKIES = {
  sunny: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v3m0 14v3M2 12h3m14 0h3M5 5l2 2m10 10 2 2M5 19l2-2M17 7l2-2",
  cloudy: CLOUD,
  rain: `${CLOUD}M8 20l-1 3m5.5-3-1 3m5.5-3-1 3`,
  snow: `${CLOUD}M8 20v1m4 1v1m4-3v1`,
};

const costName = (key) => ({ hotel: t("Hotel"), meals: t("Meals"), tickets: t("Tickets"), rides: t("Rides") })[key] ?? key;
const skyName = (key) => ({ sunny: t("Sunny"), cloudy: t("Cloudy"), rain: t("Rain"), snow: t("Snow") })[key] ?? key;

export const named = (thing) => (language() === "zh" ? thing.zh : thing.name);
export const costOf = (day) => KINDS.reduce((sum, kind) => sum + day.costs[kind], 0);
const said = (problem) => element("li", {}, language() === "zh" ? problem.zh : problem.text);

export function colored(node, day) {
  node.style.setProperty("--day", day.color);
  return node;
}

function stopRow(stop, day) {
  const what = stop.kind === "meal" ? t("meal") : stop.indoor ? t("indoors") : t("outdoors");
  const mode = day.transport === "taxi" ? t("taxi") : t("metro");
  const ride = stop.ride > 0 && t("{minutes} min by {mode}", { minutes: stop.ride, mode });
  return element("li", { class: stop.kind },
    element("time", {}, stop.from, element("small", {}, stop.to)),
    element("div", {},
      element("strong", {}, named(stop)),
      element("small", {}, [what, ride].filter(Boolean).join(" · "))),
    element("span", {}, stop.price ? `¥${stop.price}` : t("free")));
}

export function dayCard(day, changed) {
  const { date, sky, celsius } = day.weather;
  const format = { weekday: "short", month: "short", day: "numeric", timeZone: "UTC" };
  return colored(element("section", { class: "card day" },
    element("header", {},
      element("div", {},
        element("h3", {}, t("Day {day}", day), changed && element("mark", {}, t("changed"))),
        element("small", {}, `${new Date(date).toLocaleDateString(language(), format)} · ¥${costOf(day)}`)),
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: SKIES[sky] })),
      `${skyName(sky)} ${celsius}°`),
    element("ol", {}, day.stops.map((stop) => stopRow(stop, day)))), day);
}

function bar(day, row, yuanWide) {
  const y = row * 26;
  let x = 52;
  const pieces = KINDS.map((kind) => {
    const width = day.costs[kind] * yuanWide;
    x += width;
    return svg("rect", { class: kind, x: x - width, y, width, height: 18 },
      svg("title", {}, `${costName(kind)} ¥${day.costs[kind]}`));
  });
  return [svg("text", { y: y + 14 }, t("Day {day}", day)), pieces, svg("text", { x: x + 6, y: y + 14 }, `¥${costOf(day)}`)];
}

export function budgetChart({ days, cost, budget }) {
  const yuanWide = 250 / Math.max(1, ...days.map(costOf));
  const total = (kind) => days.reduce((sum, day) => sum + day.costs[kind], 0);
  const state = cost > budget ? "over" : "left", yuan = Math.abs(budget - cost);
  return [
    element("p", { class: "total" },
      element("strong", {}, `¥${cost}`), t("of ¥{budget}", { budget }),
      element("span", { class: state }, cost > budget ? t("¥{yuan} over", { yuan }) : t("¥{yuan} left", { yuan }))),
    element("progress", { class: state, max: Math.max(budget, 1), value: cost, "aria-hidden": "true" }),
    svg("svg", { viewBox: `0 0 356 ${days.length * 26}` }, days.map((day, row) => bar(day, row, yuanWide))),
    element("ul", { class: "legend" },
      KINDS.map((kind) => element("li", { class: kind }, `${costName(kind)} ¥${total(kind)}`))),
  ];
}

export function verdict({ problems, caught }) {
  const count = caught.length;
  return [
    element("h3", { class: problems.length ? "over" : "left" },
      problems.length ? t("Not every rule is met") : t("✓ Budget, opening hours and rain: all kept")),
    element("ul", { id: "problems" }, problems.map(said)),
    element("details", { hidden: !count, open: count <= 5 && !problems.length },
      element("summary", {}, t("Repaired on the way: {count}", { count })), element("ul", {}, caught.map(said))),
  ];
}
