// The Get rows tab: joins a URL's rows to its page, its columns and its SQL.

import { RequestRunner } from "../api/request-runner.js";
import { credentialFindings } from "../keeping/left-out.js";
import { ResultView } from "../result/view.js";
import { secretsOf } from "../sql/secrets.js";
import { tokenize } from "../sql/tokens.js";
import { byId, element, setChildren } from "../ui/dom.js";
import { CodeEditor } from "../ui/editor.js";
import { showProblem, toast } from "../ui/notices.js";
import { ask, newArchive, readRows } from "./calls.js";
import { asNewColumn, ColumnBar } from "./columns.js";
import { noteItems, withoutFlags } from "./notes.js";
import { PagePane } from "./page.js";

const PLAIN_HTTP = /^(?:localhost|[\d.]+|\[[\da-f:]+\])(?:[:/]|$)/i;

/** Complete a URL as a browser's address bar does. */
function withScheme(typed) {
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(typed)) return typed;
  return `${PLAIN_HTTP.test(typed) ? "http" : "https"}://${typed}`;
}

const lacksPages = ({ value, problem }) =>
  [problem, ...(value?.gaps ?? [])].some((each) => /archive/.test(each?.code));

/** The Get rows tab. The rows are always those of the SQL shown, which the clicks rewrite. */
export class GetTool {
  form = byId("get-form");
  #requests = new RequestRunner(this.form, byId("get-problem"));
  #result = new ResultView(byId("get-result"), { prefix: "get-" });
  #editor = new CodeEditor(byId("get-query"), tokenize);
  #page = new PagePane({
    onClick: (number) => this.#inTurn(() => this.#pick(number)),
    onList: (number) => this.#chooseList(number),
  });
  #columns = new ColumnBar({
    change: (edit) => this.#inTurn(() => this.#change(edit)),
    undo: () => this.#inTurn(() => this.#undo()),
    spareFields: () => this.#spareFields(),
    highlight: (at, label) => this.#page.highlight(at, label),
  });
  /** The arguments of `get`, and what it found. */
  #wanted = null;
  #listing = null;
  /** The query as last run or rewritten, and those before it. */
  #draft = null;
  #earlier = [];
  /** The pages that the server has kept, and whether they are all that the query reads. */
  #archive = null;
  #lastEdit = Promise.resolve();

  constructor(openSql) {
    byId("get-query").addEventListener("input", () => {
      this.#result.stale = this.#editor.text !== this.#draft.query;
      this.#showColumns();
    });
    byId("get-sql-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#runEdited();
    });
    byId("get-copy").addEventListener("click", () => this.#copySql());
    byId("get-to-sql").addEventListener("click", () => openSql(this.#call(this.#editor.text)));
  }

  focus() {
    this.form.elements.url.focus();
  }

  get fields() {
    const { url, search, details } = this.form.elements;
    const isShaped = this.#isShaped;
    const { query, ...draft } = isShaped ? this.#draft : {};
    const { number, like } = this.#wanted ?? {};
    return {
      url: url.value,
      ...(search.value && { search: search.value }),
      ...(details.checked && { details: "yes" }),
      ...(this.#isSameSource && number && { list: String(number) }),
      ...(this.#isSameSource &&
        isShaped && { query: this.#editor.text, shape: JSON.stringify({ ...draft, like }) }),
    };
  }

  /** A query that comes with the fields is shown, and takes the place of the one to be found. */
  set fields({ url = "", search = "", details, list, query, shape }) {
    const { elements } = this.form;
    [elements.url.value, elements.search.value] = [url, search];
    elements.details.checked = Boolean(details);
    // An empty request replaces a running one, whose result would not be that of these fields.
    if (this.form.ariaBusy === "true") this.#requests.run(async () => {});
    this.#forget();
    const { like, ...draft } = parsed(shape);
    this.#wanted = { ...this.#source, number: Number(list) || null, like };
    if (query && draft.spec) this.#setDraft({ ...draft, query });
    this.#showWork(Boolean(this.#draft));
  }

  get findings() {
    const { query = "", ...fields } = this.fields;
    return [
      ...credentialFindings({ form: this.form, fields }),
      ...secretsOf({ query, params: {} }),
    ];
  }

  run() {
    const { url } = this.form.elements;
    url.value = withScheme(url.value.trim());
    // The same URL again is a wish for fresh rows, and the columns stay as they were shaped.
    if (!this.#isSameSource) return this.#find(this.#source);
    return this.#find(this.#wanted, this.#isShaped && { ...this.#draft, query: this.#editor.text });
  }

  stop() {
    this.#requests.stop();
  }

  get #source() {
    const { url, search, details } = this.form.elements;
    return { url: url.value.trim(), search: search.value.trim() || null, details: details.checked };
  }

  get #isSameSource() {
    return Object.entries(this.#source).every(([name, value]) => this.#wanted?.[name] === value);
  }

  /** Whether the query is another than the one that `get` found. */
  get #isShaped() {
    return Boolean(this.#draft) && this.#editor.text !== this.#listing?.draft.query;
  }

  #chooseList(number, like) {
    this.#find({ ...this.#wanted, number, like });
  }

  #forget() {
    this.#listing = this.#draft = null;
    this.#earlier = [];
    this.#result.clear();
    this.#columns.show([], {});
    setChildren(byId("get-notes"));
    byId("get-sql").hidden = true;
  }

  #showWork(isShown) {
    byId("get-work").hidden = !isShown;
    if (!isShown) this.#page.hide();
  }

  /** Find the listing and read it. With a `shaped` draft, its rows are the ones to show. */
  async #find(wanted, shaped) {
    const isOtherPage = wanted.url !== this.#wanted?.url || wanted.search !== this.#wanted.search;
    this.#wanted = wanted;
    this.#forget();
    if (shaped) this.#setDraft(shaped);
    if (isOtherPage) this.#page.hide();
    this.#showWork(true);
    this.#result.name = URL.parse(wanted.url)?.hostname;
    const result = this.#result;
    const listener = {
      setListing: (listing) => this.#setListing(listing, shaped),
      setProgress: (progress) => result.setProgress(progress),
      setColumns: (columns) => shaped || result.setColumns(columns),
      addRow: (row) => shaped || result.addRow(row),
      setTypes: (types) => {
        if (shaped) return;
        result.setTypes(types);
        this.#adoptColumns();
      },
    };
    this.#archive = newArchive();
    const outcome = await this.#read("find", wanted, listener);
    if (shaped && this.#archive.isWhole && outcome.value) return this.#runDraft();
    this.#end(outcome);
    if (outcome.problem && !this.#draft) this.#showWork(!byId("get-source").hidden);
  }

  #setListing(listing, shaped) {
    this.#listing = listing;
    if (shaped) this.#earlier = [listing.draft];
    const { auto, options } = listing.draft.spec;
    const isNumbered = !this.#wanted.like && !auto && !options.inside;
    this.#page.show(listing, this.#wanted.number ?? Number(isNumbered));
    const notes = [...listing.doubts.map(({ detail }) => detail), ...listing.notes];
    setChildren(
      byId("get-notes"),
      noteItems(notes, (number) => this.#chooseList(number)),
    );
    this.#setDraft(shaped || listing.draft);
  }

  /** Where the source names its own columns, the result is the first to tell them. */
  #adoptColumns() {
    if (this.#draft.columns || this.#draft.spec.auto) return;
    const columns = this.#result.columns.map((spec) => ({ label: spec.name, spec }));
    this.#setDraft(Object.assign(this.#draft, { columns }));
  }

  #setDraft(draft) {
    this.#draft = draft;
    byId("get-sql").hidden = false;
    if (this.#editor.text !== draft.query) byId("get-query").value = draft.query;
    byId("get-query").dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** Whether the SQL still has the list and the columns as clicks have made them. */
  get #followsClicks() {
    return [this.#draft.star, this.#draft.range].every((piece) =>
      this.#editor.text.includes(piece),
    );
  }

  /** The range with just the columns shown; null if it reads no elements of the page. */
  get #range() {
    const { spec, columns } = this.#draft;
    if (!this.#listing.page || spec.auto || spec.options.inside) return null;
    return { ...spec, columns: columns?.map((each) => each.spec) };
  }

  #showColumns() {
    if (!this.#listing) return;
    const canUndo = this.#earlier.length > 0 || this.#editor.text !== this.#draft.query;
    if (this.#followsClicks) this.#columns.show(this.#draft.columns ?? [], { canUndo });
    else this.#columns.showWrittenByHand();
    this.#page.mark(this.#followsClicks ? this.#range : null);
  }

  #call(query) {
    const hasUrl = tokenize(query).some(({ text }) => text === "$url");
    return { query, params: hasUrl ? { url: this.#wanted.url } : {} };
  }

  async #read(route, body, listener) {
    const archive = this.#archive;
    this.#result.begin("rows", { fetchedAt: body.asked?.replays && archive.began });
    const outcome = await this.#requests.run((...control) =>
      readRows(route, { ...body, archive: archive.key }, listener, ...control),
    );
    if (outcome.problem?.code === "stopped") return { stopped: true };
    archive.isWhole ||= outcome.value?.gaps.every(({ code }) => code !== "stopped");
    return outcome;
  }

  #end({ value, problem, stopped }) {
    for (const gap of value?.gaps ?? []) gap.detail = withoutFlags(gap.detail).text;
    if (value) this.#result.finish(value);
    else if (problem || stopped) this.#result.abort(stopped ? "stopped" : "failed");
    if (problem) this.#explain(problem);
  }

  #explain({ detail, remedy }) {
    const { text, buttons } = withoutFlags(remedy ?? "", (number) => this.#chooseList(number));
    showProblem(byId("get-problem"), { detail, remedy: text });
    byId("get-problem").append(...buttons);
  }

  /** Run the draft on the pages already fetched or, where those do not do, on the web. */
  async #runDraft({ isFresh = false, revealed } = {}) {
    const { query } = this.#draft;
    const replays = !isFresh && Boolean(this.#archive?.isWhole);
    if (!replays) this.#archive = newArchive();
    const asked = { ...this.#call(query), doubts: this.#listing?.doubts ?? [], replays };
    const outcome = await this.#read("rows", { asked }, this.#result);
    if (replays && lacksPages(outcome)) return this.#runDraft({ isFresh: true, revealed });
    this.#end(outcome);
    if (outcome.value) this.#result.reveal(revealed);
    const span = outcome.problem?.span;
    if (span && this.#editor.text === query) this.#editor.markError(span);
  }

  #runEdited() {
    if (this.#editor.text !== this.#draft.query)
      this.#advance({ ...this.#draft, query: this.#editor.text });
    this.#runDraft({ isFresh: true });
  }

  #advance(draft) {
    this.#earlier.push(this.#draft);
    this.#setDraft(draft);
  }

  /** Each edit starts from the one before it, however quick the clicks. */
  #inTurn(edit) {
    const listing = this.#listing;
    this.#lastEdit = this.#lastEdit
      .then(() => listing && listing === this.#listing && edit())
      .catch((error) => this.#explain(error.detail ? error : { detail: String(error) }));
  }

  async #change(edit) {
    const draft = this.#draft;
    const columns = edit(draft.columns ?? []);
    const edited = { ...draft, query: this.#editor.text };
    const rewritten = await ask("rewrite", { draft: edited, columns });
    if (draft !== this.#draft) return;
    this.#advance(rewritten);
    const known = new Set(draft.columns?.map((each) => JSON.stringify(each)));
    this.#runDraft({ revealed: columns.find((each) => !known.has(JSON.stringify(each)))?.label });
  }

  #undo() {
    if (this.#editor.text !== this.#draft.query) return this.#setDraft(this.#draft);
    if (!this.#earlier.length) return;
    this.#setDraft(this.#earlier.pop());
    this.#runDraft();
  }

  async #pick(number) {
    const { page, lists } = this.#listing;
    const columns = this.#draft.columns ?? [];
    if (!this.#followsClicks)
      return this.#page.say("The columns are as you wrote them in the SQL.");
    const { fields, around, text } = await ask("click", { page, spec: this.#range, number });
    if (page !== this.#listing?.page) return;
    if (!fields) return this.#offerList(lists, around, text);
    const shownAs = ({ spec, isNew }) => !isNew && columns.find((c) => c.spec.name === spec.name);
    const field = fields.find((each) => !shownAs(each));
    if (field) {
      const column = asNewColumn(field, columns);
      await this.#change((all) => [...all, column]);
      this.#page.say("Added the column ", element("b", {}, column.label), ".");
    } else if (fields.length) {
      this.#page.say(
        "That is the column ",
        element("b", {}, shownAs(fields[0]).label),
        " already.",
      );
    } else {
      this.#page.say("That is no single value. Click right on a text, a link or a picture.");
    }
  }

  #offerList(lists, around, text) {
    const holding = around.map((each) => lists.findIndex(({ numbers }) => numbers.includes(each)));
    const at = holding.find((index) => index >= 0);
    const onclick = () =>
      at >= 0 ? this.#chooseList(at + 1) : this.#chooseList(null, { value: text });
    const offer = (at >= 0 || text) && element("button", { onclick }, "Read its list instead");
    this.#page.say("That is outside the marked records. ", offer);
  }

  async #spareFields() {
    if (this.#range) return ask("fields", { page: this.#listing.page, spec: this.#range });
    const shown = new Set(this.#draft.columns.map((each) => each.spec.name));
    return (this.#listing.draft.columns ?? []).filter((each) => !shown.has(each.spec.name));
  }

  async #copySql() {
    try {
      await navigator.clipboard.writeText(this.#editor.text);
      toast("SQL copied. Save it to a file, and `webquery sql -f FILE` runs it.");
    } catch {
      // Plain HTTP has no clipboard, except on loopback.
      byId("get-query").select();
      toast("The SQL is selected. Press Ctrl+C to copy it.");
    }
  }
}

/** Anyone can write a link, so its JSON may be anything. */
function parsed(json) {
  try {
    return JSON.parse(json) ?? {};
  } catch {
    return {};
  }
}
