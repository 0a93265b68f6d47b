/** Small helpers for elements that enhance HTML from the build. */
import { withInstallation } from "./install";

type Child = Node | string;

/** An element whose children are nodes or text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** The descendant that the template guarantees. */
export function one<Found extends Element = HTMLElement>(root: Element, selector: string): Found {
  const found = root.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

export function all<Found extends Element = HTMLElement>(root: Element, selector: string): Found[] {
  return [...root.querySelectorAll<Found>(selector)];
}

export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Tell the listener whenever the element comes on screen or leaves it, until `signal` aborts. */
export function watchScreen(
  element: Element,
  signal: AbortSignal,
  listener: (visible: boolean) => void,
): void {
  const observer = new IntersectionObserver((seen) => listener(!!seen.at(-1)?.isIntersecting));
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

export function download(name: string, content: BlobPart, type = "application/json"): void {
  const whole = typeof content === "string" ? withInstallation(name, content) : content;
  const href = URL.createObjectURL(new Blob([whole], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
