// A listing's query as the user shapes it: by clicks in the page, by its columns, or in the SQL.

import { tokenize } from "../sql/tokens.js";
import { byId, element, setChildren } from "../ui/dom.js";
import { CodeEditor } from "../ui/editor.js";
import { toast } from "../ui/notices.js";
import { ask } from "./calls.js";
import { asNewColumn, ColumnBar } from "./columns.js";
import { noteItems } from "./notes.js";
import { PagePane } from "./page.js";

/** The draft of the query, and the three views of it: the page, the columns and the SQL. */
export class Shaping {
  editor = new CodeEditor(byId("get-query"), tokenize);
  page = new PagePane({
    onClick: (number) => this.#inTurn(() => this.#pick(number)),
    onList: (number) => this.#tab.chooseList({ number }),
  });
  /** What `get` found. */
  listing = null;
  #columns = new ColumnBar({
    change: (edit) => this.#inTurn(() => this.#change(edit)),
    undo: () => this.#inTurn(() => this.#undo()),
    spareFields: () => this.#spareFields(),
    highlight: (at, label) => this.page.highlight(at, label),
  });
  #tab;
  /** The query as last run or rewritten, and those before it. */
  #draft = null;
  #earlier = [];
  #lastEdit = Promise.resolve();

  /** `tab` has `runQuery(options)`, `chooseList(choice)` and `explain(problem)`. */
  constructor(tab) {
    this.#tab = tab;
    byId("get-query").addEventListener("input", () => this.#showColumns());
    byId("get-copy").addEventListener("click", () => this.#copySql());
    byId("get-sql-form").addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#isEdited) this.#advance(this.#editedDraft);
      tab.runQuery({ isFresh: true });
    });
  }

  /** The draft, if its query is another than the one that `get` found. */
  get shaped() {
    return this.#draft && this.editor.text !== this.listing?.draft.query ? this.#editedDraft : null;
  }

  /** Forget the listing. A `shaped` draft stays, and takes the place of the next one found. */
  reset(shaped) {
    this.listing = this.#draft = null;
    this.#earlier = [];
    this.#columns.show([], {});
    setChildren(byId("get-notes"));
    byId("get-sql").hidden = true;
    if (shaped) this.#setDraft(shaped);
  }

  /** `wanted` has the arguments of `get` that found it. */
  setListing(listing, { number, like }) {
    const { auto, options } = listing.draft.spec;
    this.listing = listing;
    this.#earlier = this.#draft ? [listing.draft] : [];
    this.page.show(listing, number ?? (like || auto || options.inside ? null : 1));
    setChildren(byId("get-notes"), noteItems(listing, number, this.#tab.chooseList));
    this.#setDraft(this.#draft ?? listing.draft);
  }

  /** Where the source names its own columns, the result is the first to tell them. */
  adoptColumns(columns) {
    const { draft } = this.listing;
    if (!draft.spec.auto) draft.columns ??= columns.map((spec) => ({ label: spec.name, spec }));
    this.#showColumns();
  }

  get #isEdited() {
    return this.editor.text !== this.#draft.query;
  }

  get #editedDraft() {
    return { ...this.#draft, query: this.editor.text };
  }

  /** Whether the SQL still has the list and the columns as clicks have made them. */
  get #followsClicks() {
    return [this.#draft.star, this.#draft.range].every((piece) => this.editor.text.includes(piece));
  }

  /** The range with just the columns shown; null if it reads no elements of the page. */
  get #range() {
    const { spec, columns } = this.#draft;
    if (!this.listing.page || spec.auto || spec.options.inside) return null;
    return { ...spec, columns: columns?.map((each) => each.spec) };
  }

  #setDraft(draft) {
    this.#draft = draft;
    byId("get-sql").hidden = false;
    if (this.#isEdited) byId("get-query").value = draft.query;
    byId("get-query").dispatchEvent(new Event("input", { bubbles: true }));
  }

  #advance(draft) {
    this.#earlier.push(this.#draft);
    this.#setDraft(draft);
  }

  #showColumns() {
    if (!this.listing) return;
    const canUndo = this.#earlier.length > 0 || this.#isEdited;
    if (this.#followsClicks) this.#columns.show(this.#draft.columns ?? [], { canUndo });
    else this.#columns.showWrittenByHand();
    this.page.mark(this.#followsClicks ? this.#range : null);
  }

  /** Each edit starts from the one before it, however quick the clicks. */
  #inTurn(edit) {
    const { listing } = this;
    this.#lastEdit = this.#lastEdit
      .then(() => listing && listing === this.listing && edit())
      .catch((error) => this.#tab.explain(error.detail ? error : { detail: String(error) }));
  }

  async #change(edit) {
    const draft = this.#draft;
    const columns = edit(draft.columns ?? []);
    const rewritten = await ask("rewrite", { draft: this.#editedDraft, columns });
    if (draft !== this.#draft) return;
    this.#advance(rewritten);
    this.#tab.runQuery({ revealed: columns.find((each) => !draft.columns?.includes(each))?.label });
  }

  #undo() {
    if (this.#isEdited) return this.#setDraft(this.#draft);
    if (!this.#earlier.length) return;
    this.#setDraft(this.#earlier.pop());
    this.#tab.runQuery();
  }

  async #pick(number) {
    const { page, listing } = this;
    if (!this.#followsClicks) return page.say("The columns are as you wrote them in the SQL.");
    const columns = this.#draft.columns ?? [];
    const clicked = await ask("click", { page: listing.page, spec: this.#range, number });
    if (listing !== this.listing) return;
    if (!clicked.fields) return this.#offerList(clicked);
    const shownAs = ({ spec, isNew }) => !isNew && columns.find((c) => c.spec.name === spec.name);
    const named = ({ label }) => element("b", {}, label);
    const field = clicked.fields.find((each) => !shownAs(each));
    if (field) {
      const column = asNewColumn(field, columns);
      await this.#change((all) => [...all, column]);
      page.say("Added the column ", named(column), ".");
    } else if (clicked.fields.length) {
      page.say("That is the column ", named(shownAs(clicked.fields[0])), " already.");
    } else {
      page.say("That is no single value. Click right on a text, a link or a picture.");
    }
  }

  /** `around` has the numbers of the clicked element and its ancestors, the nearest first. */
  #offerList({ around, text }) {
    const listOf = (each) =>
      this.listing.lists.findIndex((list) => list.numbers.includes(each)) + 1;
    const number = around.map(listOf).find(Boolean);
    const onclick = () => this.#tab.chooseList(number ? { number } : { like: { value: text } });
    const offer = (number || text) && element("button", { onclick }, "Read its list instead");
    this.page.say("That is outside the marked records. ", offer);
  }

  async #spareFields() {
    if (this.#range) return ask("fields", { page: this.listing.page, spec: this.#range });
    const shown = new Set(this.#draft.columns.map((each) => each.spec.name));
    return (this.listing.draft.columns ?? []).filter((each) => !shown.has(each.spec.name));
  }

  async #copySql() {
    try {
      await navigator.clipboard.writeText(this.editor.text);
      toast("SQL copied. Saved as FILE, it runs with: webquery sql -f FILE");
    } catch {
      // Plain HTTP has no clipboard, except on loopback.
      byId("get-query").select();
      toast("The SQL is selected. Press Ctrl+C to copy it.");
    }
  }
}
