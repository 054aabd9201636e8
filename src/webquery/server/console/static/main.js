// Starts the console. Each tool has a `form`, `fields` that a link can hold, `run` and `stop`.

import { FormTool } from "./form/tool.js";
import { SelectorTool } from "./selector/tool.js";
import { SqlTool } from "./sql/tool.js";
import { byId } from "./ui/dom.js";
import { toast } from "./ui/notices.js";
import { copyLink, sharedFields } from "./ui/share.js";
import { Tabs } from "./ui/tabs.js";

const tabs = new Tabs(byId("tools"));
const tools = {
  sql: new SqlTool(),
  selector: new SelectorTool(openSql),
  form: new FormTool(openSql),
};

function openSql(call) {
  tabs.show("sql");
  tools.sql.open(call);
}

/** Fill in a tool from a shared link. Anyone can write such a link, so nothing is run. */
function openLink() {
  const fields = sharedFields();
  if (!fields || !Object.hasOwn(tools, fields.tool)) return;
  tabs.show(fields.tool);
  tools[fields.tool].fields = fields;
  toast("Filled in from a link. Nothing runs until you start it.");
}

function share(name) {
  const { fields } = tools[name];
  if (fields) copyLink(name, fields);
  else toast("This query computes a password. Pass it as a $parameter, and it can be shared.");
}

for (const [name, tool] of Object.entries(tools)) {
  tool.form.addEventListener("submit", (event) => {
    event.preventDefault();
    tool.run();
  });
  tool.form.querySelector(".share").addEventListener("click", () => share(name));
}

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (event.key === "Escape") {
    if (byId("syntax").matches(":popover-open")) byId("syntax").hidePopover();
    else tools[tabs.current].stop();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    tools[tabs.current].form.requestSubmit();
  }
});
byId("row-dialog").addEventListener("click", ({ target, currentTarget }) => {
  if (target === currentTarget) currentTarget.close();
});
addEventListener("hashchange", openLink);
openLink();
