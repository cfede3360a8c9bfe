// The map on the page: scenery, figures, speech bubbles, and the arrows of a piece of news.
import { element, svg } from "/shared/app.js";
import { Figure } from "./figures.js";
import { drawScenery } from "./scenery.js";
import { TILE, group, shape, stroke } from "./shapes.js";

const VISITOR = { id: "you", colour: "#39445c", hat: "traveller" };
const PLAYER_PACE = 110; // milliseconds a tile
const EDGE = 6; // pixels between a bubble and the edge of the view
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
export const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);

export class World {
  figures = new Map();
  #traced = [];
  #speaker;

  constructor(box, map, { onTile, onPerson }) {
    const { land, night } = drawScenery(map);
    Object.assign(this, { box, night, rows: map.rows, crowd: group("crowd"), arrows: group("arrows") });
    [this.width, this.height] = [map.rows[0].length * TILE, map.rows.length * TILE];
    const tip = svg("marker", { id: "tip", viewBox: "0 0 10 10", refX: 6, refY: 5, markerWidth: 4, markerHeight: 4, orient: "auto" },
      shape("M0 0L10 5L0 10z", "#d6336c"));
    box.append(svg("svg", { viewBox: `0 0 ${this.width} ${this.height}`, "aria-hidden": "true" }, tip, land, night, this.arrows, this.crowd));
    for (const change of ["scroll", "resize"]) addEventListener(change, () => this.#placeBubble(), { capture: true });
    box.addEventListener("click", (event) => {
      const id = event.target.closest(".figure")?.dataset.id;
      const { left, top, width } = box.getBoundingClientRect(), size = width / map.rows[0].length;
      if (id && id !== "you") onPerson(id);
      else onTile([Math.floor((event.clientX - left) / size), Math.floor((event.clientY - top) / size)]);
    });
  }

  get player() {
    return this.figures.get("you");
  }

  populate(town) {
    const people = [...town.residents, { ...VISITOR, tile: town.visitor }];
    this.trace([]);
    this.figures = new Map(people.map((person) => [person.id, new Figure(person, (figure) => this.#moved(figure))]));
    this.crowd.replaceChildren(...[...this.figures.values()].map((figure) => figure.node));
    this.hush();
    this.lookAt(this.player);
  }

  /** Give a CSS class to these people, and take it from the rest. */
  mark(name, ids) {
    for (const [id, figure] of this.figures) figure.node.classList.toggle(name, ids.includes(id));
  }

  light(minute) {
    const hour = (minute % 1440) / 60, darkness = clamp((hour - 17.5) / 3, 0, 1);
    this.night.style.opacity = darkness;
    this.box.classList.toggle("dusk", darkness > 0.25);
  }

  say(id, words) {
    const figure = this.figures.get(id), bubble = element("div", { class: "bubble" }, words);
    bubble.style.borderColor = figure.colour;
    this.hush();
    this.box.append(bubble);
    this.#speaker = figure;
    this.mark("speaking", [id]);
    this.lookAt(figure);
  }

  /** Above the speaker, or else below, and always within the part of the map that is on the screen. */
  #placeBubble() {
    const bubble = this.box.querySelector(".bubble");
    if (!bubble) return;
    const map = this.box.getBoundingClientRect(), stage = this.box.parentElement.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = bubble, scale = map.width / this.width;
    const [x, y] = [map.left + this.#speaker.x * scale, map.top + this.#speaker.y * scale];
    const above = y - 52 * scale - height, ceiling = Math.max(stage.top, 0) + EDGE;
    const left = clamp(x - width / 2, stage.left + EDGE, stage.right - width - EDGE);
    const top = clamp(above < ceiling ? y + 24 * scale : above, ceiling, Math.min(stage.bottom, innerHeight) - height - EDGE);
    bubble.style.translate = `${left - map.left}px ${top - map.top}px`;
  }

  hush() {
    this.box.querySelector(".bubble")?.remove();
    this.mark("speaking", []);
  }

  /** Draw an arrow for each line, from its speaker to its listener. */
  trace(lines = this.#traced) {
    this.#traced = lines;
    this.arrows.replaceChildren(...lines.map(({ speaker, listener }) => {
      const from = this.figures.get(speaker), to = this.figures.get(listener);
      const side = from.x < to.x ? 20 : -20, top = Math.min(from.y, to.y) - 75;
      return stroke(`M${from.x} ${from.y - 20}Q${(from.x + to.x) / 2} ${top} ${to.x - side} ${to.y - 28}`, "#d6336c", 3, { "marker-end": "url(#tip)" });
    }));
  }

  isOpen([x, y]) {
    return ["=", "."].includes(this.rows[y]?.[x]);
  }

  /** Walk the player to the nearest tile that `isGoal` accepts, if there is a way. */
  walkTo(isGoal) {
    const ways = [[this.player.drawnAt.map(Math.round)]], seen = new Set();
    for (const way of ways) { // breadth first: the list grows as we go
      const [x, y] = way.at(-1);
      if (isGoal([x, y])) return this.player.walk(way.length > 1 ? way.slice(1) : way, PLAYER_PACE);
      for (const next of [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]]) {
        if (this.isOpen(next) && !seen.has(`${next}`)) ways.push([...way, next]);
        seen.add(`${next}`);
      }
    }
  }

  stepBy([dx, dy]) {
    const [x, y] = this.player.drawnAt.map(Math.round);
    if (this.isOpen([x + dx, y + dy])) this.player.walk([[x + dx, y + dy]], PLAYER_PACE);
  }

  /** On a phone the map is wider than the screen. */
  lookAt(figure) {
    const stage = this.box.parentElement;
    stage.scrollLeft = (figure.x / this.width) * this.box.clientWidth - stage.clientWidth / 2;
    this.#placeBubble();
  }

  #moved(figure) {
    this.trace();
    if (figure === this.player) this.lookAt(figure);
  }
}
