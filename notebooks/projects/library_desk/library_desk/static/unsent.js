// What the user has typed and the server has not saved. It outlives a reload, but not a sign-out.

export const typed = (key) => sessionStorage.getItem(`typed ${key}`) ?? "";
export const keep = (key, text) => sessionStorage.setItem(`typed ${key}`, text);
export const boxOf = (conversation) => `question ${conversation ?? "new"}`;

/** Note a question that is being answered. The key that this returns settles it. */
export function hold(conversation, question) {
  const key = `asking ${Math.random()}`;
  sessionStorage.setItem(key, JSON.stringify({ conversation, question }));
  return key;
}

export const release = (key) => sessionStorage.removeItem(key);
export const held = () => Object.keys(sessionStorage).filter((key) => key.startsWith("asking "));

/** The question got no answer, so put it back in its conversation's box. */
export function giveBack(key) {
  const { conversation, question } = JSON.parse(sessionStorage.getItem(key));
  keep(boxOf(conversation), `${question}\n${typed(boxOf(conversation))}`.trim());
  release(key);
}
