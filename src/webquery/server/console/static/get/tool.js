// The Get rows tab: finds a URL's listing, and runs its query again as the user shapes it.

import { RequestRunner } from "../api/request-runner.js";
import { credentialFindings } from "../keeping/left-out.js";
import { ResultView } from "../result/view.js";
import { secretsOf } from "../sql/secrets.js";
import { parameterNames, tokenize } from "../sql/tokens.js";
import { byId } from "../ui/dom.js";
import { showProblem } from "../ui/notices.js";
import { newArchive, readRows } from "./calls.js";
import { fromFields, sourceIn, toFields, withScheme } from "./inputs.js";
import { remedyOf } from "./notes.js";
import { Shaping } from "./shaping.js";

const lacksPages = ({ value, problem }) =>
  [problem, ...(value?.gaps ?? [])].some((each) => /archive/.test(each?.code));

/** The Get rows tab. Its rows are always those of the SQL shown, or else are marked as earlier. */
export class GetTool {
  form = byId("get-form");
  #requests = new RequestRunner(this.form, byId("get-problem"));
  #result = new ResultView(byId("get-result"), { prefix: "get-" });
  #chooseList = (choice) =>
    this.#find({ ...this.#wanted, number: null, like: undefined, ...choice });
  #shaping = new Shaping({
    runQuery: (options) => this.#runQuery(options),
    chooseList: this.#chooseList,
    explain: (problem) => this.#explain(problem),
  });
  /** The arguments of `get`. */
  #wanted = null;
  /** The query whose rows are shown; null for whichever is being found. */
  #answered = null;
  /** The pages that the server has kept, and whether they are all that the query reads. */
  #archive = null;

  constructor(openSql) {
    byId("get").addEventListener("input", () => this.#markStale());
    byId("get-to-sql").addEventListener("click", () => openSql(this.#call));
  }

  focus() {
    this.form.elements.url.focus();
  }

  get fields() {
    if (!this.#isSameSource) return toFields(sourceIn(this.form));
    return toFields(this.#wanted, this.#shaping.shaped);
  }

  set fields(fields) {
    // An empty request replaces a running one, whose result would not be that of these fields.
    if (this.form.ariaBusy === "true") this.#requests.run(async () => {});
    const { wanted, draft } = fromFields(this.form, fields);
    this.#reset(wanted, draft);
    this.#shaping.page.hide();
    byId("get-work").hidden = !draft;
  }

  get findings() {
    const { query = "", ...fields } = this.fields;
    const inBoxes = credentialFindings({ form: this.form, fields });
    return [...inBoxes, ...secretsOf({ query, params: {} })];
  }

  run() {
    const { url } = this.form.elements;
    url.value = withScheme(url.value.trim());
    // The same URL again is a wish for fresh rows, and the columns stay as they were shaped.
    if (this.#isSameSource) return this.#find(this.#wanted, this.#shaping.shaped);
    this.#shaping.page.hide();
    return this.#find(sourceIn(this.form));
  }

  stop() {
    this.#requests.stop();
  }

  get #isSameSource() {
    const boxes = Object.entries(sourceIn(this.form));
    return boxes.every(([name, value]) => this.#wanted?.[name] === value);
  }

  get #call() {
    const query = this.#shaping.editor.text;
    const hasUrl = parameterNames(tokenize(query)).includes("url");
    return { query, params: hasUrl ? { url: this.#wanted.url } : {} };
  }

  #markStale() {
    const isOtherQuery = this.#answered !== null && this.#answered !== this.#shaping.editor.text;
    this.#result.stale = isOtherQuery || !this.#isSameSource;
  }

  #reset(wanted, shaped) {
    this.#wanted = wanted;
    this.#answered = null;
    this.#archive = newArchive();
    this.#result.clear();
    this.#result.name = URL.parse(wanted.url)?.hostname;
    this.#shaping.reset(shaped);
  }

  /** Find the listing and read it. With a `shaped` draft, its rows are the ones to show. */
  async #find(wanted, shaped) {
    const [result, shaping] = [this.#result, this.#shaping];
    this.#reset(wanted, shaped);
    byId("get-work").hidden = false;
    let names;
    const outcome = await this.#read("find", wanted, {
      setListing: (listing) => {
        this.#answered = shaped ? null : listing.draft.query;
        shaping.setListing(listing, wanted);
      },
      setColumns: (columns) => {
        names = columns;
        if (!shaped) result.setColumns(columns);
      },
      setTypes: (types) => {
        result.setTypes(types);
        shaping.adoptColumns(names.map((name, at) => ({ name, type: types[at] })));
      },
      addRow: (row) => shaped || result.addRow(row),
      setProgress: (progress) => result.setProgress(progress),
    });
    if (shaped && outcome.value && this.#archive.isWhole) return this.#runQuery();
    this.#end(shaped && outcome.value ? { stopped: true } : outcome);
    if (outcome.problem && !shaping.listing && !shaped) {
      shaping.page.hide();
      byId("get-work").hidden = true;
    }
  }

  /** Run the SQL on the pages already fetched or, where those do not do, on the web. */
  async #runQuery({ isFresh = false, revealed } = {}) {
    const { editor, listing } = this.#shaping;
    const replays = !isFresh && this.#archive.isWhole;
    if (!replays) this.#archive = newArchive();
    const asked = { ...this.#call, doubts: listing?.doubts ?? [], replays };
    const answeredBefore = this.#answered;
    this.#answered = asked.query;
    const outcome = await this.#read("rows", { asked }, this.#result);
    if (outcome.problem) this.#answered = answeredBefore;
    if (replays && lacksPages(outcome)) return this.#runQuery({ isFresh: true, revealed });
    this.#end(outcome);
    if (outcome.value) this.#result.reveal(revealed);
    const span = outcome.problem?.span;
    if (span && editor.text === asked.query) editor.markError(span);
  }

  async #read(route, body, listener) {
    const archive = this.#archive;
    this.#result.begin("rows", { fetchedAt: body.asked?.replays && archive.began });
    const outcome = await this.#requests.run((...control) =>
      readRows(route, { ...body, archive: archive.key }, listener, ...control),
    );
    if (outcome.problem?.code === "stopped") {
      showProblem(byId("get-problem"), null);
      return { stopped: true };
    }
    archive.isWhole ||= outcome.value?.gaps.every(({ code }) => code !== "stopped") ?? false;
    return outcome;
  }

  #end({ value, problem, stopped }) {
    if (value) this.#result.finish(value);
    else if (problem || stopped) this.#result.abort(stopped ? "stopped" : "failed");
    if (problem) this.#explain(problem);
  }

  #explain(problem) {
    const { text, buttons } = remedyOf(problem, this.#chooseList);
    showProblem(byId("get-problem"), { ...problem, remedy: text });
    byId("get-problem").append(...buttons);
  }
}
