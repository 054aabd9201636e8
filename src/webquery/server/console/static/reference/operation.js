// One call of the API: what it takes and gives, as a form with which it can be tried.

import { RequestRunner } from "../api/request-runner.js";
import { element } from "../ui/dom.js";
import { curlCommand, requestOf, send } from "./trial.js";

/** OpenAPI's texts are Markdown, of which ours use only `code`. */
export function prose(text = "") {
  const parts = text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));
  return element("span", {}, parts);
}

export function typeText({ type, anyOf, items, $ref, enum: choices }) {
  if (anyOf) return anyOf.map(typeText).join(" or ");
  if (choices) return choices.join(" | ");
  if (items && Object.keys(items).length) return `array of ${typeText(items)}`;
  return $ref?.split("/").at(-1) ?? type ?? "any";
}

export function factTable(facts) {
  const row = ([name, meaning]) => [element("dt", {}, name), element("dd", {}, meaning)];
  return element("dl", {}, facts.map(row));
}

/** Give the parameters of the URL and the members of a JSON body alike. */
function inputsOf({ parameters = [], requestBody }) {
  const { properties = {}, required = [] } = requestBody?.content["application/json"].schema ?? {};
  const members = Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
  }));
  return [...parameters, ...members];
}

function control({ name, required, schema }) {
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  const usual =
    schema.default === undefined || schema.default === null ? "" : String(schema.default);
  if (choices) {
    const options = choices.map((choice) => element("option", {}, choice));
    return element(
      "select",
      { name },
      element("option", { value: "" }, usual && `(${usual})`),
      options,
    );
  }
  const [example = ""] = schema.examples ?? [];
  const attributes = {
    name,
    required,
    placeholder: usual,
    spellcheck: "false",
    autocapitalize: "off",
  };
  return example ? element("textarea", attributes, example) : element("input", attributes);
}

function field(input) {
  const about = [typeText({ ...input.schema, enum: null }), input.required && "required"];
  return element(
    "label",
    {},
    element(
      "span",
      {},
      element("code", {}, input.name),
      element("small", {}, about.filter(Boolean).join(", ")),
    ),
    control(input),
    prose(input.description ?? input.schema.description),
  );
}

function trialForm(operation) {
  const inputs = inputsOf(operation);
  const isMain = (input) => inputs.length < 5 || input.required || input.schema.examples;
  const others = inputs.filter((input) => !isMain(input));
  const command = element("pre", { tabindex: 0, "aria-label": "The same call with curl" });
  const form = element(
    "form",
    { autocomplete: "off" },
    inputs.filter(isMain).map(field),
    others.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, `${others.length} more parameters`),
        others.map(field),
      ),
    command,
    element(
      "div",
      { class: "actions" },
      element("button", { type: "button", class: "stop danger", hidden: true }, "Stop"),
      element("button", { class: "primary" }, "Send"),
    ),
  );
  const problem = element("div", { class: "problem", role: "alert", hidden: true });
  const response = element("div", { class: "response" });
  const requests = new RequestRunner(form, problem);
  const request = () => requestOf(operation, inputs, new FormData(form));
  const showCommand = () => (command.textContent = curlCommand(request(), operation.security));
  form.addEventListener("input", showCommand);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    requests.run((signal) => send(request(), response, signal));
  });
  showCommand();
  return [form, problem, response];
}

function responsesView({ responses }) {
  const facts = Object.entries(responses).flatMap(([status, { description, headers = {} }]) => [
    [status, prose(description)],
    ...Object.entries(headers).map(([name, header]) => [name, prose(header.description)]),
  ]);
  return [element("h3", {}, "Responses"), factTable(facts)];
}

export function operationView(operation) {
  const { method, path, summary, description } = operation;
  const title = [
    element("b", { class: "tag" }, method),
    element("code", {}, path),
    element("span", {}, summary),
  ];
  return element(
    "details",
    { class: "card", id: `${method}${path}`.toLowerCase().replace("/", "-") },
    element("summary", {}, title),
    element(
      "div",
      {},
      description && element("p", {}, prose(description)),
      trialForm(operation),
      responsesView(operation),
    ),
  );
}
