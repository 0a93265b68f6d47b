/** `<cb-chapter>`: ticks the finished lessons in a list, and marks those off the reader's path. */
import { ProgressElement } from "../course/element";
import { chosenPath, scoreOf } from "../course/progress";
import { all, one, setText } from "../shared/dom";

export default class Chapter extends ProgressElement {
  show(): void {
    const path = chosenPath();
    for (const item of all(this, "[data-lesson]")) {
      const best = scoreOf(item.dataset.lesson ?? "");
      const optional = !!path && !item.matches(`[data-paths~=${path}]`);
      item.classList.toggle("finished", !!best);
      item.classList.toggle("optional", optional);
      const note = best ? `${best.score} of ${best.total} right` : optional ? "optional" : "";
      setText(one(item, "[data-part=score]"), note);
    }
  }
}
