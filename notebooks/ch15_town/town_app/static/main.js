// The page's state, its clock, and its controls. The page asks for each step of the town, so
// when it is paused, hidden or closed, no model is called.
import { api, events, language, showError, startPage, t } from "/shared/app.js";
import * as panel from "./panel.js";
import { World, distance } from "./world.js";

const STEP = 1100, LINE = 3000; // milliseconds at 1×: ten minutes of the town, and one bubble
const IDLE = 3 * 60 * 1000; // without a key or a tap, before the town pauses itself
const REACH = 2.3; // tiles
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], a: [-1, 0], d: [1, 0], w: [0, -1], s: [0, 1] };
const $ = (id) => document.getElementById(id);
const report = (error) => error.name === "AbortError" || showError(error);
const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const welcome = () => t("Tell someone a piece of news, then start the day and watch where it goes.");

let key, town, selected, talkingTo, traced, idleTimer, notice = welcome;
let playing = false, looping = false, waitingFor = null, queue = Promise.resolve(), requests = new AbortController();
const drawn = new Map();

const { replay } = await startPage({}, changeLanguage);
const world = new World($("world"), await api("/api/map"), {
  onPerson: approach,
  onTile(goal) {
    leave();
    world.walkTo((tile) => distance(tile, goal) === 0);
  },
});
const player = () => ({ at: world.player.tile, language: language() });
const isHeld = () => replay && (!town.cue || town.cue.minute === town.now); // The recording waits for the player, or has ended.
const isUntouched = () => Object.keys(town.calls).length === 0 && town.now === 7 * 60;

/** Requests that change the town go one at a time. Nothing else waits for them. */
function inTurn(request) {
  const result = queue.then(request);
  queue = result.catch(() => {});
  return result;
}

/** Redraw a box only if what it shows has changed, so that focus and open details stay. */
function fill(id, shown, make) {
  const signature = JSON.stringify([key, language(), shown]);
  if (drawn.get(id) !== signature) $(id).replaceChildren(...make());
  drawn.set(id, signature);
}

function render() {
  const used = Object.values(town.calls).reduce((sum, count) => sum + count, 0);
  const me = town.residents.find((person) => person.id === selected);
  const story = town.news.find((told) => told.id === traced);
  const talk = town.log.filter((line) => [`you ${talkingTo}`, `${talkingTo} you`].includes(`${line.speaker} ${line.listener}`));
  $("play").textContent = playing ? t("Pause") : town.now === 7 * 60 ? t("Start the day") : t("Play");
  $("play").disabled = isHeld();
  $("cue").hidden = !replay || playing;
  $("cue").textContent = cueText();
  $("clock").textContent = panel.clock(town.now);
  $("calls").textContent = t("Model calls today: {used} of {cap}", { used, cap: town.cap });
  Object.assign($("meter"), { max: town.cap, value: used });
  $("status").textContent = status();
  fill("faces", null, () => panel.faces(town, select));
  fill("profile", [me.id, me.plan, me.stop, me.affinity], () => panel.profile(town, selected, approach));
  fill("news", [town.news, traced], () => panel.news(town, traced, trace));
  fill("log", town.log, () => panel.log(town));
  fill("dialogue", talk, () => talk.slice(-2).map((line) => panel.lineItem(town, line)));
  for (const face of $("faces").children) face.ariaPressed = face.dataset.id === selected;
  for (const [id, figure] of world.figures) figure.label.textContent = panel.nameOf(town, id);
  for (const sign of $("world").querySelectorAll("[data-sign]")) sign.textContent = panel.placeName(sign.dataset.sign);
  world.light(town.now);
  world.mark("selected", [selected]);
  world.mark("thinking", [waitingFor]);
  world.mark("knows", story?.known_by ?? []);
  world.trace($("news").hidden ? [] : (story?.lines ?? []));
}

function cueText() {
  if (!town.cue) return t("Replay from the start");
  if (!isHeld()) return t("Play the recording on");
  return t("Say to {name}: “{words}”", { name: panel.nameOf(town, town.cue.to), words: town.cue.words[town.language] });
}

async function followCue() {
  if (!town.cue) return open({ language: language() });
  if (!isHeld()) return play(true);
  const { to, words } = town.cue;
  await approach(to);
  $("words").value = words[town.language];
  if (talkingTo === to && !$("say").disabled) $("talk").requestSubmit();
}

function status() {
  if (waitingFor) return t("{name} is thinking…", { name: panel.nameOf(town, waitingFor) });
  if (replay && !town.cue) return t("The recording ends here. Connect a model to go on.");
  if (notice) return notice();
  if (talkingTo) return t("The clock waits while you talk to {name}.", { name: panel.nameOf(town, talkingTo) });
  if (town.quiet) return t("The residents have used today's calls. They follow their plans in silence until morning.");
  return town.unreadable ? t("Replies today that could not be read: {count}.", { count: town.unreadable }) : "";
}

async function showMemories() {
  const [asked, who] = [key, selected];
  const entries = await api(`/api/towns/${key}/memories/${who}`).catch(showError);
  if (!entries || asked !== key || who !== selected) return;
  const shown = entries.map((entry) => [entry.minute, entry.text]);
  fill("memories", [who, shown], () => entries.map((entry) => panel.memoryItem(town, entry)));
}

function show(latest) {
  town = latest;
  render();
  showMemories();
}

async function open(opening) {
  const opened = await api("/api/towns", opening);
  requests.abort(); // The last town may still be waiting for a slow model.
  [key, playing, waitingFor, requests] = [opened.key, false, null, new AbortController()];
  sessionStorage.setItem("town", key);
  selected = opened.town.residents[0].id;
  traced = opened.town.news.at(-1)?.id;
  [talkingTo, $("talk").hidden] = [null, true];
  world.populate(opened.town);
  show(opened.town);
}

/** Ask for ten more minutes, then act them out. */
async function step() {
  const [asked, { signal }] = [key, requests];
  const done = await inTurn(async () => {
    for await (const event of events(`/api/towns/${asked}/step`, player(), { signal })) {
      if (event.type === "done") return event;
      waitingFor = event.who;
      render();
    }
  }).finally(() => (waitingFor = null));
  if (!done || asked !== key) return;
  show(done.town);
  const speed = () => Number($("speed").value);
  for (const line of done.said) {
    if (asked !== key || talkingTo) break;
    world.say(line.speaker, line.words);
    await sleep(LINE / speed());
    if (playing && !talkingTo) world.hush();
  }
  if (asked !== key) return;
  const pace = STEP / speed() / 5;
  for (const { id, walk } of done.town.residents) world.figures.get(id).walk(walk, pace);
  if (talkingTo) approach(talkingTo); // They may have walked on.
  await sleep(5 * pace);
}

async function loop() {
  if (looping) return;
  looping = true;
  try {
    while (playing && !talkingTo && !isHeld()) await step();
    if (playing && isHeld()) play(false);
  } catch (error) {
    report(error);
    play(false, notice);
  }
  looping = false;
}

function play(on, why = null) {
  [playing, notice] = [on, why];
  if (on) {
    showError(null);
    leave();
  }
  render();
}

function stillHere() {
  clearTimeout(idleTimer);
  idleTimer = setTimeout(goneAway, IDLE);
}

function goneAway() {
  if (playing) play(false, () => t("Paused, since you seem to be away. A paused town makes no model calls."));
}

function select(id) {
  selected = id;
  world.lookAt(world.figures.get(id));
  show(town);
}

async function approach(id) {
  [talkingTo, selected, notice] = [id, id, null];
  show(town);
  const [x, y] = world.figures.get(id).tile;
  const isFree = (tile) => world.isOpen(tile) && town.residents.every((person) => distance(tile, person.tile) > 0);
  const beside = [[x - 1, y], [x + 1, y]].filter(isFree);
  await world.walkTo((tile) => (beside.length ? beside : [[x, y]]).some((goal) => distance(tile, goal) === 0));
  if (talkingTo !== id) return;
  $("talk").hidden = false;
  $("words").focus({ preventScroll: true });
  for (const part of ["stage", "talk"]) $(part).scrollIntoView({ block: "nearest" }); // The answer will show on the map.
}

function leave() {
  if ($("talk").contains(document.activeElement)) $("stage").focus({ preventScroll: true });
  [talkingTo, $("talk").hidden] = [null, true];
  world.hush();
  render();
  loop();
}

async function say(event) {
  event.preventDefault();
  const [asked, { signal }, to, words] = [key, requests, talkingTo, $("words").value];
  [$("say").disabled, $("words").readOnly, notice] = [true, true, null];
  showError(null);
  try {
    const answer = await inTurn(() => {
      waitingFor = to;
      render();
      return api(`/api/towns/${asked}/talk`, { ...player(), to, words }, { signal });
    });
    if (asked !== key) return;
    $("words").value = ""; // only now, so that an error loses nothing
    const latest = answer.town.log.at(-2);
    traced = answer.town.news.find((story) => story.lines.some((line) => line.words === latest.words))?.id ?? traced;
    world.say(to, answer.reply);
    show(answer.town);
  } catch (error) {
    report(error);
  } finally {
    [$("say").disabled, $("words").readOnly, waitingFor] = [false, false, null];
    render();
  }
}

function talkToNearest() {
  const away = (person) => distance(world.figures.get(person.id).tile, world.player.tile);
  const [nearest] = town.residents.toSorted((one, other) => away(one) - away(other));
  if (away(nearest) <= REACH) return approach(nearest.id);
  notice = () => t("Nobody is near. Walk up to someone first.");
  render();
}

function pressed(event) {
  if (event.key === "Escape") return leave();
  const isOnMap = [document.body, $("stage")].includes(event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
  if (MOVES[event.key]) {
    notice = null;
    leave();
    $("stage").focus({ preventScroll: true });
    world.stepBy(MOVES[event.key]);
  } else if (isOnMap && event.key === "Enter") talkToNearest();
  else if (isOnMap && event.key === " ") play(!playing);
  else return;
  event.preventDefault();
}

function trace(id) {
  traced = id === traced ? null : id;
  render();
}

function showTab(name) {
  for (const tab of $("tabs").children) {
    tab.ariaPressed = tab.dataset.tab === name;
    $(tab.dataset.tab).hidden = tab.dataset.tab !== name;
  }
  render();
}

function changeLanguage() {
  // What people already remember stays as it was said. An untouched town is made again, as is a replay.
  if (replay || (isUntouched() && !looping && !talkingTo)) open({ seed: town.seed, language: language() }).catch(showError);
  else show(town);
}

async function save() {
  const { file } = await api(`/api/towns/${key}/save`, player());
  notice = () => t("Saved as {file}", { file });
  render();
}

async function chooseTown() {
  play(false);
  const saves = await api("/api/saves/contents");
  const load = (file) => replaceTown({ file }, () => t("Loaded {file}", { file }));
  $("saves").replaceChildren(...(saves.length ? saves.map((saved) => panel.savedTown(saved, load)) : [t("None yet.")]));
  $("towns").showModal();
}

function replaceTown(opening, message) {
  $("towns").close();
  showError(null);
  open(opening).then(() => play(false, message), showError);
}

// A reload, or a duplicated tab, goes on with its own copy of the town.
const [earlier, fresh] = [sessionStorage.getItem("town"), () => open({ language: language() })];
await (earlier ? open({ copy_of: earlier }).catch(fresh) : fresh()).catch(showError);
showTab("people");
for (const tab of $("tabs").children) tab.onclick = () => showTab(tab.dataset.tab);
$("play").onclick = () => play(!playing);
$("cue").onclick = () => followCue().catch(showError);
$("save").hidden = $("open").hidden = replay;
$("save").onclick = () => save().catch(showError);
$("open").onclick = () => chooseTown().catch(showError);
$("close").onclick = () => $("towns").close();
$("leave").onclick = leave;
$("talk").onsubmit = say;
$("new").onsubmit = (event) => {
  event.preventDefault();
  replaceTown({ seed: $("seed").valueAsNumber, language: language() }, welcome);
};
addEventListener("keydown", pressed);
for (const sign of ["keydown", "pointerdown", "click"]) addEventListener(sign, stillHere);
document.addEventListener("visibilitychange", () => document.hidden && goneAway());
