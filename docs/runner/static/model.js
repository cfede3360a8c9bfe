// The reader's own model. Its settings are in sessionStorage, which ends with the tab.

import { button, element, language, runFolder, t } from "./book.js";

const KEY = `helloagents-lite model ${runFolder.pathname}`;
const THIS_COMPUTER = /^(localhost|127(\.\d+){3}|\[::1\])$/;
let unsaved = null; // where the browser keeps nothing, the settings last as long as the page

export function chosenModel() {
  try {
    return unsaved ?? JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null;
  }
}

function choose(settings) {
  unsaved = null;
  try {
    if (settings) sessionStorage.setItem(KEY, JSON.stringify(settings));
    else sessionStorage.removeItem(KEY);
  } catch {
    unsaved = settings;
  }
}

function parsed(address) {
  try {
    return new URL(address);
  } catch {
    return null;
  }
}

function faultIn(address) {
  const url = parsed(address);
  if (!/^https?:$/.test(url?.protocol) || url.username || url.password || url.search || url.hash) {
    return t("Give the provider's base URL, such as https://api.example.com/v1, with no key in it.");
  }
  if (url.protocol === "http:" && !THIS_COMPUTER.test(url.hostname)) {
    return t("Use https. Plain http would expose your key, so it is only for this computer.");
  }
  return "";
}

function openDialog(onClose) {
  const before = chosenModel() ?? {};
  const field = (value, properties) =>
    element("input", { value: value ?? "", autocomplete: "off", autocapitalize: "off", spellcheck: false, ...properties });
  const url = field(before.url, { required: true, inputMode: "url", placeholder: "https://api.example.com/v1" });
  const model = field(before.model, { required: true, pattern: ".*\\S.*" });
  const key = field(before.key, { type: "password" });
  url.oninput = () => {
    url.setCustomValidity(faultIn(url.value));
    const isAnotherHost = parsed(url.value)?.origin !== parsed(before.url)?.origin;
    if (isAnotherHost && key.value === before.key) key.value = ""; // It was given for the last one.
  };
  const save = () => choose({ url: parsed(url.value).href, model: model.value.trim(), key: key.value.trim() });
  const useMock = () => {
    choose(null);
    dialog.close();
  };
  const form = element(
    "form",
    { method: "dialog", onsubmit: save },
    element("strong", {}, t("Your own model")),
    element("p", {}, t("The lesson's cells will call it, and your provider may charge for that. Exercises are still checked on the mock.")),
    element("label", {}, t("Base URL"), url),
    element("label", {}, t("Model id"), model),
    element("label", {}, t("API key"), key),
    element("p", {}, t("The key goes only to this URL, and is kept only for this tab. The provider must allow calls from a web page.")),
    Object.assign(button(t("Use this model"), null, "main"), { type: "submit" }),
    button(t("Use the mock"), useMock),
    button(t("Cancel"), () => dialog.close()),
  );
  const dialog = element("dialog", { className: "run-model", lang: language, ariaLabel: t("Your own model") }, form);
  dialog.onclose = () => {
    dialog.remove();
    onClose();
  };
  document.querySelector("article").append(dialog);
  dialog.showModal();
}

export function modelButton() {
  const opener = button("", () => openDialog(update));
  function update() {
    const name = chosenModel()?.model ?? t("the mock");
    opener.textContent = t("Model: {name}", { name });
  }
  update();
  addEventListener("pageshow", update); // Another lesson may have changed it before Back.
  return opener;
}
