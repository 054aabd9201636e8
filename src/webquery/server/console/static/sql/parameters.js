// A box for each $parameter of the query. Values travel beside the SQL, never inside it.

import { element, setChildren } from "../ui/dom.js";
import { secretParameters } from "./secrets.js";
import { parameterNames, tokenize } from "./tokens.js";

const HINTS = new Map([
  ["url", "https://example.org/"],
  ["keyword", "a word to look for"],
]);

/** The input fields for a query's parameters, kept in step with its text. */
export class ParameterFields {
  #box;
  #names = [];
  #fieldsKey;
  /** Every value typed so far, even if its parameter is gone, so a URL survives a new template. */
  #values = new Map();

  constructor(box) {
    this.#box = box;
  }

  get values() {
    return Object.fromEntries(this.#names.map((name) => [name, this.#values.get(name) ?? ""]));
  }

  /** Forget every other value, so that a query from a link never gets a password typed earlier. */
  replace(values, query) {
    this.#values = new Map(Object.entries(values));
    this.#fieldsKey = null;
    this.update(query);
    this.#box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** Give a new parameter this value, and return its name, which begins with `stem`. */
  add(stem, value) {
    let name = stem;
    for (let number = 2; this.#names.includes(name); number++) name = stem + number;
    this.#values.set(name, value);
    return name;
  }

  update(query) {
    const tokens = tokenize(query);
    const secret = secretParameters(tokens);
    this.#names = parameterNames(tokens);
    const fieldsKey = JSON.stringify([this.#names, [...secret]]);
    if (fieldsKey === this.#fieldsKey) return;
    this.#fieldsKey = fieldsKey;
    setChildren(
      this.#box,
      this.#names.map((name) => this.#field(name, secret.has(name))),
    );
  }

  /** Focus the first empty field, or else the first. Return whether there is a field. */
  focus() {
    const input = this.#box.querySelector(":invalid") ?? this.#box.querySelector("input");
    input?.focus();
    return Boolean(input);
  }

  #field(name, isSecret) {
    const input = element("input", {
      name: `$${name}`,
      type: isSecret ? "password" : "text",
      inputmode: name === "url" && "url",
      placeholder: HINTS.get(name),
      required: true,
      spellcheck: "false",
      autocapitalize: "off",
      oninput: () => this.#values.set(name, input.value),
    });
    input.value = this.#values.get(name) ?? "";
    return element("label", { class: "parameter" }, element("code", {}, `$${name}`), input);
  }
}
