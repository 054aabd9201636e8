// A source's unified tree, one node a line, with the matches marked.

import { element } from "../ui/dom.js";
import { VirtualList } from "../ui/virtual-list.js";

const LINE_HEIGHT = 24;
const DEEPEST_INDENT = 40;

export function attributeNodes(attributes) {
  return attributes.map(([name, value]) => [
    " ",
    element(
      "span",
      { "data-attribute": name },
      element("span", { class: "function" }, name),
      "=",
      element("span", { class: "string" }, `"${value}"`),
    ),
  ]);
}

function startTag({ tag, attributes }) {
  const name = element("span", { class: "keyword" }, tag);
  return element("span", { class: "markup" }, "<", name, attributeNodes(attributes), ">");
}

/** A foldable view of a source's tree, in which a click picks an element or an attribute. */
export class TreeView {
  #lines;
  #parents = [];
  #folded = new Set();
  #matched = new Set();
  #visible = [];
  #list;

  /** `pick` is given the `line`, the `tag` and perhaps the `attribute` that the user chooses. */
  constructor(lines, pick) {
    this.#lines = lines;
    const open = [];
    for (const [number, { depth }] of lines.entries()) {
      open[depth] = number;
      this.#parents.push(open[depth - 1]);
    }
    this.#list = new VirtualList(
      { role: "tree", class: "tree", "aria-label": "The source's tree" },
      {
        height: LINE_HEIGHT,
        draw: (index) => this.#draw(this.#visible[index]),
        open: (index, { target }) => {
          const number = this.#visible[index];
          if (target.matches(".fold")) this.#fold(number, !this.#folded.has(number));
          else pick(this.#clickAt(number, target));
        },
      },
    );
    this.node = this.#list.node;
    this.node.addEventListener("keydown", (event) => this.#onKey(event));
    this.#refresh();
  }

  mark(numbers) {
    this.#matched = new Set(numbers);
    this.#list.redraw();
  }

  reveal(number) {
    for (let at = this.#parents[number]; at !== undefined; at = this.#parents[at]) {
      this.#folded.delete(at);
    }
    this.#refresh();
    this.#list.moveTo(this.#visible.indexOf(number), { centre: true });
    // A deep line begins far to the right, in a narrow pane out of sight.
    const line = this.node.querySelector(".current");
    const indent = line ? parseFloat(getComputedStyle(line).paddingLeft) : 0;
    this.node.scrollLeft = indent - this.node.clientWidth / 6;
  }

  #hasChildren(number) {
    return this.#parents[number + 1] === number;
  }

  #fold(number, isFolded) {
    this.#folded[isFolded ? "add" : "delete"](number);
    this.#refresh();
  }

  #refresh() {
    this.#visible = [];
    let deepest = Infinity;
    for (const [number, { depth }] of this.#lines.entries()) {
      if (depth > deepest) continue;
      deepest = this.#folded.has(number) ? depth : Infinity;
      this.#visible.push(number);
    }
    this.#list.redraw(this.#visible.length);
  }

  #onKey(event) {
    const number = this.#visible[this.#list.current];
    const isOpen = this.#hasChildren(number) && !this.#folded.has(number);
    if (event.key === "ArrowRight" && this.#folded.has(number)) this.#fold(number, false);
    else if (event.key === "ArrowLeft" && isOpen) this.#fold(number, true);
    else if (event.key === "ArrowLeft") this.reveal(this.#parents[number] ?? number);
    else return;
    event.preventDefault();
  }

  #clickAt(number, target) {
    const line = this.#lines[number].tag ? number : this.#parents[number];
    const attribute = target.closest("[data-attribute]")?.dataset.attribute ?? "";
    return { line, tag: this.#lines[line].tag, attribute };
  }

  #draw(number) {
    const line = this.#lines[number];
    const hasChildren = this.#hasChildren(number);
    const node = element(
      "div",
      {
        role: "treeitem",
        "aria-level": line.depth + 1,
        "aria-expanded": hasChildren && String(!this.#folded.has(number)),
        "aria-selected": String(this.#matched.has(number)),
      },
      element("span", { class: hasChildren ? "fold" : "leaf" }),
      line.tag && startTag(line),
      line.text,
    );
    node.style.setProperty("--depth", Math.min(line.depth, DEEPEST_INDENT));
    return node;
  }
}
