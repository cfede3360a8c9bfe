// The side panel. Each function turns part of the town into elements, with all text kept as text.
import { element, language, t } from "/shared/app.js";
import { portrait } from "./figures.js";

const two = (number) => String(Math.floor(number)).padStart(2, "0");
export const clock = (minute) =>
  t("Day {day}, {time}", { day: Math.floor(minute / 1440) + 1, time: `${two((minute % 1440) / 60)}:${two(minute % 60)}` });
export const nameOf = (town, id) => town.residents.find((person) => person.id === id)?.name[language()] ?? t("You");

export const placeName = (key) => ({
  bakery: t("Bakery"),
  library: t("Library"),
  teahouse: t("Teahouse"),
  garden: t("Garden"),
  square: t("Square"),
  pier: t("Pier"),
  home: t("Home"),
})[key] ?? key;
const kindName = (key) => ({ known: t("known"), seen: t("seen"), heard: t("heard"), thought: t("thought") })[key] ?? key;

export const lineItem = (town, line) =>
  element("li", { class: line.speaker === "you" ? "line mine" : "line" },
    element("b", {}, `${nameOf(town, line.speaker)} → ${nameOf(town, line.listener)}`), " ",
    element("small", {}, clock(line.minute)), element("p", {}, line.words));

const chainList = (town, lines) => element("ol", { class: "chain" }, lines.map((line) => lineItem(town, line)));

export const faces = (town, select) =>
  town.residents.map((person) =>
    element("button", { "data-id": person.id, onclick: () => select(person.id) }, portrait(person), nameOf(town, person.id)));

export function profile(town, id, talk) {
  const me = town.residents.find((person) => person.id === id);
  const stops = me.plan.map((stop) =>
    element("li", { class: stop.hour === me.stop.hour && "now" },
      element("b", {}, `${two(stop.hour)}:00 ${placeName(stop.place)}`), " ", stop.doing));
  const likes = Object.entries(me.affinity).map(([other, value]) =>
    element("span", { class: value < 0 ? "tag cold" : "tag warm" }, `${nameOf(town, other)} ${value > 0 ? "+" : ""}${value}`));
  return [
    element("h2", {}, nameOf(town, id), element("button", { id: "approach", class: "primary", onclick: () => talk(id) }, t("Walk up and talk"))),
    element("p", { class: "muted" }, me.about[language()]),
    element("h3", {}, t("Today's plan")),
    stops.length ? element("ol", { id: "plan" }, stops) : element("p", { class: "muted" }, t("No plan yet.")),
    ...(likes.length ? [element("h3", {}, t("Affinity")), element("p", { id: "likes" }, likes)] : []),
  ];
}

export const memoryItem = (town, entry) =>
  element("li", { class: `memory ${entry.kind}` },
    element("span", { class: "tag" }, kindName(entry.kind)), " ",
    element("small", {}, `${clock(entry.minute)} · ${t("importance {value}", { value: entry.importance })}`),
    element("p", {}, entry.text),
    entry.chain.length > 0 && element("details", {}, element("summary", {}, t("How it got here")), chainList(town, entry.chain)),
    entry.evidence.length > 0 && element("details", {}, element("summary", {}, t("Because")),
      element("ul", {}, entry.evidence.map((text) => element("li", {}, text)))));

export function savedTown(saved, load) {
  if (saved.error) return element("p", { class: "muted" }, saved.error);
  const news = saved.news.map(({ words, known_by: count }) =>
    element("span", {}, `“${words}” `, element("small", {}, t("{count} of {all} know", { count, all: saved.residents }))));
  const when = new Date(saved.saved * 1000).toLocaleString(document.documentElement.lang);
  return element("button", { onclick: () => load(saved.file) },
    element("b", {}, clock(saved.now)),
    news.length ? news : element("span", {}, t("You have told no news.")),
    element("small", {}, t("Seed {seed}, saved {when}", { seed: saved.seed, when })),
    element("small", {}, saved.file));
}

export function news(town, traced, trace) {
  if (!town.news.length) return [element("p", { class: "muted" }, t("Tell someone a piece of news. Each conversation that carries it will show here."))];
  return town.news.toReversed().map((story) =>
    element("section", { class: "story" },
      element("h2", {}, t("{count} of {all} know", { count: story.known_by.length, all: town.residents.length }),
        element("button", { "aria-pressed": String(story.id === traced), onclick: () => trace(story.id) }, t("Show on the map"))),
      chainList(town, story.lines)));
}

export const log = (town) =>
  town.log.length ? town.log.toReversed().map((line) => lineItem(town, line)) : [element("li", { class: "muted" }, t("Nobody has spoken yet."))];
