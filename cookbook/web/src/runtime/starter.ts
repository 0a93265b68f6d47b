/** For the head of a page that runs Python. Bundled alone, it runs before the page is laid out. */
import { launch, savingData } from "./launch";

if (globalThis.earlyPython === undefined && !savingData()) globalThis.earlyPython = launch();
