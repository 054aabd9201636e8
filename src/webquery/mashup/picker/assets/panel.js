// The side panel: the parts, and the steps of the one being edited.
import {h} from "./dom.js";
import {nameOf, typedUrl} from "./draft.js";

const INPUT_TYPES = {InputBox: "Text box", OptionList: "Drop-down list", LinkList: "List of links"};
const KINDS = {text: "Text", link: "Link", image: "Image", object: "Video or object", dynamic: "Live"};

export function panel(state, actions) {
  const {targets} = state.description;
  return [
    ...targets.map((target, place) => part(target, place, state, actions)),
    h("div.row.adding", {},
      button("+ Page", "add-page", () => actions.addPart(), {"aria-label": "Add a page"}),
      button("+ Query", "add-query", () => actions.addPart(""), {"aria-label": "Add a query"})),
  ];
}

function button(text, key, onclick, properties = {}) {
  return h("button", {type: "button", "data-key": key, onclick, ...properties}, text);
}

function removeButton(what, key, remove) {
  // The second click of a double click lands on the button that has moved up into this place.
  const onclick = ({detail}) => detail > 1 || remove();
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

function part(target, place, state, actions) {
  const isOpen = target === state.target;
  const name = nameOf(target);
  const retitle = (title) => actions.edit(target, {title: title || null});
  const heading = isOpen
    ? field("Title of the part", "open-part", target.title, retitle,
      {className: "name", placeholder: "Title of the part"})
    : button(name, `part-${place}`, () => actions.select(target), {className: "quiet name"});
  const mover = place > 0 && button("↑", `up-${target.name}`, () => actions.moveUp(target),
    {className: "quiet", "aria-label": `Move ${name} up`, title: "Move up"});
  const head = h("div.row.head", {}, h("h2", {}, heading), mover,
    removeButton(name, `remove-${target.name}`, () => actions.removePart(target)));
  if (!isOpen) return h("section.piece", {}, head);
  const body = target.query == null ? pageSteps(target, state, actions) : querySteps(target, state, actions);
  return h("section.piece.open", {}, head, h("ol.steps", {}, body));
}

function querySteps(target, state, actions) {
  const write = (query) => actions.edit(target, {query});
  const placeholder = "SELECT … $keyword …";
  return [
    step("Query", target.query, true,
      field("SQL", "sql", target.query, write, {rows: 12, placeholder}, "textarea")),
    step("Try a keyword", false, false, keywordLine(state, actions, actions.preview)),
  ];
}

function pageSteps(target, state, actions) {
  const url = field("URL", "url", typedUrl(target), actions.typeUrl,
    {placeholder: "https://", required: true, inputMode: "url"});
  const steps = [step("Page", target.start_page, !target.start_page,
    line(actions.pickInput, url, h("button", {"data-key": "open"}, "Open")))];
  if (target.start_page === null) return steps;
  const atStart = state.picking === "input";
  steps.push(step("Where the keyword goes", target.input_type || !atStart, atStart && !target.input_type,
    ...inputControls(target, state, actions)));
  if (target.input_type) {
    steps.push(step("Try a keyword", !atStart, atStart, keywordLine(state, actions, actions.tryKeyword)));
  }
  const contents = target.contents.map((content, place) => card(content, place, state, actions));
  const prompt = atStart ? "Comes next." : "Click it in the page.";
  steps.push(step("What to show", contents.length, !atStart, ...contents,
    !contents.length && h("p.aside", {}, prompt), target.browser && browserSwitch(target, actions)));
  return steps;
}

function inputControls(target, state, actions) {
  const again = button("Pick again", "pick-input", actions.pickInput);
  if (!target.input_type) {
    if (state.picking === "input") {
      return [h("p.aside", {}, "Click a search box, a drop-down list or one of several links."),
        h("div.row", {}, button("This page needs no keyword", "no-input", actions.dropInput))];
    }
    again.textContent = "Pick an input";
    return [h("div.row", {}, h("p.aside", {}, "Nowhere: always this page."), again)];
  }
  const retype = (input_type) => actions.edit(target, {input_type});
  const rewrite = (path) => actions.edit(target, {input_area: path ? {path} : null});
  return [
    h("div.row", {}, choice("Kind of input", "input-type", INPUT_TYPES, target.input_type, retype),
      state.picking !== "input" && again, removeButton("the input", "no-input", actions.dropInput)),
    field("Input area", "input-area", target.input_area?.path, rewrite,
      {className: "code", placeholder: "the only one in the page", onchange: actions.survey}),
    warning(state.matches.get("input")),
  ];
}

function keywordLine(state, actions, submit) {
  const write = (keyword) => actions.edit(state.description, {keyword: keyword || null});
  const offered = state.keywords.map((value) => h("option", {value}));
  return line(submit,
    field("Keyword", "keyword", state.description.keyword, write,
      {list: "keywords", required: true, placeholder: state.keywords[0] ?? "Keyword"}),
    h("datalist", {id: "keywords"}, offered), h("button", {"data-key": "try"}, "Try"));
}

function warning(match) {
  const text = match?.problem ?? match?.note;
  return text && h("p.warning", {}, text);
}

function card(content, place, state, actions) {
  const match = state.matches.get(content);
  const key = (name) => `${name}-${place}`;
  const count = match?.numbers.length;
  const isLive = content.kind === "dynamic";
  const listed = h("input", {
    type: "checkbox", checked: content.many, disabled: isLive || !count, "data-key": key("many"),
    onchange: () => actions.adjust(content, content.many ? "one" : "all"),
  });
  return h("div.pick", {role: "group", "aria-label": `Pick ${place + 1}`},
    h("div.row", {}, h("span.number", {}, `${place + 1}`),
      choice("Type", key("kind"), KINDS, content.kind, (kind) => actions.retype(content, kind)),
      h("label", {}, listed, content.many && count ? ` List of ${count}` : " List"),
      removeButton(`pick ${place + 1}`, `drop-${place}-of-${state.target.contents.length}`, () => actions.removeContent(content))),
    field("Area", key("area"), content.area.path, (path) => actions.edit(content, {area: {path}}),
      {className: "code", title: "A CSS selector or an XPath", onchange: actions.survey}),
    h("ul.samples", {}, (match?.samples ?? []).map((text) => h("li", {}, text))),
    warning(match),
    count > 0 && h("div.row.tools", {},
      button("Wider", key("wider"), () => actions.adjust(content, "wider"), {title: "Take the box round it"}),
      match.note && button("Mend", key("mend"), () => actions.adjust(content, "anew"), {title: "Name it anew"}),
      content.many && button("As a query", key("query"), () => actions.showQuery(content))));
}

function browserSwitch(target, actions) {
  const onchange = (event) => actions.edit(target, {browser: event.target.checked});
  return h("label.aside", {}, h("input", {type: "checkbox", checked: true, "data-key": "browser", onchange}),
    " Read in Chromium, as scripts draw this");
}
