// The rows of a result as a grid. Opening a row shows its values in full.

import { byId, element, setChildren } from "../ui/dom.js";
import { formatNumber, linked } from "../ui/format.js";
import { VirtualList } from "../ui/virtual-list.js";
import { cellsOf, isNull, isNumber, textOf } from "./cells.js";

const ROW_HEIGHT = 30;
const ROWS_MEASURED = 100;
const LONGEST_SHOWN = 2100;
const NARROWEST = 4;
const WIDEST = 56;
const NARROWED = 20;
const WIDEST_ROW = 130;
const SIDEWAYS = { ArrowLeft: -1, ArrowRight: 1 };

function cellKind(cell) {
  if (isNull(cell)) return "null";
  return isNumber(cell) ? "numeric" : null;
}

const shownText = (cell) => (isNull(cell) ? "NULL" : textOf(cell));

function inOneLine(cell) {
  const text = shownText(cell);
  const start = text.slice(0, LONGEST_SHOWN).replace(/[\r\n]+/g, " ");
  return start === text ? linked(text, { tabindex: -1 }) : start;
}

/** A scrolling grid of a result's rows. */
export class ResultTable {
  #columns;
  #rows;
  #list;
  #heads;
  #widths = [];
  #hasNumbers = [];
  #measured = -1;

  /** `onSort(at)` handles a click on a column's name. */
  constructor(columns, onSort) {
    this.#columns = columns;
    this.#heads = columns.map((name, at) =>
      element(
        "div",
        { role: "columnheader" },
        element(
          "button",
          {
            title: `Sort by ${name}`,
            tabindex: at ? -1 : 0,
            onclick: () => onSort(at),
            onkeydown: ({ key }) => this.#heads[at + SIDEWAYS[key]]?.firstChild.focus(),
          },
          name,
        ),
      ),
    );
    const corner = element("div", { role: "columnheader", class: "ordinal" }, "#");
    this.#list = new VirtualList(
      { role: "grid", class: "grid", "aria-label": "Rows of the result", "aria-readonly": "true" },
      {
        height: ROW_HEIGHT,
        head: element(
          "div",
          { role: "row", class: "head", "aria-rowindex": 1 },
          corner,
          this.#heads,
        ),
        draw: (index) => this.#draw(index),
        open: (index) => this.#open(index),
      },
    );
    this.node = this.#list.node;
  }

  /** Show `rows`. If that is the array last shown, it may only have grown. */
  update(rows) {
    const isOther = rows !== this.#rows;
    this.#rows = rows;
    if (this.#measured < Math.min(rows.length, ROWS_MEASURED)) this.#measure();
    this.node.style.setProperty("--digits", formatNumber(this.#rows.length).length);
    this.node.ariaRowCount = this.#rows.length + 1;
    if (isOther) this.#list.redraw(rows.length);
    else this.#list.count = rows.length;
  }

  /** `order` is `{at, direction}`, or null for the order in which the rows came. */
  markOrder(order) {
    for (const [at, head] of this.#heads.entries()) {
      head.ariaSort = order?.at === at ? order.direction : null;
    }
  }

  reveal(name) {
    const head = this.#heads[this.#columns.indexOf(name)];
    if (head) this.node.scrollLeft = head.offsetLeft + head.offsetWidth - this.node.clientWidth;
  }

  #measure() {
    const sample = this.#rows.slice(0, ROWS_MEASURED).map(cellsOf);
    this.#measured = sample.length;
    const widest = Math.max(WIDEST, WIDEST_ROW / this.#columns.length);
    this.#widths = this.#columns.map((name, at) => {
      const cells = sample.map((row) => row[at]).filter((cell) => !isNull(cell));
      const areNumbers = cells.length > 0 && cells.every(isNumber);
      this.#heads[at].classList.toggle("numeric", areNumbers);
      const longest = Math.max(NARROWEST, name.length + 3, ...cells.map((cell) => cell.length));
      return Math.min(longest, widest);
    });
    this.#applyWidths();
  }

  #applyWidths() {
    // Where room is short, text gives way so that more columns show. A number never does.
    const tracks = this.#widths.map((width, at) => {
      const least = this.#hasNumbers[at] ? width : Math.min(width, NARROWED);
      return `minmax(calc(${least}ch + 24px), calc(${width}ch + 24px))`;
    });
    this.node.style.setProperty("--columns", tracks.join(" "));
  }

  #draw(index) {
    const cells = cellsOf(this.#rows[index]).map((cell, at) => {
      // Widen the column, since a number that is cut off reads as another number.
      if (isNumber(cell) && (cell.length > this.#widths[at] || !this.#hasNumbers[at])) {
        this.#widths[at] = Math.max(cell.length, this.#widths[at]);
        this.#hasNumbers[at] = true;
        this.#applyWidths();
      }
      const shown = inOneLine(cell);
      return element("div", { role: "gridcell", class: cellKind(cell) }, shown);
    });
    const ordinal = element(
      "div",
      { role: "rowheader", class: "ordinal" },
      formatNumber(index + 1),
    );
    return element("div", { role: "row", "aria-rowindex": index + 2 }, ordinal, cells);
  }

  #open(index) {
    byId("row-title").textContent = `Row ${formatNumber(index + 1)}`;
    setChildren(
      byId("row-values"),
      cellsOf(this.#rows[index]).map((cell, at) => [
        element("dt", {}, this.#columns[at]),
        element("dd", { class: isNull(cell) && "null" }, linked(shownText(cell))),
      ]),
    );
    byId("row-dialog").showModal();
  }
}
