// What `get` says of its choice, with buttons where the command line has flags.

import { element } from "../ui/dom.js";

function listButton(words, number, chooseList) {
  return element("button", { onclick: () => chooseList({ number }) }, words);
}

/** `number` is that of the list shown, if the user chose it. */
export function noteItems({ doubts, notes, lists }, number, chooseList) {
  const item = (text, ...offers) => {
    const buttons = offers.filter(Boolean);
    const sentence = element("span", {}, `${text[0].toUpperCase()}${text.slice(1)}.`);
    return element("li", { class: buttons.length > 0 && "doubt" }, sentence, buttons);
  };
  const accept = () => listButton("It is the right list", 1, chooseList);
  const other = () =>
    !number && lists.length > 1 && listButton("Read the other list", 2, chooseList);
  return [
    ...doubts.map(({ detail }) => item(detail, accept(), other())),
    ...notes.map(({ text, isDoubt }) => item(text, isDoubt && other())),
  ];
}

/** Give a problem's remedy for this tab, and the buttons that carry it out. */
export function remedyOf({ remedy, code, setting }, chooseList) {
  const text = setting === "browser" && remedy ? `${remedy} (a flag of webquery serve)` : remedy;
  const hasLists = code === "unlikely-lists";
  const buttons = hasLists ? [listButton("Read the likeliest list anyway", 1, chooseList)] : [];
  return { text, buttons };
}
