// The language switch keeps the reader's place. It travels in the address, as #at=…, so that it
// also reaches a new tab, and a page that is opened from a folder.
(() => {
  // From fine to coarse. The first kind of which both pages have equally many is used.
  const LANDMARKS = [
    "article > :is(h1, h2, h3, p, ul, ol, blockquote, details, .cell, .highlight, .doc)",
    "article > :is(h1, h2, h3)",
    "article",
  ];
  const MARK = "#at=";

  // How far each landmark, and last the text's end, lies below the line where reading starts.
  function edges(selector) {
    const line = document.querySelector(".md-header").offsetHeight + 24;
    const tops = [...document.querySelectorAll(selector)].map((tag) => tag.getBoundingClientRect().top);
    const end = document.querySelector("article").getBoundingClientRect().bottom;
    return [...tops, end].map((edge) => edge - line);
  }

  // "12.250of40" is a quarter of the way from landmark 12 to the next, on a page with 40 edges.
  function place(selector) {
    const all = edges(selector);
    const index = Math.max(0, all.slice(0, -1).findLastIndex((edge) => edge <= 0));
    const part = -all[index] / (all[index + 1] - all[index]);
    return `${(index + Math.min(Math.max(part, 0), 0.999)).toFixed(3)}of${all.length}`;
  }

  function goTo(places) {
    for (const [kind, selector] of LANDMARKS.entries()) {
      const [position, count] = (places[kind] ?? "").split("of").map(Number);
      const all = edges(selector);
      const index = Math.floor(position);
      if (count === all.length && index < count - 1) {
        return scrollBy(0, all[index] + (position - index) * (all[index + 1] - all[index]));
      }
    }
  }

  for (const link of document.querySelectorAll(".language-switch, .translation a")) {
    for (const event of ["click", "auxclick", "contextmenu"]) {
      link.addEventListener(event, () => {
        const hasBegun = edges("article > h1")[0] < 0;
        link.hash = hasBegun ? MARK + LANDMARKS.map(place).join() : "";
      });
    }
  }

  if (location.hash.startsWith(MARK)) {
    const places = location.hash.slice(MARK.length).split(",");
    history.replaceState(null, "", location.pathname + location.search);
    goTo(places);
    // Figures move the text as they arrive. A reader who has gone on meanwhile is left alone.
    const untouched = new AbortController();
    addEventListener("load", () => goTo(places), { signal: untouched.signal });
    for (const event of ["wheel", "pointerdown", "keydown"]) {
      addEventListener(event, () => untouched.abort(), { once: true, passive: true });
    }
  }
})();
