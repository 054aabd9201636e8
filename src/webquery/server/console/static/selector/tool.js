// The selector tab: a source's tree beside what a selector matches in it.

import { readOutline } from "../api/client.js";
import { RequestRunner } from "../api/request-runner.js";
import { credentialFindings } from "../keeping/left-out.js";
import { meansPassword } from "../keeping/secrets.js";
import { sqlString } from "../sql/tokens.js";
import { byId, setChildren } from "../ui/dom.js";
import { CodeEditor } from "../ui/editor.js";
import { counted, isWebUrl } from "../ui/format.js";
import { showProblem } from "../ui/notices.js";
import { MatchesPane } from "./matches.js";
import { TreeView } from "./tree.js";

/** Only a Record range takes a format. Its one record is then the whole document. */
function queryFor({ query, format }, language) {
  if (!format) {
    return `SELECT unnest(pick_all(d, ${sqlString(query)})) AS item
FROM Document d SUCH THAT $url = d`;
  }
  const fromTheTop = language === "xpath" ? `/(${query})` : query;
  return `SELECT unnest(r.items) AS item
FROM Record r SUCH THAT base = $url
  MATCHES ':root' COLUMNS (items VARCHAR[] ${sqlString(fromTheTop)})
  WITH (format = ${sqlString(format)})`;
}

/** The selector tab, which runs a selector on a source and lists the matches. */
export class SelectorTool {
  form = byId("selector-form");
  #requests = new RequestRunner(this.form, byId("selector-problem"));
  #matches = new MatchesPane({
    use: (query) => this.#load({ ...this.#shown, query }),
    reveal: (line) => this.#tree.reveal(line),
  });
  #editor;
  #tree;
  #treeText;
  /** The request whose tree and matches are shown, and the language of its selector. */
  #shown;
  #language;

  constructor(openSql) {
    for (const area of this.form.querySelectorAll("textarea")) {
      area.addEventListener("keydown", (event) => {
        const isModified = event.shiftKey || event.ctrlKey || event.metaKey;
        if (event.key !== "Enter" || isModified || event.isComposing) return;
        event.preventDefault();
        this.form.requestSubmit();
      });
    }
    this.#editor = new CodeEditor(byId("selector-text"));
    this.form.addEventListener("input", () => this.#markStale());
    byId("selector-to-sql").addEventListener("click", () => {
      const params = { url: this.#shown.data.trim() };
      openSql({ query: queryFor(this.#shown, this.#language), params });
    });
  }

  get fields() {
    return Object.fromEntries(new FormData(this.form));
  }

  set fields({ data = "", query = "", format = "" }) {
    byId("source").value = data;
    this.form.elements.format.value = format;
    if (query !== this.#editor.text) this.#editor.text = query;
    this.#markStale();
  }

  get findings() {
    const { data } = this.fields;
    // A document that was pasted in may hold a password anywhere.
    const word = !isWebUrl(data.trim()) && data.match(/[\p{L}_-]{1,40}/gu)?.find(meansPassword);
    const pasted = { field: "data", label: "Source", reason: `has the word “${word}”` };
    return [...credentialFindings(this), ...(word ? [pasted] : [])];
  }

  run() {
    return this.#load(this.fields);
  }

  stop() {
    this.#requests.stop();
  }

  /** For a `click` in the tree, the server writes the selector. */
  async #load(request, click) {
    const typed = this.#editor.text;
    const sent = { ...request, query: request.query.trim() && !click ? request.query : "" };
    this.#editor.markError(null);
    const { value, problem } = await this.#requests.run((signal) =>
      readOutline(sent, click, signal),
    );
    if (problem) byId("selection").hidden = true;
    if (!value) return;
    const query = value.query ?? request.query;
    this.#shown = { ...request, query };
    this.#language = query.trim() && value.language;
    byId("selector-welcome").hidden = true;
    byId("selection").hidden = false;
    showProblem(byId("selector-problem"), value.error);
    if (this.#editor.text === typed) this.#showSelector(query, value.error?.span);
    this.#showTree(value);
    this.#showMatches(this.#language ? value : { gaps: value.gaps });
    this.#markStale();
  }

  #showSelector(query, errorSpan) {
    const focused = document.activeElement;
    if (query !== this.#editor.text) this.#editor.text = query;
    focused.focus({ preventScroll: true });
    this.#editor.markError(errorSpan);
  }

  /** An unchanged tree keeps its folded nodes and its scroll position. */
  #showTree({ lines, format, cut }) {
    const size = `${cut ? "only the first " : ""}${counted(lines.length, "node")}`;
    byId("tree-about").textContent = `${format.toUpperCase()} · ${size}`;
    const text = JSON.stringify(lines);
    if (text === this.#treeText) return;
    this.#treeText = text;
    this.#tree = new TreeView(lines, (click) => this.#load(this.#shown, click));
    setChildren(byId("tree"), this.#tree.node);
  }

  #showMatches(outline) {
    this.#matches.show(this.#shown, outline);
    const numbers = (outline.matches ?? []).map(({ line }) => line).filter((line) => line !== null);
    this.#tree.mark(numbers);
    if (numbers.length && document.activeElement !== this.#tree.node) this.#tree.reveal(numbers[0]);
    const hasQuery = isWebUrl(this.#shown.data.trim()) && ["uql", "xpath"].includes(this.#language);
    byId("selector-to-sql").hidden = !hasQuery;
  }

  #markStale() {
    const isShown = Object.entries(this.fields).every(([name, is]) => this.#shown?.[name] === is);
    byId("matches-pane").classList.toggle("stale", !isShown);
  }
}
