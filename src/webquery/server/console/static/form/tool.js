// The form tab: a card for each form of a page.

import { readForms } from "../api/client.js";
import { RequestRunner } from "../api/request-runner.js";
import { credentialFindings } from "../keeping/left-out.js";
import { gapList } from "../result/report.js";
import { secretsOf } from "../sql/secrets.js";
import { byId, element, setChildren } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { FormCard } from "./card.js";

function parsedObject(text) {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {}; // Anyone can write a link.
  }
}

/** The cards' nodes. The minor ones are folded away, unless they are all there is. */
function arranged(cards) {
  const minor = cards.filter(({ isMinor }) => isMinor).map(({ node }) => node);
  const main = cards.filter(({ isMinor }) => !isMinor).map(({ node }) => node);
  if (!main.length || !minor.length) return [main, minor];
  const title = `${counted(minor.length, "more form")}, with nothing to fill in or to send`;
  return [main, element("details", {}, element("summary", {}, title), minor)];
}

/** The form tab, which lists a page's forms so that they can be filled in and sent. */
export class FormTool {
  form = byId("form-form");
  #requests = new RequestRunner(this.form, byId("form-problem"));
  #welcome = byId("forms").firstElementChild;
  #openSql;
  #cards = [];
  #shown;
  /** From a link or a draft, as JSON: the values for the forms of `url`, once they are read. */
  #waiting = {};

  constructor(openSql) {
    this.#openSql = openSql;
  }

  get fields() {
    const url = this.#url;
    if (this.#shown?.url !== url) return this.#waiting.url === url ? this.#waiting : { url };
    const filled = Object.assign({}, ...this.#cards.map((card) => card.filled));
    return { url, filled: JSON.stringify(filled), isRead: true };
  }

  set fields({ url = "", filled }) {
    this.#show(null, [], this.#welcome);
    this.#waiting = filled ? { url, filled } : {};
    byId("form-url").value = url;
    byId("form-url").focus();
  }

  get findings() {
    const written = this.#cards.flatMap(({ call }) => secretsOf({ ...call, params: {} }));
    const about = { field: "filled", label: "All conditions", where: "one" };
    return [
      ...credentialFindings({ form: this.form, fields: { url: this.#url } }),
      ...written.map((finding) => ({ ...finding, ...about })),
    ];
  }

  /** After a reload, bring back the forms that were shown. None is sent. */
  resume({ url, isRead }) {
    if (url && isRead) this.run();
  }

  async run() {
    const url = this.#url;
    const { value } = await this.#requests.run((signal) => readForms(url, signal));
    const shown = { url, forms: JSON.stringify(value) };
    if (!value || JSON.stringify(shown) === JSON.stringify(this.#shown)) return;
    const filled = parsedObject(this.fields.filled);
    const cards = value.forms.map(
      (form, at) => new FormCard(form, { url, number: at + 1, openSql: this.#openSql }),
    );
    for (const card of cards) card.filled = filled;
    this.#show(shown, cards, [
      value.gaps.length > 0 && element("div", { class: "card" }, gapList(value.gaps)),
      !cards.length && element("p", { class: "card hint" }, "This page has no form."),
    ]);
  }

  stop() {
    for (const each of [this.#requests, ...this.#cards]) each.stop();
  }

  get #url() {
    return byId("form-url").value.trim();
  }

  #show(shown, cards, notices) {
    for (const card of this.#cards) card.stop();
    this.#shown = shown;
    this.#cards = cards;
    setChildren(byId("forms"), notices, arranged(cards));
    this.form.dispatchEvent(new Event("input", { bubbles: true }));
  }
}
