// Reads SQL as tokens, and writes strings and names. It never fails: the server validates.

const wordSet = (words) => new Set(words.trim().split(/\s+/));

const KEYWORDS = wordSet(`
  ALL ANALYZE AND ANTI ANY AS ASC BETWEEN BY CASE CAST CROSS DESC DISTINCT ELSE END EXCEPT EXCLUDE
  EXISTS EXPLAIN FALSE FILTER FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTERVAL IS JOIN
  LATERAL LEFT LIKE LIMIT NOT NULL OFFSET ON OR ORDER OUTER OVER PARTITION PIVOT QUALIFY RECURSIVE
  RIGHT SELECT SEMI THEN TRUE UNION USING VALUES WHEN WHERE WINDOW WITH
  COLUMNS CONFORMS CONTAINS DEFINE EXPECT LINK MATCHES MENTIONS OPTIONAL REQUIRED SUCH THAT TO
  WITHIN`);
const RANGES = wordSet("ANCHOR CONDITION DOCUMENT RECORD RESOURCE SECTION");
const STEPS = wordSet("CHOOSE SUBMIT");

const TOKEN = new RegExp(
  [
    String.raw`(?<space>\s+)`,
    String.raw`(?<comment>--.*|/\*[^]*?(?:\*/|$))`,
    String.raw`(?<string>[eE]'(?:[^'\\]+|\\[^]|'')*'?|'(?:[^']+|'')*'?` +
      String.raw`|\$(?<tag>(?:[\p{L}_]\w*)?)\$[^]*?(?:\$\k<tag>\$|$))`,
    String.raw`(?<quoted>"(?:[^"]+|"")*"?)`,
    String.raw`(?<parameter>\$[\p{L}\p{N}_]+)`,
    String.raw`(?<number>\d[\d_]*(?:\.\d*)?(?:[eE][-+]?\d+)?)`,
    String.raw`(?<word>[\p{L}_][\p{L}\p{N}_$]*)`,
    String.raw`(?<step>[-=#]>[*+?]?|\[next\][*+?]?)`,
    String.raw`(?<symbol>[^])`,
  ].join("|"),
  "gu",
);

function wordKind(word, before, after) {
  if (before === ".") return "word";
  if (KEYWORDS.has(word)) return "keyword";
  if (RANGES.has(word) && after !== ".") return "range";
  if (STEPS.has(word)) return "step";
  return after === "(" ? "function" : "word";
}

/** Give `{kind, text, index}` for each token. Together they are the whole text. */
export function tokenize(sql) {
  return Array.from(sql.matchAll(TOKEN), ({ 0: text, index, groups }) => {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    if (kind !== "word") return { kind, text, index };
    const [before, after] = [sql[index - 1], sql[index + text.length]];
    return { kind: wordKind(text.toUpperCase(), before, after), text, index };
  });
}

const parameterName = (token) => token.text.slice(1).toLowerCase();

export function parameterNames(tokens) {
  return [...new Set(tokens.filter(({ kind }) => kind === "parameter").map(parameterName))];
}

export const sqlString = (text) => `'${text.replaceAll("'", "''")}'`;

export function sqlName(text) {
  const isPlain = /^[a-z_]\w*$/i.test(text) && wordKind(text.toUpperCase()) === "word";
  return isPlain ? text : `"${text.replaceAll('"', '""')}"`;
}
