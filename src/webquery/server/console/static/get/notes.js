// What `get` says of its choice, with buttons where the command line has flags.

import { element } from "../ui/dom.js";

const LIST_FLAG = /[;,] (?:and )?--list (\d+) (accepts|reads)(?:(?!, and --list)[^;])*/g;
const COUNTED_SELECTOR = /(\d[\d,]*) of '(?:[^']|'')*', from /g;
const BY_NUMBER = { 1: "Read the likeliest list anyway", 2: "Read the other list" };

/** Give a message in this tab's words, and a button for each list that it names. */
export function withoutFlags(message, chooseList) {
  const buttons = Array.from(message.matchAll(LIST_FLAG), ([, number, verb]) => {
    const words =
      verb === "accepts" ? "It is the right list" : (BY_NUMBER[number] ?? "Read that list");
    return element("button", { onclick: () => chooseList({ number: Number(number) }) }, words);
  });
  const text = message
    .replace(LIST_FLAG, "")
    .replace(COUNTED_SELECTOR, (_, count) => `${count} record${count === "1" ? "" : "s"}, from `)
    .replace(/(?:add|use) --browser/, "start the server with --browser")
    .replace("--details", "“With details”");
  return { text, buttons };
}

export function noteItems(notes, chooseList) {
  return notes.map((note) => {
    const { text, buttons } = withoutFlags(note, chooseList);
    const sentence = element("span", {}, `${text[0].toUpperCase()}${text.slice(1)}.`);
    return element("li", { class: buttons.length > 0 && "doubt" }, sentence, buttons);
  });
}
