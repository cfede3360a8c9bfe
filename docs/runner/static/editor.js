// CodeMirror, set up for Python and in the book's colours.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const COLOURS = {
  keyword: tags.keyword,
  string: tags.string,
  number: tags.number,
  comment: tags.comment,
  constant: [tags.bool, tags.null],
  function: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)],
};
const highlighting = HighlightStyle.define(
  Object.entries(COLOURS).map(([name, tag]) => ({ tag, color: `var(--md-code-hl-${name}-color)` })),
);

export function newEditor({ source, label, onEdit, onRun }) {
  const run = () => {
    onRun();
    return true;
  };
  const runKeys = ["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run }));
  const view = new EditorView({
    doc: source,
    extensions: [
      keymap.of([...runKeys, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      history(),
      lineNumbers(), // A verdict names the line that failed.
      EditorView.lineWrapping, // On a phone, typing would push the start of each line out of sight.
      bracketMatching(),
      pythonLanguage,
      indentUnit.of("    "),
      syntaxHighlighting(highlighting),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
    ],
  });
  return {
    dom: view.dom,
    focus: () => view.focus(),
    setSource(insert) {
      const { doc } = view.state;
      if (insert !== doc.toString()) view.dispatch({ changes: { from: 0, to: doc.length, insert } });
    },
  };
}
