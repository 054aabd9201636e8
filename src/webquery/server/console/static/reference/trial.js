// Sends a call that was filled in on the API's page, and shows the response as it comes.

import { element, setChildren } from "../ui/dom.js";
import { formatNumber } from "../ui/format.js";

const LONGEST_SHOWN = 100_000;

/** The URL is relative to the page's, as under a proxy's prefix, and has none of its password. */
export const serverUrl = (path) => new URL(`.${path}`, location.origin + location.pathname);

/** JSON goes as it was typed, since parsing would round its numbers. The server judges the rest. */
function jsonValue(text, { type }) {
  try {
    JSON.parse(text);
    return type === "string" ? JSON.stringify(text) : text;
  } catch {
    return JSON.stringify(text);
  }
}

export function requestOf({ method, path, requestBody }, inputs, values) {
  const url = serverUrl(path);
  const members = [];
  for (const { name, schema, in: place } of inputs) {
    const text = values.get(name);
    if (text && place) url.searchParams.append(name, text);
    else if (text) members.push(`${JSON.stringify(name)}: ${jsonValue(text, schema)}`);
  }
  return { method, url, body: requestBody && `{${members.join(", ")}}` };
}

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlCommand({ url, body }, security) {
  return [
    `curl ${shellWord(url.href)}`,
    security?.length && '-H "Authorization: Bearer $TOKEN"',
    body && "-H 'Content-Type: application/json'",
    body && `-d ${shellWord(body)}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

export async function send({ method, url, body }, view, signal) {
  setChildren(view);
  const headers = body && { "Content-Type": "application/json" };
  const response = await fetch(url, { method, body, headers, signal });
  const told = [...response.headers].filter(([name]) => /^(?:content-type|webquery-)/.test(name));
  const status = `${response.status} ${response.statusText}`;
  const text = element("pre", { tabindex: 0, "aria-label": "The response's body" });
  setChildren(
    view,
    element("b", { class: `tag ${response.ok ? "good" : "bad"}`, role: "status" }, status),
    told.map(([name, value]) => element("small", {}, `${name}: ${value}`)),
    text,
  );
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let room = LONGEST_SHOWN; room >= 0;) {
    const { value, done } = await reader.read();
    if (done) return;
    text.append(value.slice(0, room));
    room -= value.length;
  }
  view.append(
    `The call was ended after ${formatNumber(LONGEST_SHOWN)} characters. curl gives all.`,
  );
}
