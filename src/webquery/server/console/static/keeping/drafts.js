// What is in the tools' boxes, kept across a reload. It ends with the browser's tab.

import { toast } from "../ui/notices.js";
import { leftOutText } from "./left-out.js";

const PREFIX = "webquery-draft-1-";

function stored(name) {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + name));
  } catch {
    return null; // Storage is turned off.
  }
}

function store(name, value) {
  try {
    sessionStorage.removeItem(PREFIX + name);
    sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // Storage is turned off, or a pasted document is too large for it.
  }
}

/** Bring back the tab and the inputs from before a reload, and keep them for the next one. */
export function keepDrafts(tabs, tools) {
  tabs.show(stored("tab"));
  for (const [name, tool] of Object.entries(tools)) {
    const fields = stored(name);
    if (!fields) continue;
    tool.fields = fields;
    tool.leftOut.allow(); // What was kept in spite of a finding, the user has allowed.
    tool.resume?.(fields);
    if (name === tabs.current) toast(leftOutText(fields));
  }
  addEventListener("pagehide", () => {
    store("tab", tabs.current);
    for (const [name, tool] of Object.entries(tools)) store(name, tool.leftOut.keptFields);
  });
  addEventListener("beforeunload", (event) => {
    if (Object.values(tools).some(({ leftOut }) => leftOut.losesQuery)) event.preventDefault();
  });
}
