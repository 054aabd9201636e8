// The bar that tells of a fault or a removal.
import {h} from "./dom.js";

const bar = document.querySelector("#alert");
const sentence = (text) => text.replace(/^[a-z](?=[a-z]* )/, (c) => c.toUpperCase()).replace(/[.?]?$/, (end) => end || ".");

export function dismiss() {
  bar.hidden = true;
}

// `offer` is the text of a button, which calls `accept`.
export function warn({message, remedy}, offer, accept) {
  bar.replaceChildren(
    h("p", {}, h("b", {}, sentence(message)), remedy && ` ${sentence(remedy)}`),
    ...(offer ? [h("button", {"data-key": "offer", onclick: () => { dismiss(); accept(); }}, offer)] : []),
    h("button.quiet", {onclick: dismiss, "aria-label": "Dismiss"}, "×"));
  bar.hidden = false;
}
