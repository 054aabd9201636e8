// A report's verdict, what it rests on and the effect of its gaps, in words.

import { counted } from "../ui/format.js";

const LABELS = {
  verified: "Complete and verified",
  complete: "Complete",
  unverified: "Complete, not verified",
  "more-pages": "Complete, but more pages exist",
};
const ROWS = {
  "may-lack": "Rows may be missing.",
  "may-be-wrong": "Rows may be missing, and some that are shown may not belong.",
};
const COLUMNS = {
  "at-least": "At least what is shown",
  "at-most": "At most what is shown",
  unsure: "May be wrong or missing",
};

export function verdictLabel({ verdict, gaps }) {
  return LABELS[verdict] ?? `Incomplete: ${counted(gaps.length, "gap")}`;
}

/** The first gap and each listing's evidence. A query's only range needs no name. */
export function basisLines({ basis, gaps, listings }) {
  const awaited = gaps.find(({ code, url }) => code === "stopped" && url);
  const [gap] = gaps.filter(({ code }) => code !== "stopped");
  const [range, other] = new Set(listings.map((listing) => listing.range));
  const unnamed = (line) =>
    !other && line.startsWith(`${range}: `) ? line.slice(range.length + 2) : line;
  return [
    awaited && `Stopped while waiting for ${awaited.url}`,
    ...basis.split("\n").map(unnamed),
    gap &&
      `${gaps.length > 1 ? "The first gap" : "The gap"}: ${gap.detail}${gap.url ? ` (${gap.url})` : ""}`,
  ].filter(Boolean);
}

export function effectLines({ complete, effect }) {
  if (complete) return [];
  const lines = Object.entries(COLUMNS).map(([kind, words]) => {
    const names = Object.keys(effect.columns).filter((name) => effect.columns[name] === kind);
    return names.length > 0 && `${words}: ${names.join(", ")}.`;
  });
  const all = [ROWS[effect.rows], ...lines].filter(Boolean);
  return all.length ? all : ["The gaps do not change this result."];
}
