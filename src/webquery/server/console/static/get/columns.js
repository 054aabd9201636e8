// The columns of a listing as a row of buttons, to rename, type, remove and add them.
// A column is `{label, spec}`: the name that the user sees, and the range's entry for it.

import { byId, element, setChildren } from "../ui/dom.js";

const TYPES = {
  VARCHAR: "Text",
  BIGINT: "Whole number",
  DECIMAL: "Decimal number",
  DATE: "Date",
  TIMESTAMP: "Date and time",
  BOOLEAN: "Yes or no",
  "VARCHAR[]": "List of texts",
};
const ALIKE = { INTEGER: "BIGINT", DOUBLE: "DECIMAL", TIMESTAMPTZ: "TIMESTAMP" };

function nearestType(type) {
  const stem = type.replace(" WITH TIME ZONE", "").replace(/\([\d,]+\)$/, "");
  return ALIKE[stem] ?? stem;
}

const typeName = (type) => TYPES[nearestType(type)] ?? "As in the source";

/** Give a field as a column whose name none of `columns` has. */
export function asNewColumn({ spec, label = spec.name }, columns) {
  const taken = columns.flatMap((each) => [each.label, each.spec.name]).map((n) => n.toLowerCase());
  let name = label;
  for (let number = 2; taken.includes(name.toLowerCase()); number++) name = `${label}_${number}`;
  // With no selector, its name is what finds its values.
  return { label: name, spec: spec.selector ? { ...spec, name } : spec };
}

/** The row of column buttons and its two dialogs. */
export class ColumnBar {
  #node = byId("get-columns");
  #actions;

  /**
   * `change(edit)` gives the columns to `edit` and takes new ones from it. `spareFields()` gives
   * what may be added, and `highlight(at, label)` is told which column is pointed at.
   */
  constructor(actions) {
    this.#actions = actions;
  }

  show(columns, { canUndo }) {
    const focused = [...this.#node.querySelectorAll("button")].indexOf(document.activeElement);
    this.#node.hidden = !columns.length;
    setChildren(
      this.#node,
      element("h2", {}, "Columns"),
      columns.map((column, at) => this.#chip(column, at)),
      element("button", { "aria-label": "Add a column", onclick: () => this.#offer() }, "+ Add"),
      canUndo && element("button", { class: "quiet", onclick: this.#actions.undo }, "Undo"),
    );
    const buttons = [...this.#node.querySelectorAll("button")];
    if (focused >= 0) (buttons[focused] ?? buttons.at(-1)).focus();
  }

  showWrittenByHand() {
    this.#node.hidden = false;
    setChildren(
      this.#node,
      element("h2", {}, "Columns"),
      element("span", {}, "are as you wrote them in the SQL."),
      element("button", { onclick: this.#actions.undo }, "Undo"),
    );
  }

  #chip(column, at) {
    const { label, spec } = column;
    const { highlight, change } = this.#actions;
    const [point, leave] = [() => highlight(at, label), () => highlight(null)];
    // The next column's × moves under the second half of a double click.
    const remove = ({ detail }) =>
      detail < 2 && change((all) => all.filter((each) => each.label !== label));
    return element(
      "span",
      {
        class: "chip",
        onpointerenter: point,
        onfocusin: point,
        onpointerleave: leave,
        onfocusout: leave,
      },
      element(
        "button",
        { title: "Rename it or change its type", onclick: () => this.#edit(column) },
        label,
        " ",
        element("small", {}, typeName(spec.type).toLowerCase()),
      ),
      element(
        "button",
        { "aria-label": `Remove ${label}`, title: "Remove it", onclick: remove },
        "×",
      ),
    );
  }

  #edit({ label, spec }) {
    const dialog = byId("column-dialog");
    const form = dialog.querySelector("form");
    const others = Object.keys(TYPES).filter((type) => type !== nearestType(spec.type));
    setChildren(
      form.elements.type,
      [spec.type, ...others].map((value) => element("option", { value }, typeName(value))),
    );
    form.elements.label.value = label;
    form.onsubmit = ({ submitter }) => {
      const [newLabel, type] = [form.elements.label.value.trim(), form.elements.type.value];
      if (submitter.value !== "apply" || (newLabel === label && type === spec.type)) return;
      const edited = (each) => ({ label: newLabel, spec: { ...each.spec, type } });
      this.#actions.change((all) =>
        all.map((each) => (each.label === label ? edited(each) : each)),
      );
    };
    dialog.showModal();
    form.elements.label.select();
  }

  async #offer() {
    const [dialog, list] = [byId("fields-dialog"), byId("spare-fields")];
    const hint = (text) => element("p", { class: "hint" }, text);
    const button = (field) => {
      const onclick = () => {
        dialog.close();
        this.#actions.change((all) => [...all, asNewColumn(field, all)]);
      };
      const name = element("b", {}, field.label ?? field.spec.name);
      return element("button", { onclick }, name, " ", element("span", {}, field.sample));
    };
    setChildren(list, hint("Looking through the records…"));
    dialog.showModal();
    try {
      const fields = await this.#actions.spareFields();
      setChildren(
        list,
        fields.length ? fields.map(button) : hint("Each field is a column already."),
      );
      list.querySelector("button")?.focus();
    } catch (error) {
      setChildren(list, hint(error.message));
    }
  }
}
