// Shortens texts so that those which begin alike can still be told apart.

const HEAD = 18;
const LEAD = 14;
const LONGEST = 72;

function sharedLength(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/** Give each text in one line, without the stretch that it shares with the most similar other. */
export function toldApart(texts) {
  const lines = texts.map((text) => text.trim().replace(/\s+/g, " "));
  return lines.map((line) => {
    const others = lines.filter((other) => other !== line);
    const shared = Math.max(0, ...others.map((other) => sharedLength(line, other)));
    const from = shared - LEAD;
    const short = from > HEAD ? `${line.slice(0, HEAD)}…${line.slice(from)}` : line;
    return short.length > LONGEST ? `${short.slice(0, LONGEST).toWellFormed()}…` : short;
  });
}
