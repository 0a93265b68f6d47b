// Shows the audit that explorer.py packed. Every name is set as text. A report must open with no
// site and be written with no Node, so this is a plain script, whose types tsc checks.
/**
 * @typedef {{surprise: string, parameters: Record<string, string>} & Record<Total, number>} Scores
 * @typedef {"logLikelihood" | "logEvidence"} Total
 * @typedef {object} Subject
 * @property {string} name
 * @property {{trials: number[], blocks: (string | number)[]}} numbers
 * @property {number[]} choices
 * @property {number[]} outcomes
 * @property {(Scores | null)[]} models
 * @typedef {(trial: number, option: number) => number} Surprise
 */
(() => {
  /** @type {{models: string[], choices: string[], outcomes: string[], subjects: Subject[]}} */
  const data = JSON.parse(document.getElementById("audit-data")?.textContent ?? "");
  const ROWS = 12;
  const framed = parent !== window;
  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} name
   * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
   * @param {(Node | string)[]} children
   * @returns {HTMLElementTagNameMap[Tag]}
   */
  const make = (name, properties = {}, ...children) => {
    const element = Object.assign(document.createElement(name), properties);
    element.append(...children);
    return element;
  };
  /** @param {string[]} names */
  const select = (names) => make("select", {}, ...names.map((name) => new Option(name)));
  /** @param {string} text */
  const number = (text) => make("td", { className: "number" }, text);

  const subject = select(data.subjects.map((each) => each.name));
  const model = select(data.models);
  const first = make("input", { type: "number" });
  const chosen = () => /** @type {Subject} */ (data.subjects[subject.selectedIndex]);
  const numbers = () => chosen().numbers;
  let told = false; // the page round the frame has said where the reader was
  let from = 0; // the place of the first trial shown, whatever its number
  const audited = () => ({ subject: subject.selectedIndex, model: model.selectedIndex, trial: from });
  /** @param {number} by */
  const move = (by) => () => {
    from = Math.min(Math.max(0, from + by), numbers().trials.length - 1);
    first.value = `${numbers().trials[from]}`;
    draw();
  };
  subject.oninput = move(0);
  first.oninput = () => {
    // Where the numbers start again in each block, stay in the block that is shown.
    const { trials, blocks } = numbers();
    const wanted = Number(first.value);
    const here = trials.findIndex((n, t) => n === wanted && blocks[t] === blocks[from]);
    from = here >= 0 ? here : trials.findIndex((n) => n >= wanted);
    if (from < 0) from = trials.length - 1;
  };
  const fitted = make("p", { className: "quiet" });
  const table = make("table");
  const scroll = make("div", { className: "scroll", tabIndex: 0, role: "group" }, table);
  scroll.ariaLabel = "Trial by trial";
  const controls = make(
    "div",
    { className: "controls", oninput: draw },
    make("label", {}, "Subject", subject),
    make("label", {}, "Model", model),
    make("label", {}, "From trial", first),
    make("button", { onclick: move(-ROWS) }, "Earlier"),
    make("button", { onclick: move(ROWS) }, "Later"),
  );
  document.getElementById("audit")?.append(controls, fitted, scroll);

  /** @param {string} text @returns {Surprise} */
  function unpack(text) {
    const bytes = new DataView(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
    return (trial, option) =>
      bytes.getUint16(2 * (trial * data.choices.length + option), true) / 1000;
  }

  /** @param {Surprise} surprise @param {number} trial @param {number} choice */
  function posterior(surprise, trial, choice) {
    const parts = data.choices.map((label, option) => {
      const p = Math.exp(-surprise(trial, option));
      const part = make("span", { className: option === choice ? "chosen" : "" });
      part.style.setProperty("--share", `${100 * p}%`);
      part.append(`${label}: ${p.toFixed(2)}`);
      return part;
    });
    return make("td", {}, make("div", { className: "shares" }, ...parts));
  }

  function draw() {
    const own = chosen();
    const shown = model.selectedIndex;
    const order = [shown, ...[...data.models.keys()].filter((k) => k !== shown)];
    const surprises = own.models.map((each) => each && unpack(each.surprise));
    const { trials, blocks } = own.numbers;
    const values = Object.entries(own.models[shown]?.parameters ?? {});
    fitted.textContent = own.models[shown]
      ? values.map(([name, value]) => `${name} = ${value}`).join(", ") || "No free parameters."
      : "This model could not be fitted to this subject.";

    const rows = own.choices.slice(from, from + ROWS).map((choice, i) => {
      const t = from + i;
      /** @param {number} k */
      const term = (k) => (choice < 0 || !surprises[k] ? "" : (-surprises[k](t, choice)).toFixed(3));
      return make(
        "tr",
        {},
        ...(blocks.length ? [make("td", {}, `${blocks[t]}`)] : []),
        make("th", { scope: "row" }, `${trials[t]}`),
        make("td", {}, data.choices[choice] ?? "missed"),
        make("td", {}, data.outcomes[own.outcomes[t] ?? -1] ?? "none"),
        surprises[shown] ? posterior(surprises[shown], t, choice) : make("td"),
        ...order.map((k) => number(term(k))),
      );
    });
    const headings = ["Block", "Trial", "Choice", "Outcome", "Action posterior"];
    if (!blocks.length) headings.shift();
    /** @param {string} label @param {Total} key */
    const total = (label, key) =>
      make(
        "tr",
        {},
        make("th", { scope: "row", colSpan: headings.length }, label),
        ...order.map((k) => number(own.models[k]?.[key].toFixed(1) ?? "")),
      );
    const head = make(
      "tr",
      {},
      ...headings.map((text) => make("th", { scope: "col" }, text)),
      ...order.map((k) => make("th", { scope: "col", className: "number" }, data.models[k] ?? "")),
    );
    if (framed && told) parent.postMessage({ audited: audited() }, "*");
    table.replaceChildren(
      make("thead", {}, head),
      make("tbody", {}, ...rows),
      make(
        "tfoot",
        {},
        total("Log-likelihood of all trials", "logLikelihood"),
        total("Log evidence", "logEvidence"),
      ),
    );
  }
  move(0)();

  // Inside the site's page, the frame grows to fit, keeps its place, and leads to Glass.
  if (framed) {
    const onclick = () => parent.postMessage({ audited: audited(), inGlass: true }, "*");
    controls.append(make("button", { onclick }, "Open this trial in Glass"));
    addEventListener("message", ({ source, data: { audited: was } }) => {
      if (source !== parent || !was) return;
      subject.selectedIndex = Math.min(was.subject, data.subjects.length - 1);
      model.selectedIndex = Math.min(was.model, data.models.length - 1);
      [from, told] = [was.trial, true];
      move(0)();
    });
    const tell = () => parent.postMessage({ reportHeight: document.body.scrollHeight }, "*");
    new ResizeObserver(tell).observe(document.body);
  }
})();
