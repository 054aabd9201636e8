// A tool's inputs as a link. They go in the URL's fragment, which no server or log receives.

import { toast } from "./notices.js";

const VERSION = "1";

/** Give the fields in the page's URL, or null if it has none that this console can read. */
export function sharedFields() {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return fields.v === VERSION ? fields : null;
}

export async function copyLink(tool, fields) {
  const link = new URL(location.origin + location.pathname);
  link.hash = new URLSearchParams({ v: VERSION, tool, ...fields });
  try {
    await navigator.clipboard.writeText(link.href);
    toast("Link copied. It leaves out passwords, and does not run by itself.");
  } catch {
    // Plain HTTP has no clipboard, except on loopback.
    prompt("Copy this link. It leaves out passwords, and does not run by itself.", link.href);
  }
}
