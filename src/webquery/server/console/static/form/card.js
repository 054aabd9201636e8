// One form of the page: its conditions, the SUBMIT step that fills them in, and its result.

import { runSql } from "../api/client.js";
import { RequestRunner } from "../api/request-runner.js";
import { ResultView } from "../result/view.js";
import { tokenize } from "../sql/tokens.js";
import { element, setChildren } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { conditionControls, isChanged, setValue, valueOf } from "./conditions.js";
import { queryWith, submitStep } from "./submit-step.js";

/** The gaps that a cap on a search's results leaves. */
const CAPS = ["short-of-total", "stated-cut"];

function conditionRow({ attribute, kind, fields }, controls) {
  return element(
    "div",
    { class: "condition", role: "group", "aria-label": `Condition ${attribute}` },
    element(
      "div",
      {},
      element("b", {}, attribute || "No caption"),
      element("small", {}, [kind, fields.join(", ")].filter(Boolean).join(" · ")),
    ),
    element("div", { class: "controls" }, controls),
  );
}

function warnings(title, texts) {
  return (
    texts.length > 0 && element("p", { class: "doubts" }, element("b", {}, title), texts.join("; "))
  );
}

/** A form that the user can fill in, send, or open as a query. */
export class FormCard {
  #details;
  #url;
  #number;
  #inputs;
  #form;
  #requests;
  #result;
  #sentCall;
  #preview = element("pre", { class: "written", "aria-label": "The SUBMIT step" });
  #getsAll = element("input", { type: "checkbox" });
  #answer = element("div", { hidden: true });
  #capOffer = element(
    "p",
    { class: "cap-offer", role: "status", hidden: true },
    element("span", {}, "The site seems to hold results back. Narrower searches can reach them."),
    element("button", { onclick: () => this.#getAll() }, "Get all with SUBMIT ALL"),
  );

  constructor(details, { url, number, openSql }) {
    const { conditions, conflicts, missing } = details;
    this.#details = details;
    this.#url = url;
    this.#number = number;
    this.#inputs = conditions.map((condition) => conditionControls(condition, conditions));
    this.#form = element(
      "form",
      { class: "card", autocomplete: "off", "aria-label": `Form ${number}` },
      element(
        "div",
        { class: "pane-bar" },
        element("h2", {}, `Form ${number}`),
        element("span", {}, counted(conditions.length, "condition")),
        details.isFormless && element("span", {}, "outside any form: only a script can send them"),
      ),
      conditions.map((condition, at) => conditionRow(condition, this.#inputs[at].controls)),
      warnings("In doubt: ", conflicts),
      warnings("Not understood: ", missing),
      this.#toolbar(openSql),
    );
    this.#form.addEventListener("input", () => this.#write());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.run();
    });
    const problem = element("div", { class: "problem", role: "alert", hidden: true });
    this.#requests = new RequestRunner(this.#form, problem);
    this.node = element("article", {}, this.#form, problem, this.#capOffer, this.#answer);
    this.#write();
  }

  /** Whether it has nothing to fill in, as a Star button, or no way to send it. */
  get isMinor() {
    return !this.#details.conditions.length || this.#details.isFormless;
  }

  get call() {
    const passwords = this.#entries.filter(({ parameter }) => parameter);
    const values = Object.fromEntries(passwords.map(({ parameter, value }) => [parameter, value]));
    return { query: queryWith(this.#step, this.#details), params: { url: this.#url, ...values } };
  }

  /** What the user has changed, but for passwords. */
  get filled() {
    const changed = this.#keptControls.filter(([, control]) => isChanged(control));
    return Object.fromEntries(changed.map(([key, control]) => [key, valueOf(control)]));
  }

  set filled(values) {
    for (const [key, control] of this.#keptControls) {
      if (Object.hasOwn(values, key)) setValue(control, values[key]);
    }
    this.#write();
  }

  async run() {
    const { call } = this;
    const couldGetMore = this.#details.isSearch && !this.#getsAll.checked;
    const options = { prefix: `form-${this.#number}-`, name: "results" };
    const result = (this.#result ??= new ResultView(this.#answer, options));
    this.#sentCall = JSON.stringify(call);
    this.#capOffer.hidden = true;
    result.begin();
    this.#form.lastChild.scrollIntoView({ block: "start" });
    const { value, problem, stopped } = await this.#requests.run((...control) =>
      runSql(call.query, call.params, result, ...control),
    );
    if (problem || stopped) return result.abort(stopped ? "stopped" : "failed");
    if (!value) return;
    result.finish(value);
    const codes = value.gaps.map(({ code }) => code);
    const isCapped = codes.some((code) => CAPS.includes(code)) && !codes.includes("stopped");
    this.#capOffer.hidden = !(couldGetMore && isCapped);
  }

  stop() {
    this.#requests.stop();
  }

  get #entries() {
    return this.#inputs.flatMap(({ read }) => read());
  }

  get #step() {
    const { within } = this.#details;
    return submitStep(this.#entries, { within, getsAll: this.#getsAll.checked });
  }

  /** A control's key has its label too, so that no value goes astray once the page has changed. */
  get #keptControls() {
    return [...this.#form.querySelectorAll(".controls :is(input, select)")]
      .map((control, at) => [`${this.#number}.${at} ${control.ariaLabel}`, control])
      .filter(([, control]) => control.type !== "password");
  }

  #toolbar(openSql) {
    const { isSearch } = this.#details;
    const title = "Split the search into as many as it takes to reach every result";
    return element(
      "div",
      { class: "toolbar" },
      this.#preview,
      element(
        "div",
        { class: "actions" },
        isSearch && element("label", { title }, this.#getsAll, "Past a cap"),
        element("button", { type: "button", onclick: () => openSql(this.call) }, "Open in SQL"),
        element("button", { type: "button", class: "stop danger", hidden: true }, "Stop"),
        element("button", { class: "primary" }, isSearch ? "Search" : "Send"),
      ),
    );
  }

  #getAll() {
    this.#getsAll.checked = true;
    this.#form.querySelector(".primary").focus();
    this.#write();
    this.run();
  }

  #write() {
    setChildren(
      this.#preview,
      tokenize(this.#step).map(({ kind, text }) => element("span", { class: kind }, text)),
    );
    if (this.#result) this.#result.stale = JSON.stringify(this.call) !== this.#sentCall;
  }
}
