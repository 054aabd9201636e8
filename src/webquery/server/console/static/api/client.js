// Calls to the server. URLs are relative, so the console also works under a proxy's prefix.

const ROW = /^\{\s*"row"\s*:\s*/;
const JSON_TYPE = { type: "application/json" };

/** A failed call to the server, with the fields of its problem+json. */
export class ApiError extends Error {
  constructor({ detail, remedy, span, code }) {
    super(detail);
    Object.assign(this, { detail, remedy, span, code });
  }
}

/** Post `body`, a Blob as it is and anything else as JSON. A failure is an ApiError. */
export async function call(path, body, signal) {
  // fetch refuses a URL with a password, which the page's own may have.
  const url = new URL(path, location.origin + location.pathname);
  const request = {
    signal,
    method: "POST",
    body: body instanceof Blob ? body : new Blob([JSON.stringify(body)], JSON_TYPE),
  };
  const response = await fetch(url, request).catch((error) => {
    const remedy = "check that `webquery serve` is still running";
    throw signal?.aborted ? error : new ApiError({ detail: "The server did not answer", remedy });
  });
  if (response.ok) return response;
  if (response.headers.get("Content-Type")?.includes("problem+json")) {
    throw new ApiError(await response.json());
  }
  throw new ApiError({ detail: `The server answered ${response.status} ${response.statusText}` });
}

async function* lineBatches(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    // streamRows notices a response that breaks off, because its report never comes.
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield lines;
  }
}

/**
 * Pass the columns, each row and the progress to `listener`, and return the report.
 * A row stays JSON text, as parsing would round big integers and decimals.
 * `signal` and `onStop` are those of a RequestRunner.
 */
export async function streamRows(path, body, listener, signal, onStop) {
  const response = await call(path, body, signal);
  // The server then ends the query with the rows of the pages that it has, and a report.
  const wrapUp = async () => {
    const answer = await call(`console/stop/${response.headers.get("Webquery-Call")}`, {});
    return (await answer.json()).found;
  };
  let report;
  for await (const lines of lineBatches(response)) {
    signal.throwIfAborted();
    for (const line of lines) {
      const prefix = ROW.exec(line);
      if (prefix) {
        listener.addRow(line.slice(prefix[0].length, line.lastIndexOf("}")));
        continue;
      }
      const message = JSON.parse(line);
      if (message.error) throw new ApiError(message.error);
      if (message.columns) listener.setColumns(message.columns);
      if (message.types) listener.setTypes(message.types);
      if (message.listing) listener.setListing(message.listing);
      if (message.progress) {
        listener.setProgress(message.progress);
        onStop?.(wrapUp);
      }
      report ??= message.report;
    }
  }
  if (report) return report;
  signal.throwIfAborted();
  throw new ApiError({ detail: "The result was cut off before its end", remedy: "run it again" });
}

export function runSql(query, params, listener, ...control) {
  return streamRows("sql", { query, params, progress: true }, listener, ...control);
}

export async function readOutline(request, click, signal) {
  const path = click ? `console/outline?${new URLSearchParams(click)}` : "console/outline";
  return (await call(path, request, signal)).json();
}

export async function readMatchTable(request) {
  return (await call("console/matches", request)).json();
}

export async function readForms(url, signal) {
  return (await call("console/forms", { data: url }, signal)).json();
}
