/** Canvases cannot follow the theme through CSS, so they are told of it. */
import { useEffect, useState } from "preact/hooks";

const isDark = () => document.documentElement.dataset.theme === "dark";

export function useDark(): boolean {
  const [dark, setDark] = useState(isDark);
  useEffect(() => {
    const update = () => setDark(isDark());
    document.addEventListener("cb-theme", update);
    return () => document.removeEventListener("cb-theme", update);
  }, []);
  return dark;
}
