// The controls for one condition of a form. They begin as the page has filled them in.

import { element } from "../ui/dom.js";

const UNCHANGED = "as it stands";
const DATE_HINT = "2030-12-31, or 18:30 for a time";
const DATE_TYPES = ["date", "month", "week", "time", "datetime-local"];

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
function menu(label, { texts, defaults: [picked], disabled, isDisabled }, blank = UNCHANGED) {
  const option = (text) => {
    const state = { selected: text === picked, disabled: disabled.includes(text) };
    return element("option", { value: text, ...state }, text);
  };
  const none = picked === undefined && element("option", { value: "" }, blank);
  return control("select", label, { disabled: isDisabled }, none, texts.map(option));
}

/** A date that the page spreads over several controls is typed in one, and only hinted at. */
function valueField(label, part, hint) {
  const { type, texts, defaults, isDisabled: disabled } = part;
  if (texts.length) return menu(label, part);
  if (type === "spread") {
    const now = defaults.length ? ` (now ${defaults.join(" ")})` : "";
    return control("input", label, { placeholder: DATE_HINT + now, disabled });
  }
  const attributes = { type: DATE_TYPES.includes(type) && type, placeholder: hint, disabled };
  return control("input", label, { ...attributes, value: defaults[0] });
}

function single({ attribute, kind, column, parts }) {
  const columns = column && menu(`${attribute}: column`, parts.column);
  const operator = parts.operator && menu(`${attribute}: operator`, parts.operator, "=");
  const value = valueField(attribute, parts.value, kind === "date" && DATE_HINT);
  const controls = [columns, operator, value].filter(Boolean);
  const read = () => {
    const canBeEmpty = parts.value.type !== "spread" && value.tagName !== "SELECT";
    if (!controls.some(isChanged) || !(value.value || canBeEmpty || isChanged(value))) return [];
    const entry = { operator: operator?.value, text: value.value };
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

function range({ attribute, parts }) {
  const low = valueField(`${attribute}: from`, parts.low, "from");
  const high = valueField(`${attribute}: to`, parts.high, "to");
  const changed = (end) => (isChanged(end) ? end.value.trim() : undefined);
  return {
    controls: [low, high],
    read: () => ([low, high].some(isChanged) ? [{ low: changed(low), high: changed(high) }] : []),
  };
}

function several({ parts }) {
  const { texts, defaults, disabled, isDisabled } = parts.value;
  const boxes = texts.map((value) => {
    const state = {
      checked: defaults.includes(value),
      disabled: isDisabled || disabled.includes(value),
    };
    return control("input", value, { type: "checkbox", value, ...state });
  });
  const ticked = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  return {
    controls: boxes.map((input) => element("label", {}, input, input.value)),
    read: () => (boxes.some(isChanged) ? [{ several: ticked() }] : []),
  };
}

function flag({ attribute, parts }) {
  const state = { checked: parts.value.defaults.length > 0, disabled: parts.value.isDisabled };
  const box = control("input", attribute, { type: "checkbox", ...state });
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
  const captioned = (entry) => ({ ...entry, caption: entry.caption || own });
  return { controls, read: () => read().map(captioned) };
}
