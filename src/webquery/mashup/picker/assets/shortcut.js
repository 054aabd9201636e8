// Runs in the picked page before its own scripts, and hands Ctrl+S to the editor. The editor heeds
// only the first secret that a frame tells it, which the page's scripts never get to see.
(() => {
  if (parent !== top || parent === window) return;
  const editor = parent;
  const secret = crypto.getRandomValues(new Uint32Array(4)).join("-");
  editor.postMessage({type: "secret", secret}, "*");
  addEventListener("keydown", (event) => {
    if (!event.isTrusted || event.key?.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    editor.postMessage({type: "save", secret}, "*");
  }, true);
})();
