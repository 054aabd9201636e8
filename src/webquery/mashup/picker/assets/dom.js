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
export function redraw(holder, children) {
  const {dataset, selectionStart, selectionEnd} = document.activeElement;
  const hadFocus = holder.contains(document.activeElement);
  const scrolled = holder.scrollTop;
  holder.replaceChildren(...children);
  holder.scrollTop = scrolled;
  if (!hadFocus) return;
  const heir = focusOn(dataset.key) ?? focusOn("open-part");
  if (selectionStart != null && heir?.dataset.key === dataset.key) {
    heir.setSelectionRange(selectionStart, selectionEnd);
  }
}

export function focusOn(key) {
  const control = document.querySelector(`[data-key="${key}"]`);
  control?.focus();
  return control;
}
