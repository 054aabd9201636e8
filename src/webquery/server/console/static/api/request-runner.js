// One request at a time for a form: a new one aborts the one before.

import { showProblem } from "../ui/notices.js";

/**
 * Runs a form's requests, and shows an error in its box. Meanwhile the form is marked as busy,
 * and its `.stop` button, if it has one, takes the place of its `.primary` one.
 */
export class RequestRunner {
  #form;
  #problemBox;
  #current;
  #stopGently;
  #isStopping;

  constructor(form, problemBox) {
    this.#form = form;
    this.#problemBox = problemBox;
    // Stop would get the second half of a double click on the button that it replaces.
    const stopButton = form.querySelector(".stop");
    stopButton?.addEventListener("click", ({ detail }) => detail < 2 && this.stop());
  }

  /**
   * Give `{value}`, `{problem}` or `{stopped}`; `{}` if a later request has replaced this one.
   * `action(signal, onStop)` may pass `onStop` a function that ends it and still gives a value.
   */
  async run(action) {
    this.#current?.abort();
    const controller = (this.#current = new AbortController());
    this.#stopGently = this.#isStopping = null;
    showProblem(this.#problemBox, null);
    this.#showBusy(true);
    const onStop = (stopGently) => controller === this.#current && (this.#stopGently = stopGently);
    const outcome = await action(controller.signal, onStop).then(
      (value) => ({ value }),
      (error) => {
        if (controller.signal.aborted) return { stopped: true };
        return { problem: error.detail ? error : { detail: String(error) } };
      },
    );
    if (controller !== this.#current) return {};
    controller.abort();
    this.#stopGently = null;
    this.#showBusy(false);
    showProblem(this.#problemBox, outcome.problem);
    return outcome;
  }

  /** A second call does not wait for what the first has begun. */
  async stop() {
    const [controller, stopGently] = [this.#current, !this.#isStopping && this.#stopGently];
    this.#isStopping = true;
    if (!(stopGently && (await stopGently().catch(() => false)))) controller?.abort();
  }

  #showBusy(isBusy) {
    this.#form.ariaBusy = isBusy;
    const buttons = [".stop", ".primary"].map((kind) => this.#form.querySelector(kind));
    if (buttons.includes(null)) return;
    const [shown, gone] = isBusy ? buttons : buttons.reverse();
    const hadFocus = document.activeElement === gone;
    shown.hidden = false;
    gone.hidden = true;
    if (hadFocus) shown.focus();
  }
}
