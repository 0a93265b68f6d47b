/** `<cb-install>`: a command in which this site's own address takes the place of a stand-in. */
import { withAddress } from "../shared/install";

export default class Install extends HTMLElement {
  connectedCallback(): void {
    const code = this.querySelector("code");
    if (code) code.textContent = withAddress(code.textContent);
  }
}
