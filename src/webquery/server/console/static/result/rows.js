// A result's rows as the user has arranged them: the table, its order and its filter.

import { element, setChildren } from "../ui/dom.js";
import { counted, formatNumber } from "../ui/format.js";
import { arranged } from "./arranging.js";
import { ResultTable } from "./table.js";

const NEXT_DIRECTION = { none: "ascending", ascending: "descending" };
/** While rows arrive, arranging them anew takes at most one part in this many of the time. */
const REST_FACTOR = 5;

/** The table of one result at a time. The order and the filter last while the columns do. */
export class RowsPane {
  filterBox = element("input", {
    type: "search",
    class: "filter",
    placeholder: "Filter rows",
    title: "Words to look for, or a comparison such as price < 20",
    "aria-label": "Filter rows",
    oninput: () => this.#rearrange(),
  });
  #node;
  #onArranged;
  #result = { columns: [], rows: [] };
  #table = null;
  #hint = element("div", { class: "hint" });
  #order = null;
  #shown = [];
  #arrangedCount = 0;
  #restsUntil = 0;

  constructor(node, onArranged) {
    this.#node = node;
    this.#onArranged = onArranged;
  }

  /** `result.rows` may go on growing; `update` shows what has come. */
  show(result) {
    const { columns } = result;
    if (columns.length && String(columns) !== String(this.#result.columns)) {
      this.#order = null;
      this.filterBox.value = "";
    }
    if (columns.length) this.#result = result;
    else this.#result = { columns: this.#result.columns, rows: [] };
    this.#table = columns.length ? new ResultTable(columns, (at) => this.#sortBy(at)) : null;
    this.#table?.markOrder(this.#order);
    this.#arrangedCount = -1;
    this.#restsUntil = 0;
    setChildren(this.#node, this.#table?.node);
  }

  update({ isRunning }) {
    if (!isRunning || performance.now() >= this.#restsUntil) this.#arrange();
    this.#table?.update(this.#shown);
    if (this.#shown.length) return this.#hint.remove();
    const none = isRunning ? "Waiting for the first rows…" : "No rows.";
    this.#hint.textContent = this.#result.rows.length ? "No row passes the filter." : none;
    this.#node.append(this.#hint);
  }

  reveal(name) {
    this.#table?.reveal(name);
  }

  /** The rows as they are shown, for a download. */
  get shown() {
    this.#arrange();
    return { rows: this.#shown, isFiltered: this.#isFiltered };
  }

  get countText() {
    const all = counted(this.#result.rows.length, "row");
    return this.#isFiltered ? `${formatNumber(this.#shown.length)} of ${all} shown` : all;
  }

  get #isFiltered() {
    return this.#shown.length < this.#arrangedCount;
  }

  #arrange() {
    if (this.#arrangedCount === this.#result.rows.length) return;
    const began = performance.now();
    this.#shown = arranged(this.#result, this.filterBox.value, this.#order);
    this.#arrangedCount = this.#result.rows.length;
    this.#restsUntil = began + (performance.now() - began) * REST_FACTOR;
  }

  #sortBy(at) {
    const direction = NEXT_DIRECTION[this.#order?.at === at ? this.#order.direction : "none"];
    this.#order = direction ? { at, direction } : null;
    this.#table.markOrder(this.#order);
    this.#rearrange();
  }

  #rearrange() {
    this.#arrangedCount = -1;
    this.#restsUntil = 0;
    if (this.#table) this.#table.node.scrollTop = 0;
    this.#onArranged();
  }
}
