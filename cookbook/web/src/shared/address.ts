/** Where the site is, and how a page keeps its settings in the address. */

/** An address from the site's root, whatever sub-path that has. Scripts lie one folder down. */
export const siteUrl = (path: string): string => new URL(`../${path}`, import.meta.url).href;

/** Go to another page without ending the worker. */
export function navigate(url: string): void {
  document.dispatchEvent(new CustomEvent("cb-navigate", { detail: url }));
}

/** The path and query of the page on show. On Back, the address changes before the page does. */
export const showing = { page: location.pathname + location.search };

/** Rewrite the query string without adding to the history. */
export function replaceQuery(query: URLSearchParams): void {
  const url = new URL(location.href);
  url.search = query.toString();
  showing.page = url.pathname + url.search;
  history.replaceState(history.state, "", url);
}

/** The page's address from the site's root, which is the same under any sub-path. */
export const pageName = (): string => location.pathname.slice(new URL(siteUrl("")).pathname.length);
