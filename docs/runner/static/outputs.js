// Draws what a cell shows. Text stays text, and of HTML only what the course's cards use is kept.

import DOMPurify from "dompurify";

// Nothing here can run a script, load an address or send a form.
const CARDS = {
  ALLOWED_TAGS: `b blockquote br code details div em h3 h4 hr i li ol p pre span strong sub summary
    sup table tbody td th thead tr ul`.split(/\s+/),
  ALLOWED_ATTR: ["class", "style", "colspan", "rowspan", "open"],
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
};
const PLAIN_STYLE = /^[\w\s:;,.#%-]*$/; // so no url(), however it is spelt

DOMPurify.addHook("uponSanitizeAttribute", (_, attribute) => {
  const withoutColours = attribute.attrValue.replace(/rgba?\([\d\s,.]*\)/g, "");
  if (attribute.attrName === "style" && !PLAIN_STYLE.test(withoutColours)) attribute.keepAttr = false;
});

function addText(area, stream, text) {
  const className = stream === "stderr" ? "cell__stderr" : "cell__stdout";
  if (area.lastElementChild?.className !== className) {
    area.append(Object.assign(document.createElement("pre"), { className }));
  }
  area.lastElementChild.append(text);
}

export function show(area, output) {
  if (output.type === "error") {
    return addText(area, "stderr", output.traceback || `${output.name}: ${output.message}`);
  }
  const card = output.html && DOMPurify.sanitize(output.html, CARDS);
  if (!card?.textContent.trim()) return addText(area, output.stream, output.text);
  area.appendChild(document.createElement("div")).append(card);
}
