/** Inlined in the head of a page that runs Python, so the worker starts before any layout. */
import { launch, savingData } from "./launch";

const assets = new URL(`${document.currentScript?.dataset.assets}/`, location.href);

if (!savingData()) globalThis.earlyPython = launch(assets);
