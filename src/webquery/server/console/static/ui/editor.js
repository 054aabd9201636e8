// A text area over a coloured copy of its text, so typing, undo and screen readers stay native.

import { element, setChildren } from "./dom.js";

const LONGEST_COLOURED = 30_000;
const uncoloured = (text) => [{ kind: "word", text }];

/** A text area with syntax colouring and a mark at the position of an error. */
export class CodeEditor {
  #area;
  #copy = element("div", { class: "copy", "aria-hidden": "true" });
  #tokenize;
  #errorSpan = null;

  constructor(area, tokenize = uncoloured) {
    this.#area = area;
    this.#tokenize = tokenize;
    area.rows = 1;
    area.before(this.#copy);
    area.addEventListener("input", () => this.markError(null));
    area.addEventListener("keydown", (event) => this.#keepIndent(event));
    this.#paint();
  }

  get text() {
    return this.#area.value;
  }

  /** Replace the text as if by typing, so that undo brings the old one back. */
  set text(text) {
    this.#area.focus({ preventScroll: true });
    this.#area.select();
    const canType = document.activeElement === this.#area && text.length < LONGEST_COLOURED;
    if (canType && document.execCommand("insertText", false, text)) return;
    this.#area.value = text;
    this.#area.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** `span` counts code points, as the server does; JavaScript counts UTF-16 units. */
  markError(span) {
    this.#errorSpan = span ? this.#toUtf16(span) : null;
    this.#area.ariaInvalid = Boolean(span);
    this.#paint();
    if (!span) return;
    this.#area.focus();
    this.#area.setSelectionRange(this.#errorSpan.start, this.#errorSpan.start);
    this.#copy.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }

  #toUtf16({ start, end }) {
    const points = [...this.text];
    const units = (count) => points.slice(0, count).join("").length;
    return { start: units(start), end: Math.max(units(end), units(start) + 1) };
  }

  #keepIndent(event) {
    const isPlainEnter = event.key === "Enter" && !event.ctrlKey && !event.metaKey;
    if (!isPlainEnter || event.isComposing || event.defaultPrevented) return;
    const before = this.text.slice(0, this.#area.selectionStart);
    const [indent] = before.slice(before.lastIndexOf("\n") + 1).match(/^[ \t]*/);
    if (indent && document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }

  #paint() {
    const tokens = (this.text.length > LONGEST_COLOURED ? uncoloured : this.#tokenize)(this.text);
    const lines = [element("div")];
    let at = 0;
    // The last line break gives an error at the very end a place to be shown.
    for (const { kind, text } of [...tokens, { kind: "space", text: "\n" }]) {
      for (const piece of text.split(/(\n)/).filter(Boolean)) {
        lines.at(-1).append(...this.#painted(piece, kind, at));
        if (piece === "\n") lines.push(element("div"));
        at += piece.length;
      }
    }
    setChildren(this.#copy, lines.slice(0, -1));
  }

  #painted(piece, kind, at) {
    const from = Math.max((this.#errorSpan?.start ?? 0) - at, 0);
    const to = Math.min((this.#errorSpan?.end ?? 0) - at, piece.length);
    if (piece === "\n") return from < to ? [element("mark", {}, " ")] : [];
    const parts =
      from < to
        ? [piece.slice(0, from), element("mark", {}, piece.slice(from, to)), piece.slice(to)]
        : [piece];
    return kind === "word" || kind === "space" ? parts : [element("span", { class: kind }, parts)];
  }
}
