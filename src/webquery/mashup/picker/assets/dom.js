// Elements are built from nodes and text, never from markup.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  for (const [key, value] of Object.entries(properties)) {
    if (/^(aria-|data-|list$)/.test(key)) element.setAttribute(key, value);
    else element[key] = value;
  }
  return element;
}

// Replaces the content, and leaves the focus and the caret with the control of the same data-key.
export function redraw(container, children) {
  const {dataset, selectionStart, selectionEnd} = document.activeElement;
  const hadFocus = container.contains(document.activeElement);
  const scrolled = container.scrollTop;
  container.replaceChildren(...children);
  container.scrollTop = scrolled;
  if (!hadFocus) return;
  const successor = focusOn(dataset.key) ?? focusOn("offer") ?? focusOn("open-part");
  if (selectionStart != null && successor?.dataset.key === dataset.key) {
    successor.setSelectionRange(selectionStart, selectionEnd);
  }
}

export function focusOn(key) {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]:not([hidden] *)`);
  control?.focus();
  return control;
}
