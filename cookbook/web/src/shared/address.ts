/** Where the site is, and how a page keeps its settings in the address. */

/** An address from the site's root, whatever sub-path that has. Scripts lie in `assets/`. */
export const siteUrl = (path: string): string => new URL(`../${path}`, import.meta.url).href;

/** Go to another page without ending the worker. */
export function navigate(url: string): void {
  document.dispatchEvent(new CustomEvent("cb-navigate", { detail: url }));
}

/** Rewrite the query string without adding to the history. */
export function replaceQuery(query: URLSearchParams): void {
  const url = new URL(location.href);
  url.search = query.toString();
  // swup reads `url` from the state when the reader comes back.
  history.replaceState({ ...history.state, url: url.pathname + url.search + url.hash }, "", url);
}
