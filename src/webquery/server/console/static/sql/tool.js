// The SQL tab: joins the editor, the templates and the history to the result.

import { runSql } from "../api/client.js";
import { RequestRunner } from "../api/request-runner.js";
import { LeftOut, leftOutText } from "../keeping/left-out.js";
import { ResultView } from "../result/view.js";
import { byId } from "../ui/dom.js";
import { CodeEditor } from "../ui/editor.js";
import { counted } from "../ui/format.js";
import { showProblem, toast } from "../ui/notices.js";
import { QueryHistory } from "./history.js";
import { ParameterFields } from "./parameters.js";
import { secretsOf } from "./secrets.js";
import { tokenize } from "./tokens.js";

const PLAIN_LITERAL = /^(?:'(?:[^']|'')*'|\d+)$/;

function callOf({ query, leftOut, ...others }) {
  const values = Object.entries(others).filter(([name]) => name.startsWith("$"));
  const params = Object.fromEntries(values.map(([name, value]) => [name.slice(1), value]));
  return { query, params, leftOut };
}

function outcomeOf(report) {
  if (!report) return "Stopped";
  return `${counted(report.rows, "row")}${report.complete ? "" : ", incomplete"}`;
}

/** The SQL tab, which runs the query in its editor and shows the result. */
export class SqlTool {
  form = byId("sql-form");
  leftOut = new LeftOut(this);
  #editor = new CodeEditor(byId("query"), tokenize);
  #parameters = new ParameterFields(byId("parameters"));
  #requests = new RequestRunner(this.form, byId("sql-problem"));
  #templates = [...document.querySelectorAll(".template")];
  #result = new ResultView(byId("answer"), {
    welcome: byId("welcome"),
    useGraphTemplate: () => this.#templates.find((t) => t.dataset.view === "graph").click(),
  });
  #history = new QueryHistory({
    open: (entry) => {
      this.open(entry);
      toast(leftOutText(entry));
    },
    titleOf: (query) => this.#templateOf(query)?.querySelector("b").textContent,
  });
  /** The query and values, as JSON, that gave the result on the screen. */
  #answered;

  constructor() {
    for (const template of this.#templates) {
      template.type = "button";
      template.addEventListener("click", () => {
        this.#editor.text = template.dataset.query;
        this.#parameters.focus();
      });
    }
    byId("query").addEventListener("input", () => this.#syncWithEditor());
    this.form.addEventListener("input", () => this.#markStale());
    this.#syncWithEditor();
    this.#parameters.focus();
  }

  open({ query, params }) {
    this.#editor.text = query;
    this.#parameters.replace(params, query);
    showProblem(byId("sql-problem"), null);
    this.#parameters.focus();
  }

  get fields() {
    const { query, params } = this.#call;
    const values = Object.entries(params).map(([name, value]) => [`$${name}`, value]);
    return { query, ...Object.fromEntries(values) };
  }

  set fields(fields) {
    this.open(callOf({ query: this.#editor.text, ...fields }));
  }

  get findings() {
    return secretsOf(this.#call).map((finding) => {
      const canMove = finding.isValue && PLAIN_LITERAL.test(finding.text);
      return { ...finding, mend: canMove && (() => this.#moveToParameter(finding.token)) };
    });
  }

  async run() {
    const { query, params } = this.#call;
    const kept = callOf(this.leftOut.keptFields);
    const noteOutcome = this.leftOut.losesQuery ? () => {} : this.#history.add(kept);
    this.#answered = JSON.stringify(this.#call);
    this.#editor.markError(null);
    this.#result.begin(this.#templateOf(query)?.dataset.view ?? "rows");
    const { value, problem, stopped } = await this.#requests.run((...control) =>
      runSql(query, params, this.#result, ...control),
    );
    if (!value && !problem && !stopped) return;
    if (value) this.#result.finish(value);
    else this.#result.abort(stopped ? "stopped" : "failed");
    if (problem) this.#answered = null; // The result of an earlier query may be back.
    noteOutcome(problem ? "Failed" : outcomeOf(value));
    if (problem?.span && this.#editor.text === query) this.#editor.markError(problem.span);
  }

  stop() {
    this.#requests.stop();
  }

  get #call() {
    return { query: this.#editor.text, params: this.#parameters.values };
  }

  #templateOf(query) {
    return this.#templates.find((template) => template.dataset.query === query);
  }

  #syncWithEditor() {
    this.#parameters.update(this.#editor.text);
    const current = this.#templateOf(this.#editor.text);
    for (const template of this.#templates) template.ariaCurrent = template === current;
  }

  #markStale() {
    this.#result.stale = JSON.stringify(this.#call) !== this.#answered;
  }

  #moveToParameter({ kind, text, index }) {
    const value = kind === "string" ? text.slice(1, -1).replaceAll("''", "'") : text;
    const name = this.#parameters.add(value.includes("://") ? "url" : "password", value);
    const query = this.#editor.text;
    const [before, after] = [query.slice(0, index), query.slice(index + text.length)];
    this.#editor.text = `${before}$${name}${after.replace(/^(?=[\w$])/, " ")}`;
  }
}
