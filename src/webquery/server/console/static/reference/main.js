// Starts the API's page, which is drawn from the server's own OpenAPI description.

import { byId, element, setChildren } from "../ui/dom.js";
import { showProblem } from "../ui/notices.js";
import { factTable, operationView, prose, typeText } from "./operation.js";
import { serverUrl } from "./trial.js";

function schemaView([name, { description, properties }]) {
  const facts = Object.entries(properties).map(([key, schema]) => [
    key,
    [element("small", {}, typeText(schema)), " ", prose(schema.description)],
  ]);
  const summary = element(
    "summary",
    {},
    element("code", {}, name),
    element("span", {}, prose(description)),
  );
  return element("details", { class: "card" }, summary, element("div", {}, factTable(facts)));
}

function draw({ paths, components, security }) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, described]) => ({
      path,
      method: method.toUpperCase(),
      security,
      ...described,
    })),
  );
  // Most callers come for this one.
  operations.sort((a, b) => (b.path === "/sql") - (a.path === "/sql"));
  byId("token").hidden = !security;
  setChildren(
    byId("operations"),
    element("h2", {}, "Calls"),
    operations.map(operationView),
    element("h2", {}, "The report"),
    Object.entries(components.schemas).map(schemaView),
  );
  byId("operations").querySelector("details").open = true;
}

try {
  draw(await (await fetch(serverUrl("/openapi.json"))).json());
} catch {
  const remedy = "check that `webquery serve` is still running, and reload";
  showProblem(byId("problem"), { detail: "The API's description failed to load", remedy });
}
