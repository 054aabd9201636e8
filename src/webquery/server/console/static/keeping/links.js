// A tool's inputs as a link. They go in the URL's fragment, which no server or log receives.

import { toast } from "../ui/notices.js";
import { leftOutText } from "./left-out.js";

const VERSION = "1";

/**
 * Give the fields in the page's URL, or null if it has none that this console can read.
 * They leave the URL, or a reload would put them back in place of later edits.
 */
export function takeSharedFields() {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (fields.v !== VERSION) return null;
  history.replaceState(null, "", location.href.split("#", 1)[0]);
  return fields;
}

export async function copyLink(tool, fields) {
  const link = new URL(location.origin + location.pathname);
  link.hash = new URLSearchParams({ v: VERSION, tool, ...fields });
  const about = `It does not run by itself. ${leftOutText(fields)}`;
  try {
    await navigator.clipboard.writeText(link.href);
    toast(`Link copied. ${about}`);
  } catch {
    // Plain HTTP has no clipboard, except on loopback.
    prompt(`Copy this link. ${about}`, link.href);
  }
}
