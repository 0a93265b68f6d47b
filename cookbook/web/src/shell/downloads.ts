/** Links to programs save them through `download`, which adds how to install what they need. */
import { download } from "../shared/dom";

const PROGRAMS = '.cookbook a[download]:is([href$=".py"], [href$=".ipynb"])';

export function completeDownloads(): void {
  document.addEventListener("click", async (event) => {
    const link = (event.target as Element).closest?.<HTMLAnchorElement>(PROGRAMS);
    if (!link || event.defaultPrevented) return;
    event.preventDefault();
    const response = await fetch(link.href).catch(() => null);
    // Going to the file lets the browser say what is wrong.
    if (!response?.ok) return location.assign(link.href);
    const name = decodeURIComponent(link.pathname.split("/").at(-1) ?? "");
    download(name, await response.text(), "application/octet-stream");
  });
}
