// Cookies and storage of a live part, which to the browser is a third party on the mashup's page.
(() => {
  const part = window.__webqueryPart;

  // A framed page of another site may keep only cookies of this kind.
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(Document.prototype, "cookie", {
    ...cookie,
    set(text) {
      const kept = String(text).replace(/;\s*(domain|path|samesite)\s*=[^;]*/gi, "");
      cookie.set.call(this, `${kept}; Path=/; Secure; SameSite=None; Partitioned`);
    },
  });

  // Some browsers deny a third party storage. The part's proxy then keeps it.
  const stores = JSON.parse(part.stored);
  let unsaved = false;

  function save() {
    unsaved = false;
    const request = new XMLHttpRequest();
    request.open("PUT", location.origin + part.storage, false); // A reload must find it there.
    request.send(JSON.stringify(stores));
  }

  function storageOf(items) {
    const change = (edit) => (...values) => {
      edit(...values);
      if (!unsaved) queueMicrotask(save);
      unsaved = true;
    };
    const methods = {
      getItem: (key) => (Object.hasOwn(items, key) ? items[key] : null),
      setItem: change((key, value) => (items[key] = String(value))),
      removeItem: change((key) => delete items[key]),
      clear: change(() => Object.keys(items).forEach((key) => delete items[key])),
      key: (index) => Object.keys(items)[index] ?? null,
      get length() {
        return Object.keys(items).length;
      },
    };
    return new Proxy(items, {
      get: (_, key) => (Object.hasOwn(methods, key) ? methods[key] : items[key]),
      set: (_, key, value) => !methods.setItem(key, value),
      deleteProperty: (_, key) => !methods.removeItem(key),
    });
  }

  for (const name of ["localStorage", "sessionStorage"]) {
    try {
      window[name];
    } catch {
      Object.defineProperty(window, name, { value: storageOf((stores[name] ??= {})) });
    }
  }
})();
