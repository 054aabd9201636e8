// The side panel: the parts, and the steps of the one being edited.
import {h} from "./dom.js";

const INPUT_TYPES = {InputBox: "Text box", OptionList: "Drop-down list", LinkList: "List of links"};
const KINDS = {text: "Text", link: "Link", image: "Image", object: "Video or object", dynamic: "Live"};

export function panel(state, act) {
  const {targets} = state.description;
  return [
    ...targets.map((target, place) => part(target, place, state, act)),
    h("div.row.adding", {},
      button("+ Page", "add-page", () => act.addPart(), {"aria-label": "Add a page"}),
      button("+ Query", "add-query", () => act.addPart(""), {"aria-label": "Add a query"})),
  ];
}

function button(text, key, onclick, properties = {}) {
  return h("button", {type: "button", "data-key": key, onclick, ...properties}, text);
}

function remover(what, key, onclick) {
  return button("×", key, onclick, {className: "quiet", "aria-label": `Remove ${what}`, title: "Remove"});
}

function choice(label, key, options, value, choose) {
  const items = Object.entries(options).map(([value, text]) => h("option", {value}, text));
  const onchange = (event) => choose(event.target.value);
  return h("select", {"aria-label": label, "data-key": key, value, onchange}, items);
}

function field(label, key, value, write, properties = {}, tag = "input") {
  const oninput = (event) => write(event.target.value);
  const common = {"aria-label": label, "data-key": key, spellcheck: false, autocomplete: "off"};
  return h(tag, {...common, value: value ?? "", oninput, ...properties});
}

function line(submit, ...controls) {
  const onsubmit = (event) => { event.preventDefault(); submit(); };
  return h("form.row", {onsubmit}, ...controls);
}

function step(title, isDone, isNow, ...body) {
  const marks = `${isDone ? ".done" : ""}${isNow ? ".now" : ""}`;
  return h(`li${marks}`, {}, h("h3", {}, title), ...body);
}

function part(target, place, state, act) {
  const isOpen = target === state.target;
  const name = target.title || target.name;
  const retitle = (title) => act.edit(target, {title: title || null});
  const heading = isOpen
    ? field("Title of the part", "open-part", target.title, retitle,
      {className: "name", placeholder: "Title of the part"})
    : button(name, `part-${place}`, () => act.select(target), {className: "quiet name"});
  const mover = place > 0 && button("↑", `up-${target.name}`, () => act.moveUp(target),
    {className: "quiet", "aria-label": `Move ${name} up`, title: "Move up"});
  const head = h("div.row.head", {}, h("h2", {}, heading), mover,
    remover(name, `remove-${place}`, () => act.removePart(target)));
  if (!isOpen) return h("section.piece", {}, head);
  const body = target.query == null ? pageSteps(target, state, act) : querySteps(target, state, act);
  return h("section.piece.open", {}, head, h("ol.steps", {}, body));
}

function querySteps(target, state, act) {
  const write = (query) => act.edit(target, {query});
  const placeholder = "SELECT … $keyword …";
  return [
    step("Query", target.query, true,
      field("SQL", "sql", target.query, write, {rows: 12, placeholder}, "textarea")),
    step("Try a keyword", false, false, keywordLine(state, act, act.preview)),
  ];
}

function pageSteps(target, state, act) {
  const address = field("Address", "address", state.address, (value) => { state.address = value; },
    {placeholder: "https://", required: true, inputMode: "url"});
  const steps = [step("Page", target.start_page, !target.start_page,
    line(act.openAddress, address, h("button", {"data-key": "open"}, "Open")))];
  if (!target.start_page) return steps;
  const atStart = state.picking === "input";
  steps.push(step("Where the keyword goes", target.input_type || !atStart, atStart && !target.input_type,
    ...inputControls(target, state, act)));
  if (target.input_type) {
    steps.push(step("Try a keyword", !atStart, atStart, keywordLine(state, act, act.tryKeyword)));
  }
  const contents = target.contents.map((content, place) => card(content, place, state, act));
  const prompt = atStart ? "Comes next." : "Click it in the page.";
  steps.push(step("What to show", contents.length, !atStart, ...contents,
    !contents.length && h("p.aside", {}, prompt), target.browser && browserSwitch(target, act)));
  return steps;
}

function inputControls(target, state, act) {
  const again = button("Pick again", "pick-input", act.pickInput);
  if (!target.input_type) {
    if (state.picking === "input") {
      return [h("p.aside", {}, "Click a search box, a drop-down list or one of several links."),
        h("div.row", {}, button("This page needs no keyword", "no-input", act.dropInput))];
    }
    again.textContent = "Pick an input";
    return [h("div.row", {}, h("p.aside", {}, "Nowhere: always this page."), again)];
  }
  const retype = (input_type) => act.edit(target, {input_type});
  const rewrite = (path) => act.edit(target, {input_area: path ? {path} : null});
  return [
    h("div.row", {}, choice("Kind of input", "input-type", INPUT_TYPES, target.input_type, retype),
      state.picking !== "input" && again, remover("the input", "no-input", act.dropInput)),
    field("Input area", "input-area", target.input_area?.path, rewrite,
      {className: "code", placeholder: "the only one in the page", onchange: act.survey}),
    remark(state.findings.get("input")),
  ];
}

function keywordLine(state, act, submit) {
  const write = (keyword) => act.edit(state.description, {keyword: keyword || null});
  const offered = state.keywords.map((value) => h("option", {value}));
  return line(submit,
    field("Keyword", "keyword", state.description.keyword, write,
      {list: "keywords", required: true, placeholder: state.keywords[0] ?? "Keyword"}),
    h("datalist", {id: "keywords"}, offered), h("button", {"data-key": "try"}, "Try"));
}

function remark(finding) {
  const text = finding?.problem ?? finding?.note;
  return text && h("p.warning", {}, text);
}

function card(content, place, state, act) {
  const finding = state.findings.get(content);
  const key = (name) => `${name}-${place}`;
  const count = finding?.numbers.length;
  const isLive = content.kind === "dynamic";
  const listed = h("input", {
    type: "checkbox", checked: content.many, disabled: isLive || !count, "data-key": key("many"),
    onchange: () => act.adjust(content, content.many ? "one" : "all"),
  });
  return h("div.pick", {role: "group", "aria-label": `Pick ${place + 1}`},
    h("div.row", {}, h("span.number", {}, `${place + 1}`),
      choice("Type", key("kind"), KINDS, content.kind, (kind) => act.retype(content, kind)),
      h("label", {}, listed, content.many && count ? ` List of ${count}` : " List"),
      remover(`pick ${place + 1}`, key("drop"), () => act.removeContent(content))),
    field("Area", key("area"), content.area.path, (path) => act.edit(content, {area: {path}}),
      {className: "code", onchange: act.survey}),
    h("ul.samples", {}, (finding?.samples ?? []).map((text) => h("li", {}, text))),
    remark(finding),
    count > 0 && h("div.row.tools", {},
      button("Wider", key("wider"), () => act.adjust(content, "wider"), {title: "Take the box round it"}),
      finding.note && button("Mend", key("mend"), () => act.adjust(content, "anew"), {title: "Name it anew"}),
      content.many && button("As a query", key("query"), () => act.showQuery(content))));
}

function browserSwitch(target, act) {
  const onchange = (event) => act.edit(target, {browser: event.target.checked});
  return h("label.aside", {}, h("input", {type: "checkbox", checked: true, "data-key": "browser", onchange}),
    " Read in Chromium, as scripts draw this");
}
