/** When a lab may move by itself. */
import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { watchScreen } from "../../shared/dom";

export const reducedMotion = (): boolean => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Whether any of the element is in the window, in a tab that is showing. */
export function useOnScreen(element: RefObject<Element | null>): boolean {
  const [inWindow, setInWindow] = useState(false);
  const [hidden, setHidden] = useState(document.hidden);
  useEffect(() => {
    const ending = new AbortController();
    const { signal } = ending;
    if (element.current) watchScreen(element.current, signal, setInWindow);
    document.addEventListener("visibilitychange", () => setHidden(document.hidden), { signal });
    return () => ending.abort();
  }, []);
  return inWindow && !hidden;
}
