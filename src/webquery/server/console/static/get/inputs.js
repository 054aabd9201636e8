// The boxes of the Get rows tab, as the arguments of `get` and as the fields of a link.

const PLAIN_HTTP = /^(?:localhost|[\d.]+|\[[\da-f:]+\])(?:[:/]|$)/i;

/** Complete a URL as a browser's address bar does. */
export function withScheme(typed) {
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(typed)) return typed;
  return `${PLAIN_HTTP.test(typed) ? "http" : "https"}://${typed}`;
}

export function sourceIn({ elements: { url, search, details } }) {
  return { url: url.value.trim(), search: search.value.trim() || null, details: details.checked };
}

/** `wanted` has the arguments of `get`, and `draft` the query if the user has shaped it. */
export function toFields({ url, search, details, number, like }, draft) {
  const { query, ...shape } = draft ?? {};
  const fields = {
    search,
    details: details && "yes",
    list: number && String(number),
    like: like?.value,
    query,
    shape: query && JSON.stringify(shape),
  };
  return { url, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) };
}

/** Fill in the form, and give what `toFields` took. */
export function fromFields(form, { url = "", search = "", details, list, like, query, shape }) {
  form.elements.url.value = url;
  form.elements.search.value = search;
  form.elements.details.checked = Boolean(details);
  const wanted = {
    ...sourceIn(form),
    number: Number(list) || null,
    ...(like && { like: { value: like } }),
  };
  return { wanted, draft: query && shape ? draftOf(query, shape) : null };
}

function draftOf(query, shape) {
  try {
    const draft = { ...JSON.parse(shape), query };
    return draft.spec.options ? draft : null;
  } catch {
    return null; // Anyone can write a link.
  }
}
