// Runs first in each document of a live part, and makes the part's origin pass for its site.
(() => {
  const part = window.__webqueryPart;
  const home = `${location.origin}/`;

  const entered = location.href.replace(/[?&]webquery-ticket=[\w-]+/, "");
  if (entered !== location.href) history.replaceState(history.state, "", entered);

  // Give the site's own address for one on this origin.
  part.address = (url = location.href) =>
    url.startsWith(home) ? part.site + url.slice(home.length) : url;

  function onOrigin(url) {
    const scheme = part.site.split("/")[0];
    const absolute = URL.parse(String(url).replace(/^\/\//, `${scheme}//`), document.baseURI)?.href;
    return absolute?.startsWith(part.site) ? home + absolute.slice(part.site.length) : url;
  }

  function redirect(holder, name, position) {
    const original = holder[name];
    holder[name] = function (...values) {
      const url = values[position];
      if (url instanceof Request) {
        const moved = onOrigin(url.url);
        if (moved !== url.url) return movedRequest(url, moved).then((r) => original(r, values[1]));
      } else if (url != null) {
        values[position] = onOrigin(url);
      }
      return original.apply(this, values);
    };
  }

  async function movedRequest(request, url) {
    const { method, headers, credentials, cache, redirect, signal } = request;
    const body = request.body && (await request.arrayBuffer());
    return new Request(url, { method, headers, body, credentials, cache, redirect, signal });
  }

  redirect(window, "fetch", 0);
  redirect(XMLHttpRequest.prototype, "open", 1);
  redirect(Navigator.prototype, "sendBeacon", 0);
  redirect(History.prototype, "pushState", 2);
  redirect(History.prototype, "replaceState", 2);

  // A link that no script has taken for itself opens the real site in a new tab.
  function openElsewhere(event) {
    const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
    if (!link || event.defaultPrevented || part.replaying) return;
    const url = URL.parse(link.getAttribute("href"), document.baseURI)?.href ?? "";
    const staysHere = url.includes("#") && url.split("#")[0] === location.href.split("#")[0];
    if (staysHere || !/^https?:/.test(url)) return;
    event.preventDefault();
    part.open(/^https?:/.test(part.site) ? part.address(url) : url, "_blank", "noopener");
  }
  part.open = window.open.bind(window);
  part.later = window.setTimeout.bind(window);
  // It is added anew for each click, to come after the page's own listeners.
  addEventListener("click", () => {
    removeEventListener("click", openElsewhere);
    addEventListener("click", openElsewhere);
  }, true);

  // Give the DOM as HTML in which each element has its number in `elements`.
  part.snapshot = () => {
    const root = document.documentElement;
    const copy = document.implementation.createHTMLDocument().importNode(root, true);
    const elements = [root, ...root.querySelectorAll("*")];
    [copy, ...copy.querySelectorAll("*")].forEach((element, number) => {
      element.setAttribute("data-webquery-n", number);
      element.removeAttribute("data-webquery-shown");
      if (element.localName === "noscript") element.replaceChildren();
      if (element.hasAttribute("data-webquery-own")) element.remove();
    });
    const doctype = document.compatMode === "CSS1Compat" ? "<!DOCTYPE html>" : "";
    return { html: (doctype + copy.outerHTML).toWellFormed(), elements };
  };
})();
