// Writes the SUBMIT step for what the user has filled in, and the query round it.

import { sqlName, sqlString } from "../sql/tokens.js";

const ONE_LINE = 72;

// Only a number that SQL would send with the very same digits goes without quotes.
const bound = (text) => (/^(?:0|-?[1-9]\d{0,14})$/.test(text) ? text : sqlString(text));

function comparison({ operator, text, low, high, several, flag, parameter }) {
  if (parameter) return `= $${parameter}`;
  if (flag !== undefined) return `= ${flag}`;
  if (several) return several.length ? `IN (${several.map(sqlString).join(", ")})` : "= []";
  if (text !== undefined) return `${operator ? `${sqlString(operator)} ` : ""}= ${sqlString(text)}`;
  if (high === undefined) return `>= ${bound(low)}`;
  return low === undefined ? `<= ${bound(high)}` : `BETWEEN ${bound(low)} AND ${bound(high)}`;
}

/** Each entry has a `caption`, and what was filled in for it. `within` names the form. */
export function submitStep(entries, { within, getsAll }) {
  const parts = entries.map((entry) => `${sqlName(entry.caption)} ${comparison(entry)}`);
  const opening = getsAll ? "SUBMIT ALL(" : "SUBMIT(";
  const fits = opening.length + parts.join(", ").length < ONE_LINE;
  const step = `${opening}${parts.join(fits ? ", " : ",\n       ")})`;
  return within ? `${step} WITHIN ${sqlString(within)}` : step;
}

/**
 * A search gives its results as rows, and another form the page that answers it. The step is not
 * indented, as that would change a value with a line break.
 */
export function queryWith(step, { isSearch }) {
  const pages = `FROM Document p SUCH THAT $url\n${step}`;
  if (!isSearch) return `SELECT p.url, p.title, p.markdown\n${pages} p`;
  return `SELECT r.*\n${pages}\n[next]* p,\n     Record r SUCH THAT base = p MATCHES AUTO`;
}
