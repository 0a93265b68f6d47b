/** The custom element round a view. */
import { type ComponentType, render } from "preact";

/** The view gets, as `opening`, any JSON that the build left inside its element. */
export function viewElement<Opening>(View: ComponentType<{ opening: Opening }>) {
  return class extends HTMLElement {
    opening?: Opening;

    connectedCallback() {
      this.opening ??= JSON.parse(this.querySelector("template")?.content.textContent ?? "null");
      this.replaceChildren();
      render(<View opening={this.opening as Opening} />, this);
    }

    disconnectedCallback() {
      render(null, this);
    }
  };
}
