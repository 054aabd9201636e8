// The pane of a selector's matches: their list, what else can be taken from them, and downloads.

import { readMatchTable } from "../api/client.js";
import { downloadButtons } from "../result/downloads.js";
import { gapList } from "../result/report.js";
import { byId, element, setChildren } from "../ui/dom.js";
import { counted, formatNumber, linked } from "../ui/format.js";
import { VirtualList } from "../ui/virtual-list.js";
import { attributeNodes } from "./tree.js";

const MATCH_HEIGHT = 30;
const LANGUAGES = { uql: "CSS", xpath: "XPath", xquery: "XQuery" };

function matchLine({ text, attributes }, index) {
  const pairs = attributes.map(([name, value]) => `${name}="${value}"`);
  return element(
    "div",
    { role: "option", title: [text, ...pairs].filter(Boolean).join("\n") },
    element("span", { class: "ordinal" }, formatNumber(index + 1)),
    element(
      "span",
      { class: "text" },
      linked(text, { tabindex: -1 }) || element("i", { class: "null" }, "no text"),
    ),
    pairs.length > 0 && element("span", { class: "markup" }, attributeNodes(attributes)),
  );
}

/** The matches pane. */
export class MatchesPane {
  #request;
  #use;
  #reveal;

  /** `use` is given another selector to run, and `reveal` the line of a match in the tree. */
  constructor({ use, reveal }) {
    this.#use = use;
    this.#reveal = reveal;
    // The list has only the first matches and the start of each text, so a download asks anew.
    const table = async () => ({ name: "matches", ...(await readMatchTable(this.#request)) });
    setChildren(byId("match-downloads"), downloadButtons(table));
  }

  show(request, { matches = [], count, language, offers = {}, gaps }) {
    this.#request = request;
    const listed =
      matches.length < count ? `, the first ${formatNumber(matches.length)} listed` : "";
    byId("matches-about").textContent = language
      ? `${counted(count, "match", "matches")}${listed} · ${LANGUAGES[language]}`
      : "Write a selector, or pick an element";
    byId("match-downloads").hidden = !count;
    setChildren(byId("selector-gaps"), gaps.length > 0 && gapList(gaps));
    this.#showOffers(Object.entries(offers));
    const list = new VirtualList(
      { role: "listbox", class: "matches", "aria-label": "Matches" },
      {
        height: MATCH_HEIGHT,
        draw: (index) => matchLine(matches[index], index),
        open: (index) => matches[index].line !== null && this.#reveal(matches[index].line),
      },
    );
    setChildren(byId("matches"), list.node);
    list.count = matches.length;
  }

  #showOffers(offers) {
    const box = byId("match-offers");
    const hadFocus = box.contains(document.activeElement);
    const button = ([name, selector]) => {
      const isTaken = selector === this.#request.query.trim();
      const attributes = { "aria-pressed": String(isTaken), onclick: () => this.#use(selector) };
      return element("button", attributes, name);
    };
    box.hidden = offers.length < 2;
    setChildren(box, "Take", offers.map(button));
    if (hadFocus) box.querySelector("[aria-pressed=true]")?.focus();
  }
}
