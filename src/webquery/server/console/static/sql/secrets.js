// Finds what may be a password or a token in a query and its parameters. It changes nothing.

import { credentialsIn, looksRandom, meansPassword, meansSecret } from "../keeping/secrets.js";
import { parameterNames, tokenize } from "./tokens.js";

const CLAUSE_ENDS = /^(?:,|;|AND|OR|FROM|WHERE|GROUP|ORDER|LIMIT|UNION|JOIN|THEN|AS)$/i;
const REQUESTS = ["REQUEST", "GRAPHQL"];
const SCHEME = /^'\w{1,10} '$/; // As in 'Bearer ' || $token.

const opens = ({ text }) => "([{".includes(text);
const closes = ({ text }) => ")]}".includes(text);
const unquoted = (text) => text.replace(/^[eE]?['"]|['"]$/g, "");

/** Give the tokens that mean something, each with the `call` or bracket in which it stands. */
function placed(allTokens) {
  const tokens = allTokens.filter(({ kind }) => kind !== "space" && kind !== "comment");
  const calls = [];
  return tokens.map((token, at) => {
    const [name, before] = [1, 2].map((back) => tokens[at - back]?.text.toUpperCase());
    if (opens(token)) {
      const call = token.text !== "(" ? token.text : name === "ALL" ? before : name;
      calls.push({ call, inRequest: REQUESTS.includes(call) || calls.at(-1)?.inRequest });
    }
    if (closes(token)) calls.pop();
    return { ...token, ...calls.at(-1) };
  });
}

function valueAt(tokens, start) {
  let end = start;
  for (let depth = 0; end < tokens.length; end++) {
    depth += opens(tokens[end]) - closes(tokens[end]);
    if (depth < 0 || (depth === 0 && CLAUSE_ENDS.test(tokens[end].text))) break;
  }
  return tokens.slice(start, end);
}

/** Yield each condition of a SUBMIT, and each other `name = value` whose name means a secret. */
function* assignments(tokens) {
  for (const [at, { kind, text, call, inRequest }] of tokens.entries()) {
    const next = tokens[at + 1]?.text;
    const isSecret = inRequest || call === "{" ? meansSecret : meansPassword;
    if (call === "SUBMIT") {
      if (text !== "(" && text !== ",") continue;
      const condition = valueAt(tokens, at + 1);
      const sign = condition.findIndex((token) => token.text === "=");
      const caption = condition.slice(0, Math.max(sign, 1));
      const value = condition.slice(sign < 0 ? 1 : sign + 1);
      yield { name: caption.map((token) => unquoted(token.text)).join(" "), inSubmit: true, value };
    } else if (/^AS$/i.test(next) && meansPassword(tokens[at + 2]?.text ?? "")) {
      yield { name: unquoted(tokens[at + 2].text), value: [tokens[at]] };
    } else if (kind !== "parameter" && call !== "NEXT" && /^(?:=>?|:)$/.test(next)) {
      if (isSecret(text)) yield { name: unquoted(text), value: valueAt(tokens, at + 2) };
    }
  }
}

/** The parameters that hold a password, by their own name or by the field that they fill. */
export function secretParameters(allTokens) {
  const secret = [...assignments(placed(allTokens))].filter(({ name }) => meansSecret(name));
  const filling = secret.flatMap(({ value }) => parameterNames(value));
  return new Set([...parameterNames(allTokens).filter(meansSecret), ...filling]);
}

/** Yield `{token, reason}` for each place in the text. `isValue` if the token is all of it. */
function* inText(allTokens, tokens) {
  for (const { name, inSubmit, value } of assignments(tokens)) {
    if (!meansSecret(name)) continue;
    const computed = inSubmit && value.find(({ kind }) => kind === "word");
    if (computed) yield { token: computed, reason: `computes “${name}”, which may be anywhere` };
    for (const token of value) {
      const isText = token.kind === "string" && token.text !== "''" && !SCHEME.test(token.text);
      const isSent = inSubmit || token.inRequest;
      if (isText || (isSent && ["number", "quoted"].includes(token.kind))) {
        yield { token, reason: `gives a value for “${name}”`, isValue: true };
      }
    }
  }
  for (const token of tokens.filter(({ kind }) => kind === "string" || kind === "quoted")) {
    const text = unquoted(token.text);
    const isKey = token.inRequest && looksRandom(text);
    const reason = isKey ? "sends what looks like a key" : credentialsIn(text)?.reason;
    if (reason) yield { token, reason, isValue: true };
  }
  for (const token of allTokens.filter(({ kind }) => kind === "comment")) {
    if (meansPassword(token.text) || credentialsIn(token.text)) {
      yield { token, reason: "has a comment that may give a password" };
    }
  }
}

/** Say why a parameter may be secret by the place where it is used. */
function reasonOfUse(tokens, at) {
  const [first, second] = [-1, 1].map((side) =>
    tokens[at + side]?.text === "|" ? unquoted(tokens[at + 3 * side]?.text ?? "") : "",
  );
  if (credentialsIn(`${first}x${second}`) || second.startsWith("@")) {
    return "becomes a URL's credentials";
  }
  const isUrl = REQUESTS.includes(tokens[at - 2]?.text.toUpperCase());
  return tokens[at].inRequest && !isUrl ? "is sent in a request, and may be a key" : null;
}

function parameterReasons(allTokens, tokens) {
  const reasons = new Map();
  const add = (names, reason) => reason && names.forEach((name) => reasons.set(name, reason));
  for (const [at, token] of tokens.entries()) {
    if (token.kind === "parameter") add(parameterNames([token]), reasonOfUse(tokens, at));
  }
  for (const { name, inSubmit, value } of assignments(tokens)) {
    // A caption in an unknown language may mean a password too.
    if (inSubmit) add(parameterNames(value), `fills in “${name}”, which may be a password`);
  }
  add(secretParameters(allTokens), "has the name or the place of a password");
  return reasons;
}

/** Give findings as `LeftOut` takes them. One in the text has its `token`. */
export function secretsOf({ query, params }) {
  const allTokens = tokenize(query);
  const tokens = placed(allTokens);
  const places = new Map([...inText(allTokens, tokens)].map((each) => [each.token.index, each]));
  const ofText = [...places.values()].map((found) => ({
    ...found,
    field: "query",
    label: "The whole query",
    where: `line ${query.slice(0, found.token.index).split("\n").length}`,
    text: found.token.text,
  }));
  const reasons = parameterReasons(allTokens, tokens);
  const ofValues = Object.entries(params).flatMap(([name, value]) => {
    const reason = reasons.get(name) ?? (looksRandom(value) && "looks like a key");
    const found = credentialsIn(value) ?? (value && reason && { reason });
    return found ? [{ field: `$${name}`, label: `$${name}`, ...found }] : [];
  });
  return [...ofText, ...ofValues];
}
