/** `<cb-picture>`: the download buttons of a still figure, whose CSV the build has made. */
import { all } from "../shared/dom";
import { saveFigure } from "../shared/saving";

export default class Picture extends HTMLElement {
  connectedCallback(): void {
    for (const button of all(this, "[data-save]")) {
      button.onclick = () => saveFigure(button, async () => JSON.parse(this.dataset.csv ?? ""));
    }
  }
}
