// The book's search. Material draws the box and the results, and sends each query to a worker.
// This class takes that worker's place, for two reasons: Material's engine needs spaces between
// words, which Chinese lacks, and a page opened from a folder may not start a worker.
window.searchSections = {}; // filled by search/en.js and search/zh.js: see hooks/finishing.py

(() => {
  const [SETUP, READY, QUERY, RESULT] = [0, 1, 2, 3]; // the kinds of Material's messages
  const HAN = /\p{sc=Han}/u;
  const WORDS = /\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}_@^]|\.(?=\d))+/gu;
  const TITLE_WEIGHT = 4; // a word in a section's text counts for less than 1, however often
  const folder = new URL("../search/", document.currentScript.src);
  const loading = {};

  function sectionsIn(language) {
    loading[language] ??= new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = new URL(`${language}.js`, folder);
      script.onload = () => resolve(searchSections[language]);
      script.onerror = () => {
        delete loading[language]; // so that the next query tries again
        resolve([]);
      };
      document.head.append(script);
    });
    return loading[language];
  }

  // Cut a run of Chinese into the longest pieces that the book has: 如何压缩上下文 may give three.
  function pieces(run, sections) {
    const inBook = (piece) => sections.some((s) => s.title.includes(piece) || s.text.includes(piece));
    const found = [];
    for (let start = 0, end = 1; start < run.length; start = end++) {
      while (end < run.length && inBook(run.slice(start, end + 1))) end++;
      found.push(run.slice(start, end));
    }
    const words = found.filter((piece) => piece.length > 1);
    return words.length ? words : [run];
  }

  // Chinese matches anywhere, and other words where a word starts.
  const pattern = (word) => (HAN.test(word) ? word : `(?<![a-z])${word.replace(/[.^]/g, "\\$&")}`);

  const escaped = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  const marked = (text, anyWord) =>
    text
      .split(anyWord)
      .map((part, index) => (index % 2 ? `<mark>${escaped(part)}</mark>` : escaped(part)))
      .join("");

  function excerpt(text, word) {
    const reach = HAN.test(text) ? 40 : 90;
    const at = Math.max(text.search(word), 0);
    const [start, end] = [Math.max(at - reach, 0), at + 2 * reach];
    let shown = text.slice(start, end);
    if (start) shown = shown.replace(/^\w{0,20}/, "…"); // with no half word at either end
    return end < text.length ? shown.replace(/\w{0,20}$/, "…") : shown;
  }

  // Each word's score in each section. As in BM25, a rare word counts for more.
  function scores(word, sections) {
    const regex = new RegExp(pattern(word), "gi");
    const weights = sections.map(({ title, text }) => {
      const count = text.match(regex)?.length ?? 0;
      return (title.match(regex) ? TITLE_WEIGHT : 0) + count / (count + 2);
    });
    const rarity = Math.log(1 + sections.length / (weights.filter(Boolean).length || 1));
    return { word, regex, rarity, inSection: weights.map((weight) => weight * rarity) };
  }

  // The results as Material wants them: a list for each page, with its best section first.
  function search(query, sections) {
    const runs = query.toLowerCase().match(WORDS) ?? [];
    const words = [...new Set(runs.flatMap((run) => (HAN.test(run) ? pieces(run, sections) : run)))];
    const terms = words.map((word) => scores(word, sections)).sort((a, b) => b.rarity - a.rarity);
    const anyWord = new RegExp(`(${words.map(pattern).join("|")})`, "i");
    const pages = new Map();
    sections.forEach(({ location, title, text }, index) => {
      const found = terms.filter((term) => term.inSection[index]);
      const sum = found.reduce((total, term) => total + term.inSection[index], 0);
      const [page, heading] = location.split("#");
      if (!pages.has(page)) pages.set(page, []);
      if (heading && !sum) return; // A page's first section is always needed, for its title.
      pages.get(page).push({
        location,
        title: sum ? marked(title, anyWord) : escaped(title),
        text: sum ? `<p>${marked(excerpt(text, found[0].regex), anyWord)}</p>` : "",
        score: sum && sum * (found.length / terms.length) ** 2 * (heading ? 1 : 1.5),
        terms: Object.fromEntries(sum ? terms.map((t) => [t.word, found.includes(t)]) : []),
      });
    });
    // A page that returns to the subject beats one that names it once.
    const worth = (page) => page.reduce((total, { score }, rank) => total + score / 3 ** rank, 0);
    return [...pages.values()]
      .map((page) => page.sort((a, b) => b.score - a.score))
      .filter(worth)
      .sort((a, b) => worth(b) - worth(a));
  }

  window.BrowserWorker = Worker; // for docs/runner/, which needs a real one
  window.Worker = class extends EventTarget {
    async postMessage({ type, data }) {
      const edition = document.documentElement.lang;
      if (type === SETUP) {
        await this.opened();
        await sectionsIn(edition);
        this.reply({ type: READY });
      } else if (type === QUERY) {
        this.latest = data;
        const sections = await sectionsIn(HAN.test(data) ? "zh" : edition);
        if (this.latest === data) this.reply({ type: RESULT, data: { items: search(data, sections) } });
      }
    }

    opened() {
      const box = document.querySelector("[data-md-component=search-query]");
      // Material waits for a key, but an input method can enter a word with a tap.
      box.addEventListener("input", () => box.dispatchEvent(new KeyboardEvent("keyup")));
      return new Promise((resolve) => {
        if (document.activeElement === box) resolve();
        box.addEventListener("focus", resolve);
      });
    }

    reply(data) {
      this.dispatchEvent(new MessageEvent("message", { data }));
    }
  };
})();
