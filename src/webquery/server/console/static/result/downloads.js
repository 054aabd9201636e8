// The result as a file, with the same fields as `webquery sql` writes.

import { call } from "../api/client.js";
import { element } from "../ui/dom.js";
import { toast } from "../ui/notices.js";
import { cellsOf, isNull, isNumber, textOf } from "./cells.js";

const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const SIGNED_NUMBER = /^\s*[+-](?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?%?\s*$/;
// A semicolon or tab is the separator of some spreadsheets, where it would begin a new cell.
const NEEDS_QUOTES = /[",;\t\r\n]|^$/;
const ROWS_AT_A_TIME = 5000;

function csvText(text) {
  const escaped = FORMULA.test(text) && !SIGNED_NUMBER.test(text) ? `'${text}` : text;
  return NEEDS_QUOTES.test(escaped) ? `"${escaped.replaceAll('"', '""')}"` : escaped;
}

function csvField(cell) {
  if (isNull(cell)) return "";
  return isNumber(cell) ? cell : csvText(textOf(cell));
}

/** Give `convert` of each batch of rows as cells, and let the page breathe in between. */
async function inBatches(rows, convert) {
  const converted = [];
  for (let first = 0; first < rows.length; first += ROWS_AT_A_TIME) {
    converted.push(convert(rows.slice(first, first + ROWS_AT_A_TIME).map(cellsOf), first));
    await new Promise((resume) => setTimeout(resume));
  }
  return converted;
}

async function asCsv({ columns, rows }) {
  const line = (cells) => `${cells.map(csvField).join(",") || '""'}\r\n`;
  // Excel reads a file as UTF-8 only if it begins with this mark.
  const head = `\ufeff${columns.map(csvText).join(",")}\r\n`;
  const lines = await inBatches(rows, (batch) => batch.map(line).join(""));
  return new Blob([head, ...lines], { type: "text/csv;charset=utf-8" });
}

async function asJson({ columns, rows }) {
  const keys = columns.map((name) => JSON.stringify(name));
  const line = (cells) => `\n  {${cells.map((cell, at) => `${keys[at]}: ${cell}`).join(", ")}}`;
  const lines = await inBatches(rows, (batch, first) => (first ? "," : "") + batch.map(line));
  return new Blob(["[", ...lines, "\n]\n"], { type: "application/json" });
}

/** The server writes it, from the rows that it is sent. Without `types`, all is text. */
async function asParquet({ columns, types = [], rows }) {
  const sent = columns.map((name, at) => ({ name, type: types[at] ?? "VARCHAR", texts: [] }));
  await inBatches(rows, (batch) => {
    for (const [at, { type, texts }] of sent.entries()) {
      const read = type === "JSON" ? String : (cell) => textOf(cell).toWellFormed();
      texts.push(...batch.map((cells) => (isNull(cells[at]) ? null : read(cells[at]))));
    }
  });
  const json = new Blob([JSON.stringify({ columns: sent })]).stream();
  const packed = await new Response(json.pipeThrough(new CompressionStream("gzip"))).blob();
  return (await call("console/parquet", packed)).blob();
}

const WRITERS = { CSV: asCsv, JSON: asJson, Parquet: asParquet };

async function download(format, getResult) {
  const { name = "answer", isFiltered, report, ...result } = await getResult();
  const hasMore = report?.verdict === "more-pages";
  const parts = [
    report?.complete ? hasMore && "partial" : "incomplete",
    name,
    isFiltered && "filtered",
  ];
  // More rows may come while the file is written.
  const file = await WRITERS[format]({ ...result, rows: result.rows.slice() });
  const href = URL.createObjectURL(file);
  const fileName = `${parts.filter(Boolean).join("-")}.${format.toLowerCase()}`;
  element("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function explain({ code, message }) {
  const tooMany = "too many rows for the server's --max-request. CSV and JSON have no limit.";
  toast(`Not downloaded: ${code === "max-request" ? tooMany : message}`);
}

/**
 * A button for each format. `result()` gives or promises `{columns, rows, report}`, and perhaps
 * `types`, `name` and `isFiltered`. The file's name says "incomplete" unless the report is complete.
 */
export function downloadButtons(result) {
  return Object.keys(WRITERS).map((format) => {
    const onclick = () => download(format, result).catch(explain);
    const attributes = { type: "button", class: "download", "aria-label": `Download as ${format}` };
    return element("button", { ...attributes, onclick }, format);
  });
}
