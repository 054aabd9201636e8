// The result of a tab's latest query: its state, and its rows, report and graph.

import { linkedPages } from "../graph/links.js";
import { graphView } from "../graph/view.js";
import { element, setChildren } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { Tabs } from "../ui/tabs.js";
import { downloadButtons } from "./downloads.js";
import { reportView, unfinishedView } from "./report.js";
import { RowsPane } from "./rows.js";
import { basisLines, effectLines, verdictLabel } from "./verdict.js";

const UNFINISHED = { stopped: "The query was stopped", failed: "The query failed" };

const hint = (...content) => element("div", { class: "hint" }, content);
const capitalized = (word) => word[0].toUpperCase() + word.slice(1);

/** A result pane. It is also the listener that `streamRows` feeds. */
export class ResultView {
  /** What the downloaded files are called. */
  name;
  #node;
  #options;
  #parts = {};
  #views;
  #rows;
  #downloads = downloadButtons(() => ({ ...this.#data, ...this.#rows.shown, name: this.name }));
  #data;
  #earlier = null;
  #drawnData;
  #frame = 0;

  /**
   * Fill `node`, which must be in the page. Its parts' ids begin with `prefix`. `welcome` gives
   * way to the first result. With `useGraphTemplate`, there is a Graph view.
   */
  constructor(node, { prefix = "", name, welcome, useGraphTemplate } = {}) {
    this.name = name;
    this.#node = node;
    this.#options = { prefix, welcome, useGraphTemplate };
    const part = (key, tag, attributes) =>
      (this.#parts[key] = element(tag, { id: prefix + key, ...attributes }));
    const views = [
      part("rows", "div", { class: "view" }),
      part("report", "div", { class: "view report", tabindex: 0 }),
      ...(useGraphTemplate ? [part("graph", "div", { class: "view" })] : []),
    ];
    const tab = ({ id }) => {
      const attributes = { type: "button", role: "tab", id: `${id}-tab`, "aria-controls": id };
      return element("button", attributes, capitalized(id.slice(prefix.length)));
    };
    const tabs = element(
      "div",
      { class: "underlined", role: "tablist", "aria-label": "Views of the result" },
      views.map(tab),
    );
    this.#rows = new RowsPane(this.#parts.rows, () => {
      this.#show("rows");
      this.#paint();
    });
    setChildren(
      part("outcome", "div"),
      element(
        "p",
        { class: "status" },
        part("verdict", "b", { role: "status", onclick: () => this.#show("report") }),
        element("b", { class: "tag stale-note" }, "Result of an earlier query"),
        part("counts", "span"),
      ),
      part("basis", "ul", { class: "basis", "aria-label": "What the verdict rests on" }),
    );
    const actions = element("div", { class: "actions" }, this.#downloads);
    const bar = element("div", { class: "answer-bar" }, tabs, this.#rows.filterBox, actions);
    node.classList.add("card", "answer");
    setChildren(node, this.#parts.outcome, bar, views);
    this.#views = new Tabs(tabs, () => this.#drawGraph());
  }

  /** Whether the result is that of another query than the one on the screen. */
  set stale(isStale) {
    this.#node.classList.toggle("stale", isStale);
  }

  /** `fetchedAt` is a Date, if the query reads pages that were fetched before. */
  begin(view = "rows", { fetchedAt } = {}) {
    if (this.#data?.state !== "running" && this.#data?.columns.length) this.#earlier = this.#data;
    const known = { gaps: [], broken: [], excluded: [], notes: [] };
    const began = performance.now();
    this.#display({ state: "running", columns: [], rows: [], known, began, fetchedAt });
    this.#show(view);
  }

  /** Forget the result, so that no failure brings it back. */
  clear() {
    this.#data = this.#earlier = this.#drawnData = undefined;
    this.#setVisible(false);
  }

  setColumns(columns) {
    this.#data.columns = columns;
    this.#rows.show(this.#data);
    this.#paintSoon();
  }

  setTypes(types) {
    this.#data.types = types;
  }

  addRow(row) {
    this.#data.rows.push(row);
    this.#paintSoon();
  }

  setProgress(progress) {
    this.#data.progress = progress;
    for (const [name, facts] of Object.entries(this.#data.known)) {
      for (const fact of progress[name] ?? []) facts.push(fact);
    }
    this.#paintSoon();
  }

  finish(report) {
    Object.assign(this.#data, { report, known: report, progress: report });
    this.#end(report.gaps.some(({ code }) => code === "stopped") ? "stopped" : report.verdict);
    // With no rows, the report is all there is to see.
    if (!report.complete && !this.#data.rows.length) this.#show("report");
  }

  /** `state` is "stopped" or "failed". The rows so far stay, or else the earlier result returns. */
  abort(state) {
    this.#end(state);
    if (state !== "failed" || this.#data.rows.length) return;
    if (!this.#earlier) return this.#setVisible(false);
    this.#display(this.#earlier);
    this.stale = true;
  }

  /** Scroll a column into view. */
  reveal(name) {
    this.#rows.reveal(name);
  }

  #show(view) {
    this.#views.show(this.#options.prefix + view);
  }

  #setVisible(isVisible) {
    this.#node.hidden = !isVisible;
    if (this.#options.welcome) this.#options.welcome.hidden = isVisible;
  }

  #display(data) {
    this.#data = data;
    this.#drawnData = null;
    this.stale = false;
    this.#setVisible(true);
    this.#rows.show(data);
    this.#parts.graph?.replaceChildren(
      hint("The graph is drawn when the query ends, or when you stop it."),
    );
    this.#drawState();
  }

  #end(state) {
    Object.assign(this.#data, { state, ended: performance.now() });
    this.#drawState();
  }

  #drawState() {
    const { state, report, known, columns } = this.#data;
    const { outcome, verdict, basis } = this.#parts;
    const isUnfinished = state in UNFINISHED;
    outcome.className = `outcome ${state}`;
    verdict.className = `verdict ${state}`;
    verdict.textContent = report && !isUnfinished ? verdictLabel(report) : capitalized(state);
    const lines = report ? basisLines(report) : [isUnfinished && "Rows may be missing."];
    setChildren(
      basis,
      [report && effectLines(report).join(" "), ...lines]
        .filter(Boolean)
        .map((line) => element("li", {}, line)),
    );
    let view = hint("The report comes when the query ends, or when you stop it.");
    if (report) view = reportView(report, columns);
    else if (isUnfinished) view = unfinishedView(UNFINISHED[state], known);
    setChildren(this.#parts.report, view);
    this.#paint();
    this.#drawGraph();
  }

  #paintSoon() {
    this.#frame ||= requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!this.#data) return;
    const { state, columns, progress, fetchedAt, began, ended = performance.now() } = this.#data;
    this.#rows.update({ isRunning: state === "running" });
    for (const button of this.#downloads) button.disabled = !columns.length;
    this.#parts.counts.textContent = [
      this.#rows.countText,
      counted(progress?.documents ?? 0, "document"),
      fetchedAt
        ? `as fetched at ${fetchedAt.toLocaleTimeString([], { timeStyle: "short" })}`
        : counted(progress?.requests ?? 0, "request"),
      `${((ended - began) / 1000).toFixed(1)} s`,
    ].join(" · ");
  }

  async #drawGraph() {
    const [data, { graph }] = [this.#data, this.#parts];
    const isDue = data && this.#views.current === graph?.id && data.state !== "running";
    if (!isDue || this.#drawnData === data) return;
    this.#drawnData = data;
    setChildren(graph, hint("Drawing…"));
    const pages = await linkedPages(data);
    if (data !== this.#data) return;
    const offer = hint(
      element("p", {}, "A graph needs two columns of URLs: a page, and where its link leads."),
      element("button", { onclick: this.#options.useGraphTemplate }, "Use the Link graph template"),
    );
    setChildren(graph, pages?.length ? graphView(pages) : offer);
  }
}
