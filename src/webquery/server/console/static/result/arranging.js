// Sorts and filters the rows that the browser holds. Nothing is fetched again.

import { cellsOf, isNull, isNumber, textOf } from "./cells.js";

const collator = new Intl.Collator(undefined, { numeric: true });
const DECIMAL = /^(-?\d+)(?:\.(\d+))?$/;
const COMPARISONS = {
  "<=": (sign) => sign <= 0,
  ">=": (sign) => sign >= 0,
  "!=": (sign) => sign !== 0,
  "<": (sign) => sign < 0,
  ">": (sign) => sign > 0,
  "=": (sign) => sign === 0,
};

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Compare the texts of two numbers, also in the digits that a double loses. */
function compareNumbers(one, other) {
  const difference = one === other ? 0 : Number(one) - Number(other);
  if (difference || one === other) return difference;
  const parts = [one, other].map((text) => DECIMAL.exec(text));
  if (parts.includes(null)) return 0;
  const [a, b] = parts.map(([, whole, places = ""]) => BigInt(whole + places.padEnd(40, "0")));
  return Number(a - b);
}

function sortKey(cell) {
  return isNull(cell) ? null : { isNumber: isNumber(cell), text: textOf(cell) };
}

function compareKeys(one, other) {
  if (one.isNumber !== other.isNumber) return other.isNumber - one.isNumber;
  return (one.isNumber ? compareNumbers : collator.compare)(one.text, other.text);
}

/** NULLs come last in both directions, and equal rows keep their order. */
function sorted(rows, { at, direction }) {
  const sign = direction === "ascending" ? 1 : -1;
  return rows
    .map((row) => ({ row, key: sortKey(cellsOf(row)[at]) }))
    .sort((a, b) => (a.key && b.key ? sign * compareKeys(a.key, b.key) : !a.key - !b.key))
    .map(({ row }) => row);
}

const holds = (cell, word) => !isNull(cell) && folded(textOf(cell)).includes(word);

function compares(cell, operator, value) {
  if (operator === ":") return holds(cell, value);
  if (isNull(cell)) return operator === "!=";
  const areNumbers = isNumber(cell) && Number.isFinite(Number(value));
  const sign = (areNumbers ? compareNumbers : collator.compare)(folded(textOf(cell)), value);
  return COMPARISONS[operator](sign);
}

/** Give a test of a row's cells for each term: a word, a "phrase", `price < 20` or `title: sea`. */
function termsOf(filter, columns) {
  const names = columns.map(folded);
  const choices = names.map((name) => name.replace(/[^\w\s]/g, "\\$&")).join("|");
  const operators = [...Object.keys(COMPARISONS), ":"].join("|");
  const term = new RegExp(
    `(?:(${choices})\\s*(${operators})\\s*|(?=\\S))(?:"([^"]*)"?|(\\S*))`,
    "g",
  );
  return Array.from(folded(filter).matchAll(term), ([, name, operator, phrase, word]) => {
    const [at, value] = [names.indexOf(name), phrase ?? word];
    if (!value) return () => true;
    if (operator) return (cells) => compares(cells[at], operator, value);
    return (cells) => cells.some((cell) => holds(cell, value));
  });
}

/** Give the rows that pass `filter`, in `order`; `rows` itself if neither is set. */
export function arranged({ columns, rows }, filter, order) {
  const terms = termsOf(filter, columns);
  const passes = (cells) => terms.every((test) => test(cells));
  const kept = terms.length ? rows.filter((row) => passes(cellsOf(row))) : rows;
  return order ? sorted(kept, order) : kept;
}
