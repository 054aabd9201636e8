// The controls for one condition of a form. They begin as the page has filled them in.

import { element } from "../ui/dom.js";

const UNCHANGED = "as it stands";
const DATE_HINT = "2030-12-31, or 18:30 for a time";

const initialValues = new WeakMap();

const property = (control) => (control.type === "checkbox" ? "checked" : "value");
export const valueOf = (control) => control[property(control)];
export const setValue = (control, value) => (control[property(control)] = value);
export const isChanged = (control) => valueOf(control) !== initialValues.get(control);

function control(tag, label, attributes, ...children) {
  const node = element(tag, { "aria-label": label, ...attributes }, children);
  initialValues.set(node, valueOf(node));
  return node;
}

/** `blank` is the text of a first option, for where the page has picked none. */
function menu(label, texts, [picked] = [], blank = UNCHANGED) {
  const offered = picked === undefined || texts.includes(picked) ? texts : [picked, ...texts];
  const options = offered.map((text) =>
    element("option", { value: text, selected: text === picked }, text),
  );
  const none = picked === undefined && element("option", { value: "" }, blank);
  return control("select", label, {}, none, options);
}

/** A date that the page spreads over several controls is typed in one, and only hinted at. */
function valueField(label, { domain, isSpread }, defaults = [], hint = null) {
  if (isSpread) {
    const now = defaults.length ? ` (now ${defaults.join(" ")})` : "";
    return control("input", label, { placeholder: DATE_HINT + now });
  }
  if (domain.length) return menu(label, domain, defaults);
  return control("input", label, { value: defaults[0], placeholder: hint });
}

function single(condition) {
  const { attribute, kind, operators, column, defaults } = condition;
  const columns = column && menu(`${attribute}: column`, column.texts, defaults.column);
  const operator =
    operators.length > 0 && menu(`${attribute}: operator`, operators, defaults.operator, "=");
  const value = valueField(attribute, condition, defaults.value, kind === "date" && DATE_HINT);
  const controls = [columns, operator, value].filter(Boolean);
  const read = () => {
    const hasNoValue = !value.value && (condition.isSpread || condition.domain.length > 0);
    if (!controls.some(isChanged) || (hasNoValue && !isChanged(value))) return [];
    const entry = { operator: operator && operator.value, text: value.value };
    if (!column) return [entry];
    // A column as the caption means the first free row, so other rows go by their controls' names.
    if (column.captions.includes(columns.value) && !value.defaultValue) {
      return [{ ...entry, caption: columns.value }];
    }
    const picked = isChanged(columns) ? [{ caption: column.field, text: columns.value }] : [];
    return [...picked, { ...entry, caption: column.valueField }];
  };
  return { controls, read };
}

function range(condition) {
  const { attribute, defaults } = condition;
  const low = valueField(`${attribute}: from`, condition, defaults.low, "from");
  const high = valueField(`${attribute}: to`, condition, defaults.high, "to");
  const changed = (end) => (isChanged(end) ? end.value.trim() : undefined);
  return {
    controls: [low, high],
    read: () => ([low, high].some(isChanged) ? [{ low: changed(low), high: changed(high) }] : []),
  };
}

function several({ domain, defaults }) {
  const boxes = domain.map((value) =>
    control("input", value, { type: "checkbox", value, checked: defaults.value.includes(value) }),
  );
  const ticked = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  return {
    controls: boxes.map((input) => element("label", {}, input, input.value)),
    read: () => (boxes.some(isChanged) ? [{ several: ticked() }] : []),
  };
}

function flag({ attribute, defaults }) {
  const box = control("input", attribute, { type: "checkbox", checked: defaults.value.length > 0 });
  return { controls: [box], read: () => (isChanged(box) ? [{ flag: box.checked }] : []) };
}

function password(condition, siblings) {
  const number = siblings.filter(({ isPassword }) => isPassword).indexOf(condition) + 1;
  const parameter = number > 1 ? `password${number}` : "password";
  const placeholder = `Sent as $${parameter}, and never kept`;
  const box = control("input", condition.attribute, { type: "password", placeholder });
  return { controls: [box], read: () => [{ parameter, value: box.value }] };
}

/** Give the condition's `controls`, and `read`, which gives what was changed, for `submitStep`. */
export function conditionControls(condition, siblings) {
  const { attribute, kind, fields, isPassword } = condition;
  const make = isPassword ? password : ({ range, multi: several, flag }[kind] ?? single);
  const { controls, read } = make(condition, siblings);
  // A caption that occurs twice in the form is ambiguous, so the control's name is used.
  const isUnique = siblings.filter((other) => other.attribute === attribute).length === 1;
  const own = attribute && isUnique ? attribute : (fields[0] ?? attribute);
  return { controls, read: () => read().map((entry) => ({ ...entry, caption: entry.caption || own })) };
}
