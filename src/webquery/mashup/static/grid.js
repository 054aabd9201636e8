// Draws the layout, lets the user move the parts, and keeps the result: in the browser or, in the
// picker's preview, in the picker's draft.
// No element is ever moved in the DOM, as that would load its frame again.
import { COLUMNS, firstFree, moved, resized, settled, withBox } from "./placing.js";

const VERSION = 1;
const ROW = 20; // Pixels, as in page.css.
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const layoutKey = (identity) => `webquery-layout-${identity}`;

// A part's box as the file gives it, with no x and y where the file gives no place.
function describedBox(part) {
  const [left, top, w, height] = ["--left", "--top", "--width", "--height"]
    .map((name) => parseInt(part.style.getPropertyValue(name)));
  const size = { w, h: Math.round(height / ROW) };
  return Number.isNaN(top) ? size : { ...size, x: Math.min(left, COLUMNS - w), y: Math.round(top / ROW) };
}

function tellPicker(layout) {
  const boxes = [...layout].map(([name, { x, y, w, h }]) => [name, { left: x, top: y * ROW, width: w, height: h * ROW }]);
  parent.postMessage({ boxes }, location.origin);
}

export function arrange(board, parts) {
  const key = layoutKey(board.dataset.identity);
  const isDraft = new URLSearchParams(board.dataset.query).has("draft");
  const reset = document.querySelector("#reset");
  const described = new Map(parts.map((part) => [part.dataset.name, describedBox(part)]));
  let layout;

  function stored() {
    try {
      const { version, boxes } = JSON.parse(localStorage.getItem(key));
      const isValid = ([name, box]) => described.has(name) && [box.x, box.y, box.w, box.h].every(Number.isInteger);
      return version === VERSION && !isDraft ? boxes.filter(isValid) : [];
    } catch {
      return [];
    }
  }

  function restore() {
    const kept = new Map(stored());
    const placed = [...described].filter(([name, box]) => "x" in box && !kept.has(name));
    reset.hidden = !(isDraft ? placed.length : kept.size);
    const next = settled(kept, placed);
    for (const [name, box] of described) {
      if (!next.has(name)) next.set(name, firstFree(box, [...next.values()]));
    }
    draw(next);
  }

  function draw(next) {
    layout = next;
    for (const part of parts) {
      const { x, y, w, h } = layout.get(part.dataset.name);
      part.style.setProperty("--area", `${y + 1} / ${x + 1} / span ${h} / span ${w}`);
      part.style.setProperty("--order", y * COLUMNS + x);
    }
  }

  function save(part) {
    const { x, y, w, h } = layout.get(part.dataset.name);
    document.querySelector("#announcer").textContent =
      `${part.ariaLabel}: column ${x + 1}, row ${y + 1}, ${w} columns wide, ${h} rows high`;
    reset.hidden = false;
    if (isDraft) tellPicker(layout);
    else localStorage.setItem(key, JSON.stringify({ version: VERSION, boxes: [...layout] }));
  }

  function byPointer(part, handle, change) {
    handle.addEventListener("pointerdown", (down) => {
      // In a narrow window the parts are stacked, and a drag would change a layout that is not shown.
      const isStacked = getComputedStyle(board).display !== "grid";
      if (isStacked || down.button !== 0 || down.target.closest("a, .reload")) return;
      const [name, before, column] = [part.dataset.name, layout, part.offsetWidth + 16];
      const box = before.get(name);
      const follow = ({ pageX, pageY }) => {
        const dx = Math.round(((pageX - down.pageX) * box.w) / column);
        draw(withBox(before, name, change(box, dx, Math.round((pageY - down.pageY) / ROW))));
      };
      const mark = (on) => [board.classList.toggle("moving", on), part.classList.toggle("held", on)];
      mark(true);
      handle.setPointerCapture(down.pointerId);
      handle.addEventListener("pointermove", follow);
      const drop = () => {
        handle.removeEventListener("pointermove", follow);
        mark(false);
        if (JSON.stringify(layout.get(name)) !== JSON.stringify(box)) save(part);
      };
      handle.addEventListener("lostpointercapture", drop, { once: true });
    });
  }

  function byKeys(part, button, change) {
    let before; // Parts that were in the way for a step go back once it has passed.
    button.addEventListener("blur", () => (before = null));
    button.addEventListener("pointerdown", () => (before = null));
    button.addEventListener("keydown", (event) => {
      const [name, step] = [part.dataset.name, STEPS[event.key]];
      if (!step) return;
      event.preventDefault();
      before ??= layout;
      draw(withBox(before, name, (event.shiftKey ? resized : change)(layout.get(name), ...step)));
      button.scrollIntoView({ block: "nearest" });
      save(part);
    });
  }

  for (const part of parts) {
    byPointer(part, part.querySelector("header"), moved);
    byPointer(part, part.querySelector(".corner"), resized);
    byKeys(part, part.querySelector(".grip"), moved);
    byKeys(part, part.querySelector(".corner"), resized);
  }
  reset.onclick = () => {
    if (isDraft) return tellPicker([]);
    localStorage.removeItem(key);
    restore();
  };
  restore();
  board.classList.add("placed");
}
