/**
 * Keeps the worker alive from page to page, through Material's instant navigation.
 *
 * Material follows only the links that sitemap.xml lists, and so none at all unless the site is
 * served at its `site_url`. Here the other links to pages are handed to it too.
 */
import { showing, siteUrl } from "../shared/address";

export interface Subject<Value> {
  next(value: Value): void;
  subscribe(listener: (value: Value) => void): unknown;
}

const pageOf = (url: URL | Location) => url.pathname + url.search;

/**
 * Material loads a page whenever the path is not the last that it heard. Our pages also read the
 * query, and hold work that a move to one of their own headings must not lose.
 */
function loadByPathAndQuery(location$: Subject<URL>): void {
  const load = location$.next.bind(location$);
  let visits = 0;
  location$.next = (url) => {
    if (pageOf(url) !== showing.page) {
      showing.page = pageOf(url);
      load(Object.defineProperty(url, "pathname", { value: `${url.pathname}#${++visits}` }));
    } else if (history.state) scrollTo(0, history.state.y);
  };
}

export function followLinks(location$: Subject<URL>, document$: Subject<Document>): void {
  // In somebody else's site, the build lists the pages. In ours, every folder is one.
  const listed = document.querySelector<HTMLElement>(".cookbook[data-pages]")?.dataset.pages;
  const root = siteUrl("");
  const pages = listed && new Set(JSON.parse(listed).map((page: string) => root + page));
  const isPage = (address: string) =>
    pages ? pages.has(address) : address.startsWith(root) && address.endsWith("/");
  if (!listed) loadByPathAndQuery(location$);

  // Material would take a scroll made while the page was on its way for a place to come back to.
  let asked: URL | undefined;
  document$.subscribe(() => {
    if (asked?.href === location.href) {
      const target = document.getElementById(asked.hash.slice(1));
      if (target) target.scrollIntoView();
      else scrollTo(0, 0);
    }
    asked = undefined;
  });

  function go(url: URL): void {
    history.replaceState({ x: scrollX, y: scrollY }, ""); // where Material looks on Back
    if (url.hash && url.pathname === location.pathname) {
      location.assign(pageOf(location) + url.hash);
      return;
    }
    history[url.href === location.href ? "replaceState" : "pushState"](null, "", url);
    showing.page = ""; // a link to the page on show loads it afresh
    asked = url;
    location$.next(url);
  }

  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest?.("a[href]");
    const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!(link instanceof HTMLAnchorElement) || event.defaultPrevented || modified) return;
    if (link.target || link.hasAttribute("download") || !isPage(link.origin + link.pathname))
      return;
    event.preventDefault();
    go(new URL(link.href));
  });

  document.addEventListener("cb-navigate", (event) => {
    go(new URL((event as CustomEvent<string>).detail, location.href));
  });
}
