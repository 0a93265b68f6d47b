/** The reader commits to an answer before the card shows the run that settles it. */
import { recall, remember } from "../kit/storage/memory";
import { all, one, setText } from "../shared/dom";
import type { Card } from "./card";

/** Wires the question that the build typeset. Returns what keeps its last sentence true. */
export function predicting(card: Card, panel: HTMLElement): () => void {
  const { answer, preset = "" } = panel.dataset;
  const [options, reveal] = [all<HTMLButtonElement>(panel, "[data-option]"), one(panel, ".reveal")];
  const key = `prediction:${card.config.slug}`;
  const show = (chosen?: string) => {
    for (const option of options) {
      option.disabled = chosen !== undefined;
      option.classList.toggle("right", option.disabled && option.dataset.option === answer);
      option.classList.toggle("chosen", option.dataset.option === chosen);
    }
    setText(one(panel, "[data-part=verdict]"), chosen === answer ? "Right." : "Not so.");
    reveal.hidden = chosen === undefined;
  };
  // The explanation's numbers are those of the preset at seed 0.
  const showItsRun = () => card.preset(preset, 0);
  for (const option of options) {
    option.onclick = () => {
      remember(key, option.dataset.option, "tab");
      show(option.dataset.option);
      reveal.focus({ preventScroll: true });
      showItsRun();
    };
  }
  const [there, back] = [one(panel, "[data-part=there]"), one(panel, "[data-part=back]")];
  back.onclick = showItsRun;
  one(panel, "[data-part=again]").onclick = () => {
    remember(key, undefined, "tab");
    show();
    options[0]?.focus();
  };
  show(recall(key, "tab"));
  return () => {
    back.hidden = card.settings.isAt(preset) && !card.settings.seed;
    there.hidden = !back.hidden;
  };
}
