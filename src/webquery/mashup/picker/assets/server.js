// Calls to the picker's routes.

// A failed call, with the HTTP status (0 if there was no response) and the server's remedy.
export class PickerError extends Error {
  constructor(status, {detail, remedy}) {
    super(typeof detail === "string" ? detail : `the server responded with ${status}`);
    Object.assign(this, {status, remedy});
  }
}

export async function call(route, body, {method = body ? "POST" : "GET", signal} = {}) {
  const request = {method, signal, headers: {"content-type": "application/json"}, body: JSON.stringify(body)};
  const response = await fetch(`/edit/${route}`, request).catch(() => {
    const remedy = "start it again on the same port; your changes stay in this tab";
    throw new PickerError(0, {detail: "webquery does not respond", remedy});
  });
  const result = await response.json().catch(() => ({}));
  if (!response.ok) throw new PickerError(response.status, result);
  return result;
}
