const panel = document.querySelector("#week");
const answer = await fetch(`week.json${location.search}`);

function draw({ city, week }) {
  const inFahrenheit = localStorage.getItem("unit") === "F";
  const degrees = (celsius) => (inFahrenheit ? `${Math.round(celsius * 1.8 + 32)}°F` : `${celsius}°C`);
  const warmest = Math.max(...week.map(({ celsius }) => celsius));
  const bars = week.map(({ day, celsius }) => {
    return `<li>${degrees(celsius)}<i style="height: ${(150 * celsius) / warmest}px"></i>${day}</li>`;
  });
  panel.innerHTML = `<h2>${city} <button>Show °${inFahrenheit ? "C" : "F"}</button></h2><ol>${bars.join("")}</ol>`;
  panel.querySelector("button").onclick = () => {
    localStorage.setItem("unit", inFahrenheit ? "C" : "F");
    draw({ city, week });
  };
}

if (answer.ok) draw(await answer.json());
else panel.textContent = "There is no forecast for this place.";
