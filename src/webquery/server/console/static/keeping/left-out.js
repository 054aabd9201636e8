// Keeps what may be secret out of links, the history and drafts, and shows just what that is.
// A field is kept whole or not at all: a value with a piece cut out would give another result.

import { element, setChildren } from "../ui/dom.js";
import { credentialsIn } from "./secrets.js";

const MOST_SHOWN = 5;

const identity = ({ field, reason, text }) => JSON.stringify([field, reason, text]);

/** Give a finding for each of a tool's fields that holds credentials. */
export function credentialFindings({ form, fields }) {
  return Object.entries(fields).flatMap(([field, value]) => {
    const found = credentialsIn(String(value));
    const label = form.elements[field]?.labels?.[0]?.textContent.trim() ?? field;
    return found ? [{ field, label, ...found }] : [];
  });
}

/**
 * The note under a tool's form. A tool may have `findings` of its own, each with the `field`, its
 * `label`, the `reason`, and perhaps the `text` at fault and a `mend` that makes it a parameter.
 */
export class LeftOut {
  #tool;
  #allowed = new Set();
  #note = element("div", { class: "left-out", role: "note", hidden: true });

  constructor(tool) {
    this.#tool = tool;
    tool.form.after(this.#note);
    tool.form.closest(".tool").addEventListener("input", () => this.update());
  }

  /** The tool's fields that may be kept, and in `leftOut` the labels of the others, if any. */
  get keptFields() {
    const findings = this.#findings;
    const kept = Object.entries(this.#tool.fields).filter(
      ([name]) => !findings.some(({ field }) => field === name),
    );
    const leftOut = [...new Set(findings.map(({ label }) => label))].join(", ");
    return { ...Object.fromEntries(kept), ...(leftOut && { leftOut }) };
  }

  get losesQuery() {
    return this.#findings.some(({ field }) => field === "query");
  }

  /** Take the user's word that these are no secrets. */
  allow(findings = this.#findings) {
    for (const finding of findings) this.#allowed.add(identity(finding));
    this.update();
  }

  update() {
    const findings = this.#findings;
    this.#note.hidden = !findings.length;
    setChildren(
      this.#note,
      element("b", {}, "Left out of the history, links and reloads"),
      findings.slice(0, MOST_SHOWN).map((finding) => this.#line(finding)),
      findings.length > MOST_SHOWN && `and ${findings.length - MOST_SHOWN} more`,
    );
  }

  get #findings() {
    const all = this.#tool.findings ?? credentialFindings(this.#tool);
    return all.filter((finding) => !this.#allowed.has(identity(finding)));
  }

  #line(finding) {
    const keep = () => {
      this.allow([finding]);
      (this.#note.querySelector("button") ?? this.#tool.form.querySelector(".share")).focus();
    };
    return element(
      "p",
      {},
      element("span", {}, `${finding.label}: ${finding.where ?? "it"} ${finding.reason}.`),
      element(
        "span",
        { class: "actions" },
        finding.mend && element("button", { onclick: finding.mend }, "Make it a parameter"),
        element("button", { onclick: keep }, "It is no secret"),
      ),
    );
  }
}

/** The sentence that tells of the fields' `leftOut`, if they have one. */
export const leftOutText = ({ leftOut }) =>
  leftOut ? `Left out, as it may be secret: ${leftOut.slice(0, 200)}.` : "";
