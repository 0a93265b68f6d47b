/** The reader commits to an answer before the card shows the run that settles it. */
import { all, one, setText } from "../shared/dom";

/** Marks the choice, reveals the reason, and returns the preset to show. */
export function settlePrediction(chosen: HTMLElement): string {
  const panel = chosen.closest<HTMLElement>("[data-part=prediction]") as HTMLElement;
  const { answer, preset = "" } = panel.dataset;
  for (const option of all<HTMLButtonElement>(panel, "[data-option]")) {
    option.disabled = true;
    option.classList.toggle("right", option.dataset.option === answer);
    option.classList.toggle("chosen", option === chosen);
  }
  const right = chosen.dataset.option === answer;
  setText(one(panel, "[data-part=verdict]"), right ? "Right." : "Not so.");
  const reveal = one(panel, ".reveal");
  reveal.hidden = false;
  reveal.focus({ preventScroll: true });
  return preset;
}
