// The report: what may be missing, how full the columns are, and facts about the site.

import { element } from "../ui/dom.js";
import { counted, formatNumber, linked } from "../ui/format.js";

const PAGE_SIZE = 100;

function section(title, ...content) {
  return element("section", {}, element("h3", {}, title), content);
}

function pagedList(entries, draw) {
  const list = element("ul", { class: "facts" });
  const more = element("button", { onclick: showMore });
  function showMore() {
    const next = entries.slice(list.children.length, list.children.length + PAGE_SIZE);
    list.append(...next.map((entry) => element("li", {}, draw(entry))));
    more.hidden = list.children.length === entries.length;
    more.textContent = `Show more (${formatNumber(entries.length - list.children.length)} left)`;
  }
  showMore();
  return element("div", {}, list, more);
}

function fact(tone, tag, url, detail) {
  return [
    element("b", { class: `tag ${tone}` }, String(tag)),
    element("span", {}, url && linked(url), url && detail && " · ", detail),
  ];
}

const gapFact = ({ kind, url, detail }) => fact("warning", kind, url, detail);

export function gapList(gaps) {
  return pagedList(gaps, gapFact);
}

function bar(label, present, expected) {
  const share = expected ? present / expected : 1;
  // Rounded down, so that one loss in a million does not read as none.
  const percent = expected ? Math.floor((present * 1000) / expected) / 10 : 100;
  return element(
    "label",
    { class: share < 1 ? "bar short" : "bar" },
    element("span", { title: label }, label),
    element("progress", { value: share, max: 1 }),
    element("b", {}, `${percent}%`),
    element("small", {}, `${formatNumber(present)} of ${formatNumber(expected)}`),
  );
}

const valuesBar = (label, { values, missing_values }) =>
  bar(label, values - missing_values, values);

function rangeSection([name, counts]) {
  return section(
    `Completeness of ${name}`,
    bar("Fields present (MC)", counts.elements - counts.missing_elements, counts.elements),
    valuesBar("Values present (DC)", counts),
    Object.entries(counts.fields).map(([field, own]) => valuesBar(`${name}.${field}`, own)),
  );
}

function listSection(title, entries, draw) {
  return (
    entries.length > 0 &&
    section(`${title} (${formatNumber(entries.length)})`, pagedList(entries, draw))
  );
}

function siteFacts({ broken, excluded, notes }) {
  return [
    listSection("Broken links", broken, ({ url, status, detail }) =>
      fact("bad", status ?? "no response", url, detail),
    ),
    listSection("Left alone", excluded, ({ url, reason }) => fact("", reason, url)),
    listSection("Notes", notes, (note) => note),
  ];
}

const ENDINGS = {
  total: ["good", "verified"],
  "last-page": ["", "last page"],
  "not-followed": ["notice", "more pages"],
  limit: ["", "as far as asked"],
  gap: ["warning", "gap"],
};

function listingFact({ range, start, pages, distinct, stated, stated_by, ended }) {
  const total = stated === null ? "no total stated" : `${formatNumber(stated)} stated`;
  const read = `${range}: ${counted(distinct, "row")} on ${counted(pages, "page")}, ${total}`;
  return fact(...ENDINGS[ended], start, stated_by ? `${read} (${stated_by})` : read);
}

/** What is known of a query that did not reach its end. */
export function unfinishedView(title, known) {
  return [
    section(title, element("p", {}, "Rows may be missing, and their values were not counted.")),
    listSection("Gaps so far", known.gaps, gapFact),
    ...siteFacts(known),
  ];
}

export function reportView(report, columns) {
  const filled = columns.filter((name) => report.rows && Object.hasOwn(report.filled, name));
  return [
    report.complete
      ? section("No gaps", element("p", {}, "Nothing failed, and no limit cut the result short."))
      : section(
          `${counted(report.gaps.length, "gap")} may have cost rows or values`,
          gapList(report.gaps),
        ),
    listSection("Listings", report.listings, listingFact),
    element(
      "div",
      { class: "bars" },
      filled.length > 0 &&
        section(
          "Values in the result",
          filled.map((name) => bar(name, report.filled[name], report.rows)),
        ),
      Object.entries(report.completeness).map(rangeSection),
    ),
    ...siteFacts(report),
  ];
}
