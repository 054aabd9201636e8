// Where the parts go on a grid of 12 columns. A layout maps each part's name to its {x, y, w, h}.
export const COLUMNS = 12;
const MIN_ROWS = 5;
const MAX_ROWS = 200;
const NARROWEST_SQUEEZED = 3;

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const overlap = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
const inReadingOrder = (layout) => [...layout].sort(([, a], [, b]) => a.y - b.y || a.x - b.x);
const isFree = (box, taken) => box.x + box.w <= COLUMNS && !taken.some((other) => overlap(box, other));

export const moved = (box, dx, dy) => ({ ...box, x: clamp(box.x + dx, 0, COLUMNS - box.w), y: Math.max(0, box.y + dy) });
export const resized = (box, dx, dy) => ({
  ...box,
  w: clamp(box.w + dx, 1, COLUMNS - box.x),
  h: clamp(box.h + dy, MIN_ROWS, MAX_ROWS),
});

export function firstFree(box, taken) {
  for (let y = 0; ; y++) {
    for (let x = 0; x + box.w <= COLUMNS; x++) {
      if (isFree({ ...box, x, y }, taken)) return { ...box, x, y };
    }
  }
}

// Add parts to a layout, each pushed down just far enough to be clear of those before it.
export function settled(layout, others) {
  const placed = new Map(layout);
  for (let [name, box] of inReadingOrder(others)) {
    for (let above; (above = [...placed.values()].find((other) => overlap(box, other))); ) {
      box = { ...box, y: above.y + above.h };
    }
    placed.set(name, box);
  }
  return placed;
}

// Where a part might step aside for one that went from `old` to `box`, the least change first.
function waysAside(other, old, box) {
  if (box.x !== old.x || box.y !== old.y) {
    return [{ ...other, x: old.x }, { ...other, x: old.x + old.w - other.w }, { ...other, x: old.x, y: old.y }];
  }
  if (other.x < old.x + old.w) return [];
  const x = box.x + box.w;
  const widths = Array.from({ length: other.w }, (_, less) => other.w - less);
  return widths.filter((w) => w >= Math.min(other.w, NARROWEST_SQUEEZED)).map((w) => ({ ...other, x, w }));
}

// Put one part in its place. One in its way steps aside if it can, and else goes right below.
export function withBox(layout, name, box) {
  const others = new Map([...layout].filter(([other]) => other !== name));
  for (const [other, place] of inReadingOrder(others)) {
    if (!overlap(place, box)) continue;
    const taken = [box, ...[...others.values()].filter((each) => each !== place)];
    const aside = waysAside(place, layout.get(name), box).find((way) => way.x >= 0 && isFree(way, taken));
    others.set(other, aside ?? place);
  }
  return settled([[name, box]], others);
}
