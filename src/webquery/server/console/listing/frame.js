// Runs in the console's empty frame, which has no origin and can load nothing. It becomes the copy
// of a page that it is sent, and then runs `startPicker`, the script that the picker also uses.

function onCommand(name, handle) {
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.command === name) handle(data);
  });
}

function snapshot() {
  const elements = [];
  for (const each of document.querySelectorAll("[data-webquery-n]")) {
    elements[each.dataset.webqueryN] ??= each;
  }
  return { elements };
}

onCommand("load", ({ html }) => {
  document.open(); // This also removes every listener.
  window.__webqueryPart = { snapshot, address: () => null };
  startPicker();
  onCommand("pictures", ({ copies }) => {
    for (const image of document.querySelectorAll("[data-webquery-picture]")) {
      const copy = copies[image.dataset.webqueryPicture];
      if (copy) image.src = copy;
    }
  });
  document.write(html);
  document.close();
});
parent.postMessage({ type: "empty" }, "*");
