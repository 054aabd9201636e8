// Calls to the picker's routes.

export class Refusal extends Error {
  constructor(status, {detail, remedy}) {
    super(typeof detail === "string" ? detail : `the server answered ${status}`);
    Object.assign(this, {status, remedy});
  }
}

export async function call(route, body, method = body ? "POST" : "GET") {
  const request = {method, headers: {"content-type": "application/json"}, body: JSON.stringify(body)};
  const response = await fetch(`/edit/${route}`, request).catch(() => {
    const remedy = "start it again on the same port; your changes stay in this tab";
    throw new Refusal(0, {detail: "webquery does not answer", remedy});
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refusal(response.status, answer);
  return answer;
}
