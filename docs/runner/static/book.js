// What hook.py tells a page, and the two helpers that the page's other scripts share.

export const facts = JSON.parse(document.getElementById("run-facts").textContent);
export const language = document.documentElement.lang;
export const runFolder = new URL(".", document.currentScript.src);
export const inFolder = location.protocol === "file:";

/** The text in the page's language. `translate docs/runner` collects each one into zh.po. */
export const t = (english, values = {}) =>
  (facts.words?.[english] ?? english).replace(/\{(\w+)\}/g, (blank, name) => values[name] ?? blank);

/** A string among the children is always text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (text, onclick, kind = "plain") =>
  element("button", { type: "button", className: `run-button run-button--${kind}`, onclick }, text);
