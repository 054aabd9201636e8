// The server's side of the Get rows tab.

import { call, streamRows } from "../api/client.js";

export async function ask(route, body, signal) {
  return (await call(`console/listing/${route}`, body, signal)).json();
}

export function readRows(route, body, listener, ...control) {
  return streamRows(`console/listing/${route}`, body, listener, ...control);
}

/** The pages that one reading fetches. The server keeps them under a key that none can guess. */
export function newArchive() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const key = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return { key, began: new Date(), isWhole: false };
}
