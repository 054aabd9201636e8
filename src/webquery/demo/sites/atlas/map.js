const figure = document.querySelector("#map");
const places = JSON.parse(figure.dataset.places);
const seed = places.join("").length;
const around = (turn, reach) => [200 + 1.75 * reach * Math.cos(turn), 115 + reach * Math.sin(turn)];

const coast = Array.from({ length: 90 }, (_, step) => {
  const turn = (step * Math.PI) / 45;
  return around(turn, 88 + 11 * Math.sin(3 * turn + seed) + 6 * Math.sin(7 * turn + 2 * seed) + 2 * Math.sin(19 * turn));
});
const spots = places.map((_, number) => around(seed + number * 2.1, number ? 54 : 0));
const towns = spots.map(
  ([x, y], number) => `<g role="button" tabindex="0" style="cursor: pointer; outline: 0">
    <circle cx="${x}" cy="${y}" r="${number ? 5 : 7}" fill="#2f6b5c" stroke="#fff" stroke-width="2"/>
    <text x="${x}" y="${y - 11}" text-anchor="middle" font-size="12" fill="#22292f">${places[number]}</text></g>`,
);
figure.style.margin = 0;
figure.innerHTML = `<svg viewBox="0 0 400 230" style="display: block; width: 100%; max-height: 78vh; border-radius: .4rem; background: #cfe6f2">
  <polygon points="${coast.join(" ")}" fill="#e4ecc8" stroke="#8fae8b" stroke-linejoin="round"/>${towns.join("")}</svg>
  <figcaption style="margin-top: .4rem; font-size: .9rem">Click a town.</figcaption>`;

figure.querySelectorAll("g").forEach((town, number) => {
  const distance = Math.round(Math.hypot(spots[number][0] - spots[0][0], spots[number][1] - spots[0][1]));
  town.onfocus = town.onclick = () => {
    for (const dot of figure.querySelectorAll("circle")) dot.style.fill = town.contains(dot) ? "#d1495b" : "";
    figure.querySelector("figcaption").textContent = number
      ? `${places[number]} lies ${distance} km from ${places[0]}.`
      : `${places[0]} is the capital.`;
  };
});
