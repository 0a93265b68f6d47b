/** `<cb-course>`: the choice of path, how much of it is done, and the lesson to take next. */
import { ProgressElement } from "../course/element";
import { choosePath, chosenPath, NOT_SAVED, scoreOf } from "../course/progress";
import { all, one, setText } from "../shared/dom";

export default class Course extends ProgressElement {
  override connectedCallback(): void {
    super.connectedCallback();
    for (const button of all(this, "[data-path]")) {
      button.onclick = () => {
        const { path } = button.dataset;
        if (!choosePath(path === chosenPath() ? undefined : path))
          setText(one(this, "[data-part=count]"), NOT_SAVED);
      };
    }
  }

  show(): void {
    const path = chosenPath();
    for (const button of all(this, "[data-path]"))
      button.ariaPressed = String(button.dataset.path === path);

    const lessons = all(this, path ? `[data-paths~=${path}]` : "[data-lesson]");
    const left = lessons.filter((item) => !scoreOf(item.dataset.lesson ?? ""));
    const done = lessons.length - left.length;
    one<HTMLProgressElement>(this, "progress").value = done / lessons.length;
    const count = `${done} of ${lessons.length} lessons finished${path ? " on your path" : ""}`;
    setText(one(this, "[data-part=count]"), count);

    const next = left[0] ?? lessons[0];
    if (!next) return;
    const resume = one<HTMLAnchorElement>(this, "[data-part=resume]");
    const verb = !left.length ? "Start again" : done ? "Continue" : "Start";
    resume.href = one<HTMLAnchorElement>(next, "a").href;
    setText(resume, `${verb}: ${one(next, "b").textContent}`);
  }
}
