// The editor's state, and all that changes it.
import {layoutKey} from "/assets/grid.js";
import {dismiss, warn} from "./alerts.js";
import {focusOn, redraw} from "./dom.js";
import * as draft from "./draft.js";
import {panel} from "./panel.js";
import {call} from "./server.js";
import {FrameView} from "./view.js";

const $ = (selector) => document.querySelector(selector);
const SAVE_WAITS_MS = 2000;
const HINTS = {
  input: "Click where the keyword goes: a search box, a drop-down list or one of several links.",
  keyword: "Now try a keyword, to see the site’s results for it.",
  content: "Click what to show. A second, similar item selects the list; Shift-click keeps it apart.",
  keys: "↑ ↓ move, → goes in and ← out. Enter picks, and Esc comes back here.",
  stale: "This is still the page of the earlier URL. Press Open to check the picks on the new one.",
  browsing: "The page takes your clicks. Untick “Use the page” to pick again.",
  preview: "This is the draft as it will run. Move and resize its parts here, and Save keeps that.",
};

const state = {
  description: null,
  file: "",
  identity: "",
  revision: null,
  savedAs: "",
  isRearranged: false,
  target: null,
  // What a click in the frame picks: "input", "content", or null where no page is open.
  picking: null,
  // The start page that the frame was opened for, and the URL at which it then stood.
  openedFor: null,
  frameUrl: null,
  frameSecret: null,
  previewing: false,
  // The page that is being loaded: its URL, and the AbortController of its request.
  opening: null,
  matches: new Map(),
  keywords: [],
  // What Undo can put back, the latest last.
  removed: [],
};

const isBrowsing = () => $("#browsing input").checked;
const draftToSave = () => draft.toSave(state.description);
const isChanged = () => JSON.stringify(draftToSave()) !== state.savedAs;
const setMode = () => view.send("mode", {picking: !isBrowsing()});

function hint() {
  if (state.opening) return `Opening ${state.opening.url} …`;
  if (state.previewing) return HINTS.preview;
  if (!state.picking) return state.target?.query == null ? "Open a page to begin." : "Write the query.";
  if (state.target.start_page !== state.openedFor) return HINTS.stale;
  if (isBrowsing()) return HINTS.browsing;
  return HINTS[state.picking === "input" && state.target.input_type ? "keyword" : state.picking];
}

function savedText() {
  if (isChanged()) return `Not yet saved in ${state.file}`;
  if (!state.revision) return `New file ${state.file}`;
  const left = draft.unopened(state.description).map(draft.wholeUrl).join(", ");
  return `Saved in ${state.file}${left && `, without the unopened ${left}`}`;
}

function drawStatus() {
  $("#saved").textContent = savedText();
  $("#mashup").hidden = !state.revision;
  $("#hint").textContent = hint();
  $("main").ariaBusy = state.opening !== null;
  $("#stop").hidden = !state.opening;
  $("#browsing").hidden = !state.picking;
  $("#keys").hidden = !state.picking || isBrowsing();
  $("#preview").ariaPressed = state.previewing;
  $("#welcome").hidden = Boolean(state.picking || state.previewing || state.opening);
  document.title = `${state.description.title} · picker`;
}

// Replacing a button between press and release would lose the click.
let isPressed = false;
let isStale = false;
function draw() {
  isStale = isPressed;
  if (!isPressed) redraw($("#panel"), panel(state, actions));
  drawStatus();
}

// Steps run one at a time, as each needs the frame and the draft as the one before left them.
// None may wait for a site, which would hold up all the others.
let queue = Promise.resolve();
function queued(work, {quietly = false} = {}) {
  return (...values) => {
    queue = queue.then(async () => {
      if (!quietly) dismiss();
      await work(...values);
    }).catch(warn).finally(quietly ? drawStatus : draw);
  };
}

function stopOpening() {
  state.opening?.request.abort();
  state.opening = null;
}

function closePage() {
  stopOpening();
  Object.assign(state, {picking: null, frameUrl: null, frameSecret: null, previewing: false, matches: new Map()});
  view.close();
}

// Begins to load the open part's page, in place of any that is still loading.
function openPage(picking) {
  const {target} = state;
  const start_page = draft.wholeUrl(target);
  const asked = {target: {...target, start_page}, keyword: state.description.keyword ?? ""};
  stopOpening();
  const opening = state.opening = {url: start_page, request: new AbortController()};
  const unlessStopped = (work) => queued((result) => {
    if (state.opening !== opening) return;
    state.opening = null;
    work(result);
    draw();
  }, {quietly: true});
  call("open", {...asked, step: picking === "input" ? "start" : "answer"}, {signal: opening.request.signal})
    .then(unlessStopped((opened) => showPage(opened, picking, start_page)), unlessStopped(warn));
}

function showPage(opened, picking, url) {
  const {target} = state;
  closePage();
  Object.assign(state, {picking, openedFor: url});
  $("#browsing input").checked = false;
  view.show(opened);
  if (target.start_page !== null) return;
  target.title ??= opened.title?.split(/ [—–|·-] /)[0].slice(0, 60) ?? null;
  target.start_page = draft.wholeUrl(target);
}

function select(target) {
  closePage();
  Object.assign(state, {target, keywords: []});
  draw();
  if (!target?.start_page) return;
  const hasResult = target.input_type ? state.description.keyword : target.contents.length;
  openPage(hasResult ? "content" : "input");
}

async function survey() {
  if (!state.frameUrl) return;
  const {input_area: area, contents} = state.target;
  const atStart = state.picking === "input";
  const asked = atStart ? (area ? [{area}] : []) : contents;
  const matches = asked.length ? await call("survey", {...await view.snapshot(), contents: asked}) : [];
  state.matches = new Map(matches.map((each, place) => [atStart ? "input" : asked[place], each]));
  if (atStart) state.keywords = matches[0]?.keywords ?? [];
  const label = (place) => (atStart ? "keyword" : `${place + 1}`);
  view.send("mark", {groups: matches.map(({numbers}, place) => ({numbers, label: label(place)}))});
}

async function resurvey() {
  const before = JSON.stringify([...state.matches.values()]);
  await survey();
  if (JSON.stringify([...state.matches.values()]) !== before) draw();
}

// What scripts draw is not in the page as fetched, so only Chromium can extract it.
async function useBrowserIfScripted(content) {
  await survey();
  if (content.kind !== "dynamic" && state.matches.get(content)?.scripted) state.target.browser = true;
}

async function picked({apart}) {
  const {target} = state;
  if (!state.frameUrl) return;
  const click = await view.snapshot();
  if (state.picking === "input") {
    Object.assign(target, await call("input", click));
    await survey();
    draw();
    focusOn("keyword")?.select();
    return;
  }
  const previous = apart ? null : target.contents.at(-1);
  const {content, replaces} = await call("content", {...click, previous});
  if (replaces) target.contents.pop();
  target.contents.push(content);
  await survey();
  if (!replaces && state.matches.get(content).scripted) content.kind = "dynamic";
  await useBrowserIfScripted(content);
  $("#spoken").textContent = `Picked ${state.matches.get(content).numbers.length}: ${content.area.path}`;
}

async function ready({address}) {
  if (!state.picking || typeof address !== "string") return;
  const page = address.split("#")[0];
  state.frameUrl ??= page;
  setMode();
  if (isBrowsing() && page !== state.frameUrl) {
    const remedy = "what you pick here may not be in the page that the part shows";
    warn({message: `the frame has gone on to ${page}`, remedy}, "Start from here", () => {
      draft.typeUrl(state.target, page);
      actions.pickInput();
    });
  }
  await resurvey();
}

function addPart(query = null) {
  select(draft.addTarget(state.description, query));
  focusOn(query === null ? "url" : "sql");
}

function remove(list, item, name) {
  const place = list.indexOf(item);
  if (place < 0) return;
  list.splice(place, 1);
  state.removed.push({name, restore: () => list.splice(place, 0, item)});
  offerUndo();
}

function offerUndo() {
  const {name} = state.removed.at(-1);
  warn({message: `${name} was removed`}, "Undo", queued(async () => {
    state.removed.pop().restore();
    if (state.removed.length) offerUndo();
    (focusOn("offer") ?? $("#save")).focus();
    await survey();
  }));
}

async function write({overwriting = false} = {}) {
  const description = draftToSave();
  const savedAs = JSON.stringify(description);
  if (overwriting) state.revision = await call("revision");
  try {
    state.revision = await call("description", {description, revision: state.revision}, {method: "PUT"});
  } catch (error) {
    if (error.status !== 409) throw error;
    const remedy = "reload this tab to see that version, or replace it with yours";
    return warn({message: error.message, remedy}, "Replace it", () => save({overwriting: true}));
  }
  // A layout that the browser kept for the saved mashup would hide the new one.
  if (state.isRearranged) localStorage.removeItem(layoutKey(state.identity));
  Object.assign(state, {savedAs, isRearranged: false});
}

// A save takes in the pick just made, but does not wait long for a page whose scripts hang.
let saving = Promise.resolve();
function save(options) {
  const stepsDone = Promise.race([queue, new Promise((resume) => setTimeout(resume, SAVE_WAITS_MS))]);
  saving = Promise.all([saving, stepsDone]).then(dismiss).then(() => write(options)).catch(warn).finally(drawStatus);
}

async function preview() {
  await call("preview", {description: draftToSave()});
  closePage();
  state.previewing = true;
  view.preview(`/?${new URLSearchParams({draft: 1, q: state.description.keyword ?? ""})}`);
}

async function rearranged(boxes) {
  draft.place(state.description, boxes);
  state.isRearranged = true;
  drawStatus();
  await (boxes.size ? call("preview", {description: draftToSave()}) : preview());
}

const actions = {
  edit(object, changes) {
    Object.assign(object, changes);
    drawStatus();
  },
  typeUrl(text) {
    draft.typeUrl(state.target, text);
    drawStatus();
  },
  select: queued(select),
  addPart: queued(addPart),
  preview: queued(preview),
  survey: queued(resurvey, {quietly: true}),
  pickInput: queued(() => openPage("input")),
  tryKeyword: queued(() => openPage("content")),
  dropInput: queued(async () => {
    const isAtStart = state.picking === "input";
    Object.assign(state.target, {input_type: null, input_area: null});
    if (!isAtStart) return openPage("content");
    state.picking = "content";
    await survey();
  }),
  adjust: queued(async (content, change) => {
    Object.assign(content, await call("adjust", {...await view.snapshot(), content, change}));
    await useBrowserIfScripted(content);
  }),
  retype: queued(async (content, kind) => {
    // A live part is one box, so a list is widened to the element that holds it.
    while (kind === "dynamic" && content.many && state.matches.get(content)?.numbers.length) {
      Object.assign(content, await call("adjust", {...await view.snapshot(), content, change: "wider"}));
    }
    Object.assign(content, {kind, many: content.many && kind !== "dynamic"});
    await useBrowserIfScripted(content);
  }),
  removeContent: queued(async (content) => {
    remove(state.target.contents, content, `the pick ${content.area.path}`);
    await survey();
  }),
  moveUp: queued((target) => {
    const {targets} = state.description;
    const place = targets.indexOf(target);
    if (place > 0) targets.splice(place - 1, 2, target, targets[place - 1]);
  }),
  removePart: queued((target) => {
    remove(state.description.targets, target, draft.nameOf(target));
    if (target === state.target) select(null);
  }),
  showQuery: queued(async (content) => {
    const {target} = state;
    const {query} = await call("query", {...await view.snapshot(), target, content});
    const flags = [target.browser && "--browser", target.input_type && "--param keyword=…"];
    $("#query-advice").textContent =
      `Run it with ${["webquery sql", ...flags.filter(Boolean)].join(" ")}, or show its result as a table.`;
    $("#query textarea").value = query;
    $("#query").showModal();
  }),
};

const view = new FrameView($("#view"), {
  ready: queued(ready, {quietly: true}),
  picked: queued(picked),
  changed: actions.survey,
  secret: ({secret}) => { state.frameSecret ??= secret; },
  // A page that the frame has gone on to cannot show that the user pressed the keys.
  save: ({secret}) => {
    if (secret && secret === state.frameSecret) save();
    else warn({message: "the page in the frame passed on Ctrl+S"}, "Save", save);
  },
  pointed: ({text}) => {
    $("#spoken").textContent = String(text);
    $("#hint").textContent = HINTS.keys;
  },
  left: () => {
    $("#keys").focus();
    drawStatus();
  },
});

$("#title").oninput = ({target}) => actions.edit(state.description, {title: target.value});
$("#save").onclick = () => save();
$("#stop").onclick = () => { stopOpening(); drawStatus(); focusOn("open"); };
$("#preview").onclick = () => (state.previewing ? actions.select(state.target) : actions.preview());
$("#browsing input").onchange = () => { setMode(); drawStatus(); };
$("#keys").onclick = () => view.focus();
$("#query-close").onclick = () => $("#query").close();
$("#query-copy").onclick = () => navigator.clipboard.writeText($("#query textarea").value).catch(warn);
$("#query-add").onclick = queued(() => {
  const {browser, title} = state.target;
  $("#query").close();
  addPart($("#query textarea").value);
  Object.assign(state.target, {browser, title: title && `${title} as a table`});
});
$("#panel").onpointerdown = ({target}) => { isPressed = target.closest("button, label") !== null; };
addEventListener("pointerup", () => setTimeout(() => {
  isPressed = false;
  if (isStale) draw();
}));
function saveOnShortcut(event) {
  if (event.key?.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  save();
}
addEventListener("keydown", saveOnShortcut);
// Of the frames, only the preview has our origin.
$("#view").addEventListener("load", ({target}) => {
  target.contentDocument?.addEventListener("keydown", saveOnShortcut);
}, true);
addEventListener("message", ({origin, data}) => {
  if (origin === location.origin && data?.boxes) queued(rearranged, {quietly: true})(new Map(data.boxes));
});
addEventListener("beforeunload", (event) => {
  if (state.description && isChanged()) event.preventDefault();
});

try {
  Object.assign(state, await call("description"));
  state.savedAs = JSON.stringify(draftToSave());
  $("#title").value = state.description.title;
  if (state.description.targets.length) actions.select(state.description.targets[0]);
  else actions.addPart();
} catch (error) {
  warn(error, "Try again", () => location.reload());
}
