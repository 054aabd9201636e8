// Hide and display: the whole page runs, and only its areas show. One style sheet does it, so
// that it also covers what scripts add later.
(() => {
  const part = window.__webqueryPart;
  if (parent !== window && sameOrigin(parent)) return; // A frame within the part.
  const MARK = "data-webquery-shown";
  const QUIET = 300; // Milliseconds from a change to the next refresh.
  const MAX_PAUSE = 4000;
  const GRACE = 2500; // Scripts get this long to make an area before it counts as missing.

  const sheet = new CSSStyleSheet();
  const send = window.fetch.bind(window);
  let verdicts = part.guesses.map((css) => ({ css, guessed: true }));
  let marked = [];
  let shown = "";

  function sameOrigin(other) {
    try {
      return other.origin === window.origin;
    } catch {
      return false;
    }
  }

  function display() {
    shown = `:is(${[`[${MARK}]`, ...verdicts.flatMap(({ css }) => css ?? [])].join(", ")})`;
    const around = `:has(${shown}):not(${shown}, ${shown} *)`;
    // An !important rule in a layer outranks the page's own unlayered !important rules.
    sheet.replaceSync(`@layer webquery {
      body *:not(${shown}, ${shown} *, :has(${shown}), svg:has(defs, symbol), defs, defs *, symbol, symbol *) {
        display: none !important;
      }
      body:not(${shown}, ${shown} *) { visibility: hidden !important; }
      ${around} {
        position: static !important; float: none !important; transform: none !important;
        width: auto !important; min-width: 0 !important; max-width: none !important;
        min-height: 0 !important; max-height: none !important; overflow: visible !important;
        margin: 0 !important; padding: 0 !important; border: 0 !important;
      }
      ${around}:not(table, thead, tbody, tfoot, tr, td, th, svg, svg *) { display: block !important; }
      ${around}::before, ${around}::after { display: none !important; }
      body${around} { padding: 12px !important; box-sizing: border-box !important; }
      svg:not(${shown}, ${shown} *, :has(${shown})) { position: absolute !important; }
      ${shown} { visibility: visible; }
      ${shown}:not(${shown} *, body) { max-width: 100%; margin-inline: 0 !important; float: none !important; }
    }`);
    if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  }

  // Load what was held back, now that it is known to show.
  function release() {
    for (const element of document.querySelectorAll(`:is(${shown}, ${shown} *):is([loading=lazy], [data-webquery-held])`)) {
      const held = JSON.parse(element.getAttribute("data-webquery-held"));
      for (const name of ["loading", "preload", "data-webquery-held"]) element.removeAttribute(name);
      for (const [name, value] of Object.entries(held ?? {})) element.setAttribute(name, value);
    }
  }

  // Light text needs the dark background that a hidden ancestor gave it.
  const backdrop = new CSSStyleSheet();
  function keepBackground() {
    backdrop.replaceSync("");
    if (!document.adoptedStyleSheets.includes(backdrop)) document.adoptedStyleSheets.push(backdrop);
    let element = document.querySelector(shown);
    while ((element = element?.parentElement) && element !== document.documentElement) {
      const colour = getComputedStyle(element).backgroundColor;
      const isOpaque = !/^rgba|\//.test(colour);
      if (isOpaque) return backdrop.replaceSync(`html { background: ${colour} !important; }`);
    }
  }
  // The theme changes with the system's, or by a class or attribute that the page's script sets.
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", keepBackground);
  const isAround = ({ target }) => target.querySelector?.(shown);
  new MutationObserver((records) => records.some(isAround) && keepBackground())
    .observe(document, { attributes: true, subtree: true });
  addEventListener("transitionend", (event) => isAround(event) && keepBackground());

  const isCurrent = (verdict) =>
    !verdict.guessed && !verdict.error && !verdict.note && !verdict.empty &&
    (verdict.css ? document.querySelector(verdict.css) : verdict.elements.every((e) => e.isConnected));

  // The server finds the areas, as it does in static parts, but in the DOM as it is now.
  async function locate() {
    const { html, elements } = part.snapshot();
    const url = `${location.origin}${part.locate}?url=${encodeURIComponent(part.address())}`;
    const response = await send(url, { method: "POST", body: html });
    const found = await response.json();
    if (!response.ok) throw new Error(found.detail);
    const hasShadow = ({ css }) => css && document.querySelector(css)?.shadowRoot;
    return found.map((v) => ({ ...v, empty: v.empty && !hasShadow(v), elements: (v.marks ?? []).flatMap((n) => elements[n] ?? []) }));
  }

  function adopt(found) {
    const before = JSON.stringify(verdicts.map(({ css, marks }) => [css, marks]));
    verdicts = found;
    for (const element of marked) element.removeAttribute(MARK);
    marked = found.flatMap((verdict) => verdict.elements);
    for (const element of marked) element.setAttribute(MARK, "");
    display();
    keepBackground();
    release();
    // Maps and charts that were drawn while hidden measure themselves again.
    if (marked.length && before !== JSON.stringify(found.map(({ css, marks }) => [css, marks]))) {
      dispatchEvent(new Event("resize"));
    }
    report(found);
  }

  const report = (found) =>
    parent.postMessage({ webquery: found.map(({ elements, ...told }) => told) }, "*");

  let due = true; // A refresh is under way or scheduled; the first waits for the page to load.
  let changed = false;
  let pause = QUIET;
  let graceEnds = 0;

  async function refresh() {
    changed = false;
    try {
      const found = await locate();
      if (found.every((v) => !v.error && !v.note && !v.empty) || performance.now() > graceEnds) adopt(found);
      else changed = true;
    } catch (error) {
      report([{ error: `its areas could not be looked for: ${error.message}` }]);
    }
    due = false;
    if (changed) schedule();
  }

  function schedule() {
    changed = true;
    if (due) return;
    if (verdicts.every(isCurrent)) return void (pause = QUIET);
    due = true;
    part.later(refresh, pause);
    if (performance.now() > graceEnds) pause = Math.min(pause * 2, MAX_PAUSE);
  }

  function onMutations(records) {
    if (!records.length) return;
    for (const node of records.flatMap((record) => [...record.addedNodes])) {
      if (!node.querySelectorAll) continue;
      for (const image of [node, ...node.querySelectorAll("img")]) {
        if (image.localName === "img" && !image.closest(shown)) image.loading = "lazy";
      }
    }
    release();
    schedule();
  }
  const observer = new MutationObserver(onMutations);
  observer.observe(document, { childList: true, subtree: true });

  // A picture that a script makes begins to load in a microtask, so ours must be queued before.
  function interceptEarly(holder, name, from = holder) {
    const property = Object.getOwnPropertyDescriptor(from, name);
    const kind = property.set ? "set" : "value";
    function early(...values) {
      queueMicrotask(() => onMutations(observer.takeRecords()));
      return property[kind].apply(this, values);
    }
    Object.defineProperty(holder, name, { ...property, [kind]: early });
  }
  interceptEarly(Element.prototype, "innerHTML");
  interceptEarly(Element.prototype, "insertAdjacentHTML");
  interceptEarly(HTMLImageElement.prototype, "src");
  interceptEarly(HTMLImageElement.prototype, "setAttribute", Element.prototype);

  display();
  // A page may wait long for some advertisement, so its own markup is enough to begin.
  const ready = new Promise((resume) => addEventListener("DOMContentLoaded", resume));
  (part.replayed ?? ready).then(
    () => {
      graceEnds = performance.now() + GRACE;
      keepBackground();
      refresh();
    },
    (error) => report([{ error: `the keyword could not be entered: ${error.message}` }]),
  );
})();
