/** Ids that join a label to its field. */
import { useState } from "preact/hooks";

let made = 0;

/** Preact's `useId` counts afresh in each root, and a page with two cards has several roots. */
export function useUniqueId(): string {
  return useState(() => `cb-field-${made++}`)[0];
}
