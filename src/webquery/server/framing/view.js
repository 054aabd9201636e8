// The frame that holds the picked page. That page is untrusted and on another origin: what it
// sends is only ever shown as text, or handed to the server to be parsed.

const TIMEOUT_MS = 15000;

// Opens pages in the frame, sends commands to frame.js, and passes its messages to `listeners`.
export class FrameView {
  #container;
  #frame = null;
  #origin = null;
  #lastTicket = 0;
  #waiting = new Map();

  constructor(container, listeners) {
    this.#container = container;
    addEventListener("message", ({source, origin, data}) => {
      if (!this.#frame || source !== this.#frame.contentWindow || origin !== this.#origin) return;
      if (data?.type === "snapshot") this.#waiting.get(data.ticket)?.(data);
      else if (Object.hasOwn(listeners, data?.type)) listeners[data.type](data);
    });
  }

  show({view, frame: url, sandbox}) {
    this.number = view;
    this.#origin = sandbox.includes("allow-same-origin") ? new URL(url).origin : "null";
    this.#frame = document.createElement("iframe");
    Object.assign(this.#frame, {sandbox, src: url, title: "The page to pick from"});
    this.#container.replaceChildren(this.#frame);
  }

  // The preview is our own page, and the only one framed without a sandbox.
  preview(url) {
    this.close();
    const frame = document.createElement("iframe");
    this.#container.append(Object.assign(frame, {src: url, title: "Preview"}));
  }

  close() {
    this.#frame = null;
    this.#container.replaceChildren();
  }

  focus() {
    this.#frame.focus();
    this.send("point");
  }

  send(command, details) {
    const target = this.#origin === "null" ? "*" : this.#origin;  // An opaque origin has no name.
    this.#frame?.contentWindow.postMessage({command, ...details}, target);
  }

  // Gives {view, html, number}; the number is that of the element last picked.
  snapshot() {
    const ticket = ++this.#lastTicket;
    return new Promise((resolve, reject) => {
      this.#waiting.set(ticket, ({html, number}) => resolve({view: this.number, html, number}));
      setTimeout(() => reject(new Error("the page does not answer; open it again")), TIMEOUT_MS);
      this.send("snapshot", {ticket});
    }).finally(() => this.#waiting.delete(ticket));
  }
}
