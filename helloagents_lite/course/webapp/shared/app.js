// What the apps' pages share: building elements, calling the server, errors, and two languages.

const words = { en: {}, zh: {} };
let current = (localStorage.getItem("language") ?? navigator.language).startsWith("zh") ? "zh" : "en";

export const language = () => current;

/**
 * t("Day {day}", {day: 2}) is that text in the page's language, with each {name} filled in.
 * `translate` finds the text for zh.po only if it is a plain string, in a call outside any other t().
 */
export function t(english, values = {}) {
  const wording = words[current][english] ?? words.en[english] ?? english;
  return wording.replace(/\{(\w+)\}/g, (blank, name) => values[name] ?? blank);
}

// `append` makes a text node of a string, so a user's or a model's markup is never run.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** element("button", {class: "primary", onclick: save}, "Save") */
export const element = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// These are not in zh.po, since the server that sends zh.po may be the very thing that failed.
const FAILURES = {
  unreachable: { en: "The app's server does not answer. Is it still running?", zh: "连不上应用的服务器，请确认它仍在运行。" },
  unreadable: { en: "The server's reply could not be read. Try again.", zh: "无法读取服务器的回复，请重试。" },
  bug: { en: "The page failed. Reload it. The browser's console shows why.", zh: "页面出错了，请刷新。原因见浏览器的控制台。" },
};

function rethrow(error) {
  if (error.name === "AbortError") throw error;
  throw new Error(FAILURES[error instanceof SyntaxError ? "unreadable" : "unreachable"][current]);
}

function parsed(line) {
  try {
    return JSON.parse(line);
  } catch (error) {
    return rethrow(error);
  }
}

async function request(path, body, options) {
  const post = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const type = body === undefined ? {} : { "Content-Type": "application/json" };
  const headers = { "Accept-Language": current, ...type, ...options?.headers };
  const response = await fetch(path, { ...post, ...options, headers }).catch(rethrow);
  if (response.ok) return response;
  const reason = (await response.json().catch(() => null))?.error ?? FAILURES.unreadable[current];
  throw Object.assign(new Error(reason), { status: response.status });
}

/** GET, or POST if there is a body. `options` go to `fetch`. Throws the server's reason, in the page's language. */
export const api = async (path, body, options) => (await request(path, body, options)).json().catch(rethrow);

/** for await (const event of events("/api/plan", {city})) { ... } */
export async function* events(path, body, options) {
  const response = await request(path, body, options);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    while (true) {
      const { value, done } = await reader.read().catch(rethrow);
      if (done && unfinished) throw new Error(FAILURES.unreadable[current]);
      if (done) return;
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) {
        const event = parsed(line);
        if (event.type === "error") throw new Error(event.message);
        yield event;
      }
    }
  } finally {
    reader.cancel().catch(() => {}); // Tells the server to stop, if we leave early.
  }
}

/** Show an error in <div id="error">. With null, hide it. */
export function showError(error) {
  const box = document.getElementById("error");
  const isBug = [TypeError, ReferenceError, RangeError, SyntaxError].some((kind) => error instanceof kind);
  if (isBug) console.error(error);
  box.textContent = isBug ? FAILURES.bug[current] : (error?.message ?? error ?? "");
  box.hidden = !error;
  if (error) box.scrollIntoView({ block: "nearest" });
}

function modelNotice(about) {
  if (about.replay) return t("Replay: a recording of a real model, {model}", about);
  return about.scripted ? t("Scripted mock: no real model is connected") : t("Model: {model}", about);
}

/**
 * Put the page into its language, and add the model's name and the language switch to the bar.
 * The Chinese comes from zh.po. `wordings` adds any that is kept elsewhere, as {zh: {english: chinese}}.
 */
export async function startPage(wordings, onLanguageChange = () => {}) {
  words.zh = (await api("/api/chinese").catch(showError)) ?? {}; // A damaged zh.po leaves the English.
  for (const code in words) Object.assign(words[code], wordings[code]);
  const about = await api("/api/about").catch((error) => {
    showError(error);
    throw error;
  });
  const notice = element("span", { id: "model", class: about.scripted || about.replay ? "model scripted" : "model" });
  const toggle = element("button", { id: "language", type: "button" });
  document.querySelector("header.bar").append(notice, toggle);

  // Keep the HTML's own English, to switch back to.
  for (const node of document.querySelectorAll("[data-text]")) node.dataset.text ||= node.textContent.trim().replace(/\s+/g, " ");
  for (const node of document.querySelectorAll("[placeholder]")) node.dataset.placeholder ||= node.placeholder;
  for (const node of document.querySelectorAll("[aria-label]")) node.dataset.label ||= node.ariaLabel;

  function translate() {
    document.documentElement.lang = current === "zh" ? "zh-CN" : "en";
    notice.textContent = modelNotice(about);
    toggle.textContent = current === "zh" ? "English" : "中文";
    for (const node of document.querySelectorAll("[data-text]")) node.textContent = t(node.dataset.text);
    for (const node of document.querySelectorAll("[data-placeholder]")) node.placeholder = t(node.dataset.placeholder);
    for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = t(node.dataset.label);
  }

  toggle.addEventListener("click", () => {
    current = current === "zh" ? "en" : "zh";
    localStorage.setItem("language", current);
    showError(null); // It is in the other language.
    translate();
    onLanguageChange(current);
  });
  translate();
  return about;
}
