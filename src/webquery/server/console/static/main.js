// Starts the console. Each tool has a `form`, `fields` that a link can hold, `run` and `stop`.

import { FormTool } from "./form/tool.js";
import { GetTool } from "./get/tool.js";
import { keepDrafts } from "./keeping/drafts.js";
import { LeftOut, leftOutText } from "./keeping/left-out.js";
import { copyLink, takeSharedFields } from "./keeping/links.js";
import { SelectorTool } from "./selector/tool.js";
import { SqlTool } from "./sql/tool.js";
import { byId } from "./ui/dom.js";
import { toast } from "./ui/notices.js";
import { Tabs } from "./ui/tabs.js";

const tabs = new Tabs(byId("tools"));
const tools = {
  get: new GetTool(openSql),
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
  const fields = takeSharedFields();
  if (!fields || !Object.hasOwn(tools, fields.tool)) return;
  tabs.show(fields.tool);
  tools[fields.tool].fields = fields;
  tools[fields.tool].leftOut.update();
  toast(`Filled in from a link. Nothing runs until you start it. ${leftOutText(fields)}`);
}

function share(name) {
  const { leftOut } = tools[name];
  if (leftOut.losesQuery) toast("No link was copied: the query may hold a secret. See the note.");
  else copyLink(name, leftOut.keptFields);
}

for (const [name, tool] of Object.entries(tools)) {
  tool.leftOut ??= new LeftOut(tool);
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
    (event.target.closest(".tool form") ?? tools[tabs.current].form).requestSubmit();
  }
});
byId("row-dialog").addEventListener("click", ({ target, currentTarget }) => {
  if (target === currentTarget) currentTarget.close();
});
addEventListener("hashchange", openLink);
keepDrafts(tabs, tools);
openLink();
if (tabs.current === "get") tools.get.focus();
