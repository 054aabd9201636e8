// The description that is being edited, in the form that the server reads and writes.

const typedUrls = new WeakMap();

export const nameOf = (target) => target.title || target.name;
export const typedUrl = (target) => typedUrls.get(target) ?? target.start_page ?? "";

export function wholeUrl(target) {
  const typed = typedUrl(target).trim();
  return /^[\w-]+(\.(?!html?\b)[\w-]+)+(\/|$)/.test(typed) ? `https://${typed}` : typed;
}

// A new part gets its start page when that first opens. After that, the field is the start page.
export function typeUrl(target, text) {
  typedUrls.set(target, text);
  if (target.start_page !== null) target.start_page = wholeUrl(target);
}

const isBegun = (target) => target.start_page !== null || Boolean(target.query);
export const toSave = (description) => ({...description, targets: description.targets.filter(isBegun)});
export const unopened = ({targets}) => targets.filter((each) => !isBegun(each) && typedUrl(each).trim());

export function addTarget({targets}, query) {
  const stem = query === null ? "page" : "query";
  let number = targets.length + 1;
  while (targets.some(({name}) => name === stem + number)) number++;
  targets.push({name: stem + number, title: null, start_page: null, contents: [], query});
  return targets.at(-1);
}

// `boxes` maps the names of the preview's frames to their places. A part without one is unplaced.
export function place({targets}, boxes) {
  for (const target of targets) {
    const live_box = boxes.get(`${target.name} (live)`) ?? null;
    Object.assign(target, {left: null, top: null, live_box}, boxes.get(target.name));
  }
}
