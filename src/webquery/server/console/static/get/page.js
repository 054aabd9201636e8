// The listing's first page beside its rows: a copy in a frame, with the records marked.

import { FrameView } from "../framing/view.js";
import { byId, element, setChildren } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { ask } from "./calls.js";

const FRAME = new URL("console/listing/frame", location.origin + location.pathname).href;
const LISTS_OFFERED = 12;
const KEYS = "Arrows move, → goes in, Enter adds a column, Esc leaves the page.";

/** The pane with the page and the choice of its lists. */
export class PagePane {
  #frame;
  #page = null;
  #loading = new AbortController();
  #copy;
  #isReady = false;
  #lists = [];
  #marks = null;
  #markedKey;
  #chosen = null;

  /** `onClick(number)` gets the element that was clicked, and `onList(number)` a list's, from 1. */
  constructor({ onClick, onList }) {
    this.#frame = new FrameView(byId("get-page"), {
      empty: () => this.#fill(),
      ready: () => this.#begin(),
      picked: async () => onClick((await this.#frame.snapshot()).number),
      pointed: ({ text }) => this.say(KEYS, element("span", { class: "unseen" }, String(text))),
      left: () => byId("get-keys").focus(),
    });
    byId("get-keys").addEventListener("click", () => this.#frame.focus());
    byId("get-list").addEventListener("change", ({ target }) => onList(Number(target.value)));
  }

  /** `number` is the list that is read, as far as that is known before its records are marked. */
  show({ page, format, excerpt, lists }, number) {
    byId("get-source").hidden = false;
    byId("get-keys").hidden = !page;
    this.#lists = lists;
    this.#offerLists(number);
    this.#marks = this.#markedKey = null;
    if (page) return page.source === this.#page?.source ? this.#draw() : this.#load(page);
    this.#unload();
    const about = `This is ${format.toUpperCase()}, so each of its fields is a column already.`;
    this.say(format === "html" ? "The page is too large to be shown here." : about);
    setChildren(byId("get-page"), excerpt && element("pre", { tabindex: 0 }, excerpt));
  }

  hide() {
    byId("get-source").hidden = true;
    this.#unload();
  }

  say(...content) {
    setChildren(byId("get-hint"), content);
  }

  /** Mark the records and values that a range reads; null for none. */
  async mark(spec) {
    const [page, key] = [this.#page, JSON.stringify(spec)];
    if (!page || key === this.#markedKey) return;
    const isOtherList = !this.#marks?.count;
    this.#markedKey = key;
    const marks = spec && (await ask("marks", { page, spec }).catch(() => null));
    if (key !== this.#markedKey || page !== this.#page) return;
    this.#marks = marks;
    this.#draw();
    if (!marks?.count) return this.say("No records are marked in this page.");
    if (!isOtherList) return;
    const records = new Set(marks.records);
    const isMarked = ({ numbers }) =>
      numbers.filter((n) => records.has(n)).length > records.size / 2;
    this.#offerLists(this.#lists.findIndex(isMarked) + 1);
    this.#frame.send("reveal");
    const found = `${counted(marks.count, "record")} marked on the first page.`;
    this.say(`${found} Click a value to add it as a column.`);
  }

  /** Make one column's values stand out; null for none. */
  highlight(at, label) {
    this.#chosen = at === null ? null : { at, label };
    this.#draw();
  }

  #offerLists(current) {
    const options = this.#lists.flatMap(({ count, sample }, at) => {
      const text = [count >= 0 && counted(count, "record"), sample].filter(Boolean).join(": ");
      const attributes = { value: at + 1, selected: at + 1 === current };
      return at < LISTS_OFFERED || attributes.selected ? element("option", attributes, text) : [];
    });
    const other =
      !current && element("option", { selected: true, disabled: true }, "The rows shown");
    setChildren(byId("get-list"), other, options);
    byId("get-list").disabled = byId("get-list").length < 2;
  }

  #unload() {
    this.#loading.abort();
    this.#page = null;
    this.#isReady = false;
    this.#frame.close();
  }

  #load(page) {
    this.#unload();
    this.#page = page;
    this.#loading = new AbortController();
    this.#copy = ask("copy", page, this.#loading.signal);
    this.#copy.catch(() => {}); // #fill tells of it.
    this.say("Loading the page…");
    this.#frame.show({ frame: FRAME, sandbox: "allow-scripts" });
  }

  async #fill() {
    const [page, { signal }] = [this.#page, this.#loading];
    try {
      const { html } = await this.#copy;
      if (page === this.#page) this.#frame.send("load", { html });
    } catch (error) {
      if (!signal.aborted) this.say(`The page cannot be shown: ${error.message}`);
    }
  }

  async #begin() {
    const [page, { signal }] = [this.#page, this.#loading];
    this.#frame.send("mode", { picking: true, label: "Add as a column" });
    await this.#frame.snapshot();
    this.#isReady = true;
    this.#draw();
    this.#frame.send("reveal");
    byId("get-page").querySelector("iframe")?.classList.add("ready");
    const { pictures } = await this.#copy;
    if (!pictures.length) return;
    // A page without its pictures serves as well.
    const copies = await ask("pictures", { page: page.url, pictures }, signal).catch(() => []);
    if (page === this.#page) this.#frame.send("pictures", { copies });
  }

  #draw() {
    if (!this.#isReady) return;
    const { records = [], columns = [] } = this.#marks ?? {};
    const areRecords = new Set(records);
    const values = columns.map((numbers, at) =>
      at === this.#chosen?.at
        ? { numbers, kind: "chosen", label: this.#chosen.label }
        : { numbers: numbers.filter((each) => !areRecords.has(each)), kind: "value" },
    );
    this.#frame.send("mark", { groups: [{ numbers: records }, ...values] });
  }
}
