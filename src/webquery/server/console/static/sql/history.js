// The queries that were run in this browser, the latest first.
// An entry has `query` and `params`, and may have the time `at`, its `outcome` and `leftOut`.

import { byId, element, setChildren } from "../ui/dom.js";
import { toldApart } from "./summaries.js";

const KEY = "webquery-history-1";
const MAX_ENTRIES = 50;
const MAX_QUERY_LENGTH = 50_000;

const timeOf = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
}).format;
const callOf = ({ query, params }) => JSON.stringify([query, params]);
const valuesOf = ({ params }) => Object.values(params).join(" · ");

function storedEntries() {
  try {
    const entries = JSON.parse(localStorage.getItem(KEY));
    return entries.filter(({ query, params }) => typeof query === "string" && params);
  } catch {
    return []; // There is none yet, or storage is turned off.
  }
}

/** The list of past queries, kept in localStorage. */
export class QueryHistory {
  #open;
  #titleOf;
  #cleared = [];

  constructor({ open, titleOf }) {
    this.#open = open;
    this.#titleOf = titleOf;
    byId("forget").addEventListener("click", () => {
      this.#cleared = [...storedEntries(), ...this.#cleared];
      this.#store([]);
      byId("unforget").focus();
    });
    byId("unforget").addEventListener("click", ({ detail }) => {
      if (detail > 1) return; // It takes the place of Clear in the middle of a double click.
      this.#store([...storedEntries(), ...this.#cleared.splice(0)]);
      byId("forget").focus();
    });
    addEventListener("storage", () => this.#show(storedEntries()));
    this.#show(storedEntries());
  }

  /** Give a function that adds the outcome to the entry, unless that is gone by then. */
  add(call) {
    const entry = { ...call, at: Date.now() };
    if (call.query.length <= MAX_QUERY_LENGTH) this.#store([entry, ...storedEntries()]);
    return (outcome) =>
      this.#store(storedEntries().map((old) => (old.at === entry.at ? { ...old, outcome } : old)));
  }

  #store(given) {
    const calls = given.map(callOf);
    const entries = given.filter((_, at) => calls.indexOf(calls[at]) === at).slice(0, MAX_ENTRIES);
    this.#show(entries);
    try {
      localStorage.setItem(KEY, JSON.stringify(entries));
    } catch {
      // Storage is full or turned off, which must not keep a query from running.
    }
  }

  #show(entries) {
    byId("forget").hidden = !entries.length;
    byId("unforget").hidden = !this.#cleared.length;
    const queries = toldApart(entries.map(({ query }) => query));
    const values = toldApart(entries.map((entry) => valuesOf(entry).replace(/https?:\/\//g, "")));
    setChildren(
      byId("history"),
      entries.map((entry, at) => element("li", {}, this.#button(entry, queries[at], values[at]))),
    );
  }

  #button(entry, query, values) {
    const { at, outcome, leftOut } = entry;
    const title = this.#titleOf(entry.query);
    return element(
      "button",
      { title: `${entry.query}\n\n${valuesOf(entry)}`.trim(), onclick: () => this.#open(entry) },
      title ? element("b", {}, title) : element("code", {}, query),
      element("span", {}, [values, leftOut && `without ${leftOut}`].filter(Boolean).join(" · ")),
      element("small", {}, [at && timeOf(at), outcome].filter(Boolean).join(" · ")),
    );
  }
}
