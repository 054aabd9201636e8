// Draws the link graph. Pointing at a page, or moving to it with the keys, shows all its links.

import { element, setChildren, svgElement } from "../ui/dom.js";
import { NEW_WINDOW, counted, formatNumber, linked } from "../ui/format.js";
import { layOut } from "./layout.js";
import { isBroken } from "./links.js";

const ROW_HEIGHT = 24;
const MARGIN = 22;
const LETTER_WIDTH = 7.3;
const GUTTER = 64;
const LONGEST_LABEL = 34;
const MAX_SIDE_LINKS = 3000;
const SOURCES_NAMED = 3;
const STATE_NAMES = {
  ok: "page",
  elsewhere: "other server",
  unchecked: "unchecked",
  "missing-fragment": "missing fragment",
  broken: "broken",
};

function label(url, home) {
  const { host, pathname, search } = new URL(url);
  const text = (host === home ? "" : host) + pathname + search;
  return text.length > LONGEST_LABEL
    ? `${text.slice(0, 12)}…${text.slice(13 - LONGEST_LABEL)}`
    : text;
}

/** Give each place its label and coordinates; a column is as wide as its longest label. */
function measure(places) {
  const home = new URL(places[0].page.url).host;
  const widths = [];
  for (const place of places) {
    const { url, state } = place.page;
    place.label = place === places[0] ? label(url) : label(url, home);
    place.appearance = state === "ok" && new URL(url).host !== home ? "elsewhere" : state;
    place.width = 16 + place.label.length * LETTER_WIDTH;
    widths[place.column] = Math.max(widths[place.column] ?? 0, place.width);
  }
  const lefts = [MARGIN];
  for (const width of widths) lefts.push(lefts.at(-1) + width + GUTTER);
  for (const place of places) {
    place.x = lefts[place.column];
    place.y = MARGIN + place.row * ROW_HEIGHT;
    place.turn = lefts[place.column + 1] - GUTTER;
  }
  const height = Math.max(...places.map(({ y }) => y)) + MARGIN;
  return { width: lefts.at(-1) - GUTTER + MARGIN, height };
}

function curve(from, to, appearance) {
  const isForward = to.column > from.column;
  const bend = isForward ? GUTTER / 2 : 14 + Math.min(Math.abs(to.y - from.y) / 6, 40);
  const start = isForward
    ? `M${from.x + from.width},${from.y}H${from.turn}C${from.turn + bend},${from.y}`
    : `M${from.x - 6},${from.y}C${from.x - 6 - bend},${from.y}`;
  const d = `${start} ${to.x - 6 - bend},${to.y} ${to.x - 6},${to.y}`;
  return svgElement("path", { d, class: `link ${appearance} ${from.page.targets.get(to.page)}` });
}

function dot(appearance) {
  if (appearance !== "broken") return svgElement("circle", { r: 4.5 });
  return [svgElement("circle", { r: 7 }), svgElement("path", { d: "M-3,-3L3,3M-3,3L3,-3" })];
}

function description({ url, state, sources, targets }) {
  const brokenFrom = [...sources].filter(([, link]) => isBroken(link)).map(([page]) => page.url);
  if (!brokenFrom.length) {
    return [
      linked(url),
      ` · linked from ${formatNumber(sources.size)}, links to ${formatNumber(targets.size)}`,
    ];
  }
  const more = brokenFrom.length - SOURCES_NAMED;
  return [
    linked(url),
    ` · ${STATE_NAMES[state]}, linked from`,
    brokenFrom
      .slice(0, SOURCES_NAMED)
      .map((source) => [" ", linked(source)])
      .flat(),
    more > 0 && ` and ${formatNumber(more)} more`,
  ];
}

function legend(places) {
  return Object.entries(STATE_NAMES)
    .filter(([appearance]) => places.some((place) => place.appearance === appearance))
    .map(([appearance, name]) => {
      const sample = svgElement(
        "svg",
        { viewBox: "-8 -8 16 16", class: `page ${appearance}` },
        dot(appearance),
      );
      return element("span", {}, sample, name);
    });
}

function moveFocus(event, nodes) {
  const at = nodes.indexOf(event.target);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: nodes.length - 1 }[event.key];
  if (!nodes[to]) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  nodes[to].tabIndex = 0;
  nodes[to].focus();
}

export function graphView(pages) {
  const places = layOut(pages);
  const placeOf = new Map(places.map((place) => [place.page, place]));
  const size = measure(places);
  const among = (others) => [...others.keys()].map((page) => placeOf.get(page)).filter(Boolean);
  const linksFrom = (from) => among(from.page.targets).map((to) => [from, to]);
  const linksTo = (to) => among(to.page.sources).map((from) => [from, to]);
  const sideLinks = places.flatMap(linksFrom).filter(([from, to]) => to.parent !== from);
  const brokenSideLinks = sideLinks.filter(([from, to]) =>
    isBroken(from.page.targets.get(to.page)),
  );

  const [others, pointed] = [svgElement("g"), svgElement("g")];
  const showAll = ({ target }) =>
    setChildren(others, target.checked && sideLinks.map(([from, to]) => curve(from, to, "other")));
  const allLinks =
    sideLinks.length <= MAX_SIDE_LINKS &&
    element("label", {}, element("input", { type: "checkbox", onchange: showAll }), "All links");
  const broken = pages.filter(({ state }) => state === "broken").length;
  const linkCount = pages.reduce((sum, { targets }) => sum + targets.size, 0);
  const summary = [
    `${counted(pages.length, "URL")} (${formatNumber(broken)} broken), `,
    `${counted(linkCount, "link")}. `,
    places.length < pages.length && `Only ${formatNumber(places.length)} are drawn, faults first. `,
    "Point at one to see its links.",
  ];
  const caption = element("p", {}, summary);
  const point = (place) => {
    const links = place ? [...linksFrom(place), ...linksTo(place)] : [];
    setChildren(
      pointed,
      links.map(([from, to]) => curve(from, to, "pointed")),
    );
    setChildren(caption, place ? description(place.page) : summary);
  };
  const nodes = places.map((place, at) =>
    svgElement(
      "a",
      {
        href: place.page.url,
        ...NEW_WINDOW,
        class: `page ${place.appearance}`,
        tabindex: at ? -1 : 0,
        "aria-label": `${place.page.url}, ${STATE_NAMES[place.appearance]}`,
        onpointerenter: () => point(place),
        onfocus: () => point(place),
      },
      svgElement(
        "g",
        { transform: `translate(${place.x} ${place.y})` },
        dot(place.appearance),
        svgElement("text", { x: 12, y: 4 }, place.label),
      ),
    ),
  );
  const drawing = svgElement(
    "svg",
    {
      ...size,
      role: "group",
      "aria-label": "Link graph",
      onkeydown: (key) => moveFocus(key, nodes),
    },
    others,
    places.filter(({ parent }) => parent).map((place) => curve(place.parent, place, "first")),
    brokenSideLinks.slice(0, MAX_SIDE_LINKS).map(([from, to]) => curve(from, to, "side")),
    pointed,
    nodes,
  );
  const footer = element(
    "footer",
    {},
    caption,
    allLinks,
    element("div", { class: "legend" }, legend(places)),
  );
  const canvas = element("div", { class: "canvas" }, drawing);
  return element("div", { class: "graph", onpointerleave: () => point(null) }, canvas, footer);
}
