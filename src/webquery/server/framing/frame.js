// Runs in the picked page, on that page's own origin. It points at elements and draws boxes round
// them; it holds no other state, and the page round the frame trusts nothing that it says.
(() => {
  if (parent !== top || parent === window) return;
  const part = window.__webqueryPart;
  const post = (message) => parent.postMessage(message, "*");
  const MAX_BOXES = 300;

  const overlay = document.createElement("webquery-picker");
  const canvas = overlay.attachShadow({mode: "closed"});
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial !important; position: fixed !important; inset: 0 !important;
            pointer-events: none !important; z-index: 2147483647 !important; }
    div { position: absolute; box-sizing: border-box; border-radius: 3px; --tint: #0f766e;
          border: 2px solid var(--tint); box-shadow: 0 0 0 1px #fffc;
          background: color-mix(in srgb, var(--tint) 10%, transparent); }
    div.value { --tint: #2563eb; border-color: transparent; box-shadow: none; }
    div.chosen { --tint: #2563eb; }
    div.pointed { --tint: #d97706; border-style: dashed; }
    span { position: absolute; right: -2px; bottom: 100%; padding: 0 5px; border-radius: 3px 3px 0 0;
           font: 600 11px/16px system-ui, sans-serif; white-space: nowrap; color: #fff;
           background: color-mix(in srgb, var(--tint) 85%, #000); }
    div.pointed span { left: -2px; right: auto; }
    div.high span { bottom: auto; top: 0; border-radius: 0 0 3px 3px; }`);
  canvas.adoptedStyleSheets = [sheet];

  // An embedded page would swallow the clicks that are meant to pick it.
  const pickingSheet = new CSSStyleSheet();
  pickingSheet.replaceSync(`* { cursor: crosshair !important; }
    iframe, embed, object, :disabled { pointer-events: none !important; }`);

  let picking = false;
  let pointerLabel = null;
  let pointed = null;
  let numbered = [];
  let marks = [];

  function box(element, label, className) {
    const {top, left, width, height, bottom} = element.getBoundingClientRect();
    if (!(width || height) || bottom < 0 || top > innerHeight) return [];
    const frame = document.createElement("div");
    frame.className = `${className} ${top < 18 ? "high" : ""}`;
    frame.style.cssText =
      `top:${top - 2}px;left:${left - 2}px;width:${width + 4}px;height:${height + 4}px`;
    if (label) frame.appendChild(document.createElement("span")).textContent = label;
    return [frame];
  }

  function nameOf(element) {
    const mark = element.id ? `#${element.id}` : element.classList[0] && `.${element.classList[0]}`;
    return element.localName + (mark || "");
  }

  // `pointerLabel` says what a click on a value does, which a box round several values is not.
  function labelOf(element) {
    if (!pointerLabel) return nameOf(element);
    const hasText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
    return element.matches("a, img") || [...element.childNodes].some(hasText) ? pointerLabel : "";
  }

  function draw() {
    if (!overlay.isConnected) document.documentElement.append(overlay);
    const boxes = marks.flatMap(({element, label, kind}) => box(element, label, kind));
    const pointer = picking && pointed ? box(pointed, labelOf(pointed), "pointed") : [];
    canvas.replaceChildren(...boxes.slice(0, MAX_BOXES), ...pointer);
  }

  function elementAt({target, clientX: x, clientY: y}) {
    if (!(target instanceof Element) || !document.body.contains(target)) return null;
    const embedded = [...target.querySelectorAll("iframe, embed, object, :disabled")].find((each) => {
      const {top, right, bottom, left} = each.getBoundingClientRect();
      return x >= left && x <= right && y >= top && y <= bottom;
    });
    // Markup inside a line of link text is not what anyone points at.
    const link = target.closest("a[href]");
    const isLinkText = link && target.localName !== "img" && getComputedStyle(link).display === "inline"
      && getComputedStyle(target).display === "inline";
    return embedded ?? target.closest("svg, select") ?? (isLinkText ? link : target);
  }

  function snapshot() {
    overlay.remove();
    const {html, elements} = part.snapshot();
    numbered = elements;
    draw();
    return html;
  }

  let picked = null;
  function pick(element, apart) {
    picked = element;
    post({type: "picked", apart});
  }

  function isVisible(element) {
    const {width, height} = element.getBoundingClientRect();
    return width > 1 && height > 1 && element.checkVisibility() && !element.ownerSVGElement;
  }

  function stepFrom(element, key) {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT, (each) =>
      isVisible(each) ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP);
    if (!element?.isConnected) return walker.nextNode();
    walker.currentNode = element;
    if (key === "ArrowLeft") return walker.parentNode();
    if (key === "ArrowRight") return walker.firstChild();
    if (key === "ArrowUp") return walker.previousSibling() ?? walker.parentNode();
    do if (walker.nextSibling()) return walker.currentNode;
    while (walker.parentNode());
    return null;
  }

  function point(element, {announce = false} = {}) {
    pointed = element;
    if (announce) {
      element.scrollIntoView({block: "nearest"});
      const text = (element.innerText ?? "").slice(0, 80);
      post({type: "pointed", text: pointerLabel ? text : `${nameOf(element)}: ${text}`});
    }
    draw();
  }

  function whilePicking(type, handle) {
    addEventListener(type, (event) => {
      if (!picking || !event.isTrusted || handle(event) === false) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, true);
  }

  for (const type of ["mousedown", "mouseup", "dblclick", "auxclick"]) whilePicking(type, () => {});
  for (const type of ["pointerdown", "pointerup"]) whilePicking(type, () => window.focus());
  whilePicking("mousemove", (event) => point(elementAt(event)));
  whilePicking("click", (event) => {
    const element = elementAt(event);
    if (element) pick(element, event.shiftKey);
  });
  whilePicking("keydown", ({key, shiftKey}) => {
    if (key === "Escape") post({type: "left"});
    else if (key === "Enter" && pointed) pick(pointed, shiftKey);
    else if (!key.startsWith("Arrow")) return false;
    else point(stepFrom(pointed, key) ?? pointed ?? document.body, {announce: true});
  });
  addEventListener("focusin", ({target}) => {
    if (picking && document.body?.contains(target) && target.matches(":focus-visible")) point(target);
  }, true);
  addEventListener("mouseout", ({relatedTarget}) => relatedTarget || point(null), true);

  const commands = {
    snapshot: ({ticket}) => {
      const html = snapshot();
      post({type: "snapshot", ticket, html, number: numbered.indexOf(picked)});
    },
    mode: (command) => {
      picking = command.picking;
      pointerLabel = command.label;
      const others = document.adoptedStyleSheets.filter((each) => each !== pickingSheet);
      document.adoptedStyleSheets = picking ? [...others, pickingSheet] : others;
      draw();
    },
    point: () => {
      point(pointed ?? (pointerLabel && marks[0]?.element) ?? stepFrom(null) ?? document.body, {announce: true});
    },
    // Not scrollIntoView, which would scroll the page round the frame too.
    reveal: () => {
      const top = marks[0]?.element.getBoundingClientRect().top ?? 0;
      if (top < 0 || top > innerHeight / 2) scrollBy({top: top - innerHeight / 4, behavior: "instant"});
    },
    mark: ({groups}) => {
      marks = groups.flatMap(({numbers, label, kind = ""}) =>
        numbers.filter((number) => numbered[number])
          .map((number, place) => ({element: numbered[number], label: place ? "" : label, kind})));
      draw();
    },
  };
  addEventListener("message", (event) => {
    if (event.source !== parent || !Object.hasOwn(commands, event.data?.command)) return;
    event.stopImmediatePropagation();
    commands[event.data.command](event.data);
  });

  addEventListener("DOMContentLoaded", () => {
    addEventListener("scroll", draw, true);
    addEventListener("resize", draw);
    new ResizeObserver(draw).observe(document.documentElement);
    // Scripts may draw the picked elements late, or draw them anew.
    let timer = null;
    new MutationObserver(() => {
      timer ??= setTimeout(() => { timer = null; post({type: "changed"}); }, 700);
    }).observe(document.body, {childList: true, subtree: true});
    post({type: "ready", address: part.address()});
  });
})();
