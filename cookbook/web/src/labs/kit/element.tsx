/** The custom element round a lab. */
import { type ComponentType, render } from "preact";

/** The lab gets, as `opening`, the JSON that the build left inside its element. */
export function labElement<Opening>(Lab: ComponentType<{ opening: Opening }>) {
  return class extends HTMLElement {
    opening?: Opening;

    connectedCallback() {
      this.opening ??= JSON.parse(this.querySelector("script")?.textContent ?? "");
      this.replaceChildren();
      render(<Lab opening={this.opening as Opening} />, this);
    }

    disconnectedCallback() {
      render(null, this);
    }
  };
}
