// The SQL tab: joins the editor, the templates and the history to the result.

import { runSql } from "../api/client.js";
import { RequestRunner } from "../api/request-runner.js";
import { ResultView } from "../result/view.js";
import { byId } from "../ui/dom.js";
import { CodeEditor } from "../ui/editor.js";
import { showProblem } from "../ui/notices.js";
import { QueryHistory } from "./history.js";
import { ParameterFields } from "./parameters.js";
import { withoutSecrets } from "./secrets.js";
import { tokenize } from "./tokens.js";

/** The SQL tab, which runs the query in its editor and shows the result. */
export class SqlTool {
  form = byId("sql-form");
  #editor = new CodeEditor(byId("query"), tokenize);
  #parameters = new ParameterFields(byId("parameters"));
  #requests = new RequestRunner(this.form, byId("sql-problem"));
  #templates = [...document.querySelectorAll(".template")];
  #result = new ResultView(byId("answer"), {
    welcome: byId("welcome"),
    useGraphTemplate: () => this.#templates.find((t) => t.dataset.view === "graph").click(),
  });
  #history = new QueryHistory({
    open: (call) => this.open(call),
    titleOf: (query) => this.#templateOf(query)?.querySelector("b").textContent,
  });

  constructor() {
    for (const template of this.#templates) {
      template.type = "button";
      template.addEventListener("click", () => {
        this.#editor.text = template.dataset.query;
        this.#parameters.focus();
      });
    }
    byId("query").addEventListener("input", () => this.#syncWithEditor());
    // Stop takes the place of Run, so it would get the second half of a double click.
    byId("stop").addEventListener("click", ({ detail }) => detail < 2 && this.stop());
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
    const call = withoutSecrets(this.#call);
    if (!call) return null;
    const values = Object.entries(call.params).map(([name, value]) => [`$${name}`, value]);
    return { query: call.query, ...Object.fromEntries(values) };
  }

  set fields({ query = this.#editor.text, ...others }) {
    const values = Object.entries(others).filter(([name]) => name.startsWith("$"));
    this.open({
      query,
      params: Object.fromEntries(values.map(([n, value]) => [n.slice(1), value])),
    });
  }

  async run() {
    const { query, params } = this.#call;
    this.#history.add({ query, params });
    this.#editor.markError(null);
    this.#result.begin(this.#templateOf(query)?.dataset.view ?? "rows");
    this.#showRunning(true);
    const { value, problem, stopped } = await this.#requests.run((signal) =>
      runSql(query, params, this.#result, signal),
    );
    if (!value && !problem && !stopped) return;
    this.#showRunning(false);
    if (value) this.#result.finish(value);
    else this.#result.abort(stopped ? "stopped" : "failed");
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

  #showRunning(isRunning) {
    const [shown, gone] = (isRunning ? ["stop", "run"] : ["run", "stop"]).map(byId);
    const hadFocus = document.activeElement === gone;
    shown.hidden = false;
    gone.hidden = true;
    if (hadFocus) shown.focus();
  }
}
