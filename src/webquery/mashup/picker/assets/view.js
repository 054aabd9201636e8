// The frame that holds the picked page. That page is a stranger on another origin: what it sends
// is only ever shown as text, or handed to the server to be parsed.

const PATIENCE_MS = 15000;

export class View {
  #holder;
  #frame = null;
  #origin = null;
  #tickets = 0;
  #waiting = new Map();

  constructor(holder, listeners) {
    this.#holder = holder;
    addEventListener("message", ({source, origin, data}) => {
      if (!this.#frame || source !== this.#frame.contentWindow || origin !== this.#origin) return;
      if (data?.type === "snapshot") this.#waiting.get(data.ticket)?.(data);
      else if (Object.hasOwn(listeners, data?.type)) listeners[data.type](data);
    });
  }

  show({view, frame: address, sandbox}) {
    this.number = view;
    this.#origin = new URL(address).origin;
    this.#frame = document.createElement("iframe");
    Object.assign(this.#frame, {sandbox, src: address, title: "The page to pick from"});
    this.#holder.replaceChildren(this.#frame);
  }

  // The preview is our own page, and the only one framed without a sandbox.
  preview(address) {
    this.close();
    const frame = document.createElement("iframe");
    this.#holder.append(Object.assign(frame, {src: address, title: "Preview"}));
  }

  close() {
    this.#frame = null;
    this.#holder.replaceChildren();
  }

  focus() {
    this.#frame.focus();
    this.order("point");
  }

  order(order, details) {
    this.#frame?.contentWindow.postMessage({order, ...details}, this.#origin);
  }

  // Gives {view, html, number}; the number is that of the element last picked.
  snapshot() {
    const ticket = ++this.#tickets;
    return new Promise((resolve, reject) => {
      this.#waiting.set(ticket, ({html, number}) => resolve({view: this.number, html, number}));
      setTimeout(() => reject(new Error("the page does not answer; open it again")), PATIENCE_MS);
      this.order("snapshot", {ticket});
    }).finally(() => this.#waiting.delete(ticket));
  }
}
