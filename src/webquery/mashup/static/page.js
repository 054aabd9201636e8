// Asks for the parts, and shows each as it comes. What a part says is only ever shown as text.
import { arrange } from "./grid.js";

const SLOW = 4000;
const board = document.querySelector(".board");
const parts = new Map([...board.querySelectorAll(".part")].map((p) => [p.dataset.name, p]));
const cards = new Map();
const latest = new Map(); // For each part, the request whose response counts.

function setStatus(part, state, cause = "", remedy = "", retry = state === "failed") {
  part.dataset.state = state;
  part.ariaBusy = state === "loading";
  part.querySelector(".cause").textContent = cause;
  part.querySelector(".remedy").textContent = remedy ?? "";
  part.querySelector(".retry").hidden = !retry;
}

function setFooter(part, { summary, verdict, basis = [], gaps = [], notes = [] }) {
  const line = (className) => (textContent) =>
    Object.assign(document.createElement("p"), { className, textContent });
  const lines = [(summary ? [summary] : []).map(line("summary")), basis.map(line("basis")), gaps.map(line("gap")), notes.map(line("note"))];
  part.querySelector("footer").className = verdict ?? "";
  part.querySelector("footer").replaceChildren(...lines.flat());
}

function show(part, card) {
  cards.set(part, card);
  if (card.error) return setStatus(part, card.is_empty ? "empty" : "failed", card.error, card.remedy);
  const frame = document.createElement("iframe");
  frame.title = part.ariaLabel;
  frame.sandbox = part.dataset.sandbox;
  frame.referrerPolicy = "no-referrer";
  if (card.frame) frame.src = card.frame;
  else frame.srcdoc = card.html;
  part.querySelector(".view").prepend(frame);
  if (/^https?:/.test(card.source)) {
    const { href, host } = new URL(card.source);
    Object.assign(part.querySelector(".source"), { href, title: href, textContent: host });
  }
  setStatus(part, "ready");
  setFooter(part, card);
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}

async function load(wanted) {
  const request = new AbortController();
  const query = new URLSearchParams(board.dataset.query);
  const awaited = () => wanted.filter((part) => latest.get(part) === request);
  for (const part of wanted) {
    const earlier = latest.get(part);
    latest.set(part, request);
    // Retries that hang must not use up the browser's connections.
    if (![...latest.values()].includes(earlier)) earlier?.abort();
    query.append("name", part.dataset.name);
    part.querySelector("iframe")?.remove();
    setFooter(part, {});
    setStatus(part, "loading", "Loading…");
  }
  const began = Date.now();
  const clock = setInterval(() => {
    const waited = Date.now() - began;
    const cause = `Its site is slow: no response after ${Math.round(waited / 1000)} s.`;
    if (waited > SLOW) for (const part of awaited()) setStatus(part, "loading", cause, "", true);
  }, 1000);
  let problem = { detail: "webquery does not respond", remedy: "check that it is still running" };
  try {
    const response = await fetch(`/parts?${query}`, { signal: request.signal });
    if (!response.ok) problem = await response.json();
    else {
      for await (const line of linesOf(response)) {
        const card = JSON.parse(line);
        const part = parts.get(card.name);
        if (latest.get(part) === request && latest.delete(part)) show(part, card);
      }
    }
  } catch {
    // The parts that were still awaited are marked as failed below.
  }
  clearInterval(clock);
  for (const part of awaited()) setStatus(part, "failed", problem.detail, problem.remedy);
}

// A live part tells whether it found its areas.
addEventListener("message", ({ source, data }) => {
  const part = [...parts.values()].find((p) => p.querySelector("iframe")?.contentWindow === source);
  if (!part || !Array.isArray(data?.webquery)) return;
  const texts = (key) => data.webquery.flatMap((v) => (v?.[key] ? String(v[key]).slice(0, 500) : []));
  const card = cards.get(part);
  const [errors, notes] = [texts("error"), texts("note")];
  const lost = errors.length > 0 && errors.length === data.webquery.length;
  if (lost) setStatus(part, "failed", errors[0], texts("remedy")[0]);
  else if (data.webquery.every((v) => v?.empty || v?.error)) setStatus(part, "empty", "Nothing found.");
  else setStatus(part, "ready");
  const gaps = [...card.gaps, ...errors.slice(lost ? 1 : 0), ...texts("doubt")];
  setFooter(part, { gaps, notes: [...card.notes, ...notes] });
});

for (const part of parts.values()) {
  for (const button of part.querySelectorAll(".retry, .reload")) button.onclick = () => load([part]);
  const hasKeyword = new URLSearchParams(board.dataset.query).get("q");
  if (part.dataset.state === "waiting") {
    setStatus(part, "waiting", hasKeyword ? "Press Search to load this part." : "Type a keyword above.");
  }
}
if (parts.size) arrange(board, [...parts.values()]);
const due = [...parts.values()].filter((part) => part.dataset.state === "loading");
if (due.length) load(due);
else document.querySelector("[name=q]").focus();
