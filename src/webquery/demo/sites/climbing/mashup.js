// One function reads HTML, CSV, JSON and XML alike, and only what is shown crosses the network.
const api = new URLSearchParams(location.search).get("api");
const queries = await (await fetch("/queries.json")).json();
const byId = (id) => document.getElementById(id);

async function select(name, values = {}) {
  const { source, query } = queries[name];
  const parameters = new URLSearchParams({
    data: location.origin + source,
    query: query.replace(/\$(\w+)/g, (_, key) => values[key]),
    output: "json",
  });
  const answer = await fetch(`${api}/select?${parameters}`);
  const body = await answer.json();
  if (!answer.ok) throw new Error(body.detail);
  return body;
}

function list(id, items) {
  byId(id).replaceChildren(...items.map((item) => {
    const entry = document.createElement("li");
    entry.append(item);
    return entry;
  }));
}

async function show(climber) {
  byId("climber").textContent = climber;
  for (const button of byId("ranking").querySelectorAll("button")) {
    button.ariaPressed = button.textContent === climber;
  }
  const [ids] = await select("accounts", { climber });
  const [ascents, results, [profile], posts, photos] = await Promise.all(
    ["ascents", "results", "profiles", "posts", "photos"].map((name) => select(name, ids)),
  );
  if (byId("climber").textContent !== climber) return; // Another was chosen meanwhile.
  list("ascents", ascents);
  list("results", results.map(({ event, rank }) => `${event}: place ${rank}`));
  list("profiles", [profile.country, profile.about, `${profile.followers.toLocaleString("en")} followers`]);
  list("posts", posts);
  list("photos", photos);
  byId("status").textContent = "Eight sources in HTML, CSV, JSON and XML, each read through /select.";
}

function complain(error) {
  byId("status").textContent = `The API did not answer: ${error.message}`;
}

async function start() {
  const [climbers, news] = await Promise.all([select("ranking"), select("news")]);
  list("news", news);
  list("ranking", climbers.map((climber) => {
    const button = document.createElement("button");
    button.textContent = climber;
    button.onclick = () => show(climber).catch(complain);
    return button;
  }));
  await show(climbers[0]);
}

if (api) start().catch(complain);
