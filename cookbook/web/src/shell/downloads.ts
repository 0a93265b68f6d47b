/**
 * Saves the files of download links through `download`, which tells a program's reader how to
 * install what it needs. Left to itself, a browser would also pass by the site's saved copy.
 */
import { download, make } from "../shared/dom";

export function completeDownloads(): void {
  document.addEventListener("click", async (event) => {
    const link = (event.target as Element).closest?.<HTMLAnchorElement>(".cookbook a[download]");
    if (link?.origin !== location.origin || event.defaultPrevented) return;
    event.preventDefault();
    const name = link.download || decodeURIComponent(link.pathname.split("/").at(-1) ?? "");
    document.getElementById("not-downloaded")?.remove();
    try {
      const response = await fetch(link.href);
      if (!response.ok) throw new Error(response.statusText);
      const content = /\.(py|ipynb)$/.test(name) ? response.text() : response.blob();
      download(name, await content, "application/octet-stream");
    } catch {
      const said = `${name} did not download. Check your connection, and try again.`;
      const notice = make("span", {
        id: "not-downloaded",
        className: "notice error",
        role: "alert",
      });
      link.after(notice);
      notice.append(said);
      notice.scrollIntoView({ block: "nearest" });
    }
  });
}
