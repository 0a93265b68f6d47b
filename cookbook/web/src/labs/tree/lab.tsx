/** The Self-Evidencing Tree. */
import { useRef } from "preact/hooks";
import { Dial } from "../../kit/dial";
import { Status } from "../../kit/status";
import { fixed } from "../../shared/format";
import { Guide } from "../kit/guide";
import { Transport } from "../kit/playback";
import type { DialName, Opening } from "./frames";
import { goHome, zoomBy, zoomIn } from "./gestures";
import { bearing, Inspector, towards } from "./inspector";
import { type Tending, useTending } from "./tending";

const STOPS = [
  {
    title: "Nobody drew this tree",
    body: "Each glowing tip is an agent. It guesses where the light or water is, grows a little, and checks. It glows as its errors mount up, and then it forks. Press Reset to watch from the seed.",
  },
  {
    title: "Look inside a tip",
    body: "Tap any twig. All it has from the world is one noisy number a step. From that it keeps a belief, and scores the ways it could turn.",
  },
  {
    title: "Change its character",
    body: "Each dial grows the same seed again, with the same luck. Try high precision, then full curiosity.",
  },
  {
    title: "Change its world",
    body: "Drag the sun, or tap the soil to water it. No tip is told. The buds that get the best surprise wake up and go looking. Or cut a branch, and watch the stump grow back.",
  },
  {
    title: "Come closer",
    body: "Zoom in, and twigs grow where you look. Zoom out again: blossom marks where you have been.",
  },
];
const [INSPECT, CHARACTER, WORLD, CLOSER] = [1, 2, 3, 4];

const STALLED = "The budget is spent here. Come closer, or look elsewhere.";

const RESTING = "Every tip is at rest. Sun, water or a cut wakes some.";
const SHEARING = "Now tap a branch or a root to cut it.";

const count = (value: number) => value.toLocaleString("en-GB");

function noticeOf({ frame, link, shearing }: Tending, { maxCare }: Opening): string {
  if (frame.care.length >= maxCare) {
    return `This tree has had ${maxCare} changes and close looks, which is all that a link can hold. Reset starts it again, and a dial clears the close looks.`;
  }
  return shearing ? SHEARING : frame.stalled ? STALLED : link.notice;
}

function Character({ tree, opening }: { tree: Tending; opening: Opening }) {
  const dial = (name: DialName) => ({
    value: tree.link.settings[name],
    min: opening.limits[name][0],
    max: opening.limits[name][1],
    usual: opening.settings[name],
    format: (value: number) => fixed(value),
    onInput: (value: number) => tree.turn({ [name]: value }),
  });
  return (
    <div class="lab-card">
      <Dial
        label="Precision Π"
        quantity="precision"
        log
        ends={["loose", "rigid"]}
        {...dial("precision")}
      />
      <Dial
        label="Preference C"
        quantity="preference"
        log
        ends={["indifferent", "hungry"]}
        {...dial("preference")}
      />
      <Dial
        label="Curiosity w (an extension)"
        quantity="information_gain"
        step={0.05}
        ends={["pragmatic", "epistemic"]}
        {...dial("curiosity")}
      />
    </div>
  );
}

function World({ tree, opening }: { tree: Tending; opening: Opening }) {
  const [min, max] = opening.limits.sun;
  const format = (angle: number) => bearing(((90 - angle) * Math.PI) / 180, false);
  return (
    <div class="lab-card">
      <Dial
        label="Sun"
        value={tree.sun}
        {...{ min, max, format }}
        step={1}
        quantity="observation"
        onInput={tree.moveSun}
      />
      <div class="lab-buttons">
        <button type="button" onClick={() => tree.water([-0.42, -0.22])}>
          Water left
        </button>
        <button type="button" onClick={() => tree.water([0.42, -0.22])}>
          Water right
        </button>
        <button
          type="button"
          aria-pressed={tree.shearing}
          onClick={() => tree.setShearing(!tree.shearing)}
        >
          Cut
        </button>
      </div>
    </div>
  );
}

function Readout({ tree, opening }: { tree: Tending; opening: Opening }) {
  const { segments, growing, shape, context, pruned } = tree.frame;
  const rows = [
    ["Segments", `${count(segments)} / ${count(opening.budget)}`],
    ["Tips growing", count(growing)],
    ["Cut or pruned", count(pruned)],
    ["Mean fork", `${fixed(shape.fork_angle, 0)}°`],
    ["Alignment", fixed(shape.alignment)],
    ["Ground covered", `${count(shape.ground)} squares`],
    ["Trunk expects light", towards(context[0], false)],
    ["and water", towards(context[1], true)],
  ];
  return (
    <table class="tree-readout" aria-label="The tree in numbers">
      <tbody>
        {rows.map(([name, value]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{value}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function TreeLab({ opening }: { opening: Opening }) {
  const stage = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLButtonElement>(null);
  const tree = useTending(opening, stage, STOPS.length);
  const { frame, python, link } = tree;
  const at = tree.stop;
  const free = at === STOPS.length;
  const shown = (stop: number) => at === stop || (free && !frame.tip);

  function pickTip(): void {
    const scene = tree.scene();
    const tips = scene.tree.tips().filter((tip) => scene.camera.sees(tip, -20));
    tree.select(tips[Math.floor(Math.random() * tips.length)]?.row ?? null);
  }

  function move(to: number): void {
    tree.set({ stop: to });
    if (to === INSPECT) pickTip();
    else if (frame.tip) tree.select(null);
  }

  const summary = `A tree of ${count(frame.segments)} segments at step ${frame.step}, with ${count(frame.growing)} tips growing and forks of ${fixed(frame.shape.fork_angle, 0)} degrees on average.`;
  return (
    <div
      class="lab tree-lab"
      data-run-state={python.state}
      data-step={frame.step}
      data-behind={tree.behind}
    >
      <div class="lab-main">
        <div class="tree-view">
          <div
            class="tree-stage"
            ref={stage}
            role="application"
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that its label lists
            tabIndex={0}
            aria-label={`${summary} Arrow keys pan, plus and minus zoom, Enter selects a tip, W waters, X cuts.`}
            data-shearing={tree.shearing}
            data-zoomed={tree.zoom > 1}
          >
            <canvas />
            <canvas />
            <canvas />
            <canvas />
          </div>
          <p class="tree-tally">
            Step {frame.step} · {count(frame.segments)} segments
            {tree.zoom > 1 && ` · ×${fixed(tree.zoom, 0)}`}
          </p>
          {at >= CLOSER && (
            <div class="tree-zoom">
              <button type="button" aria-label="Zoom in" onClick={() => zoomIn(tree.scene(), 2.5)}>
                +
              </button>
              <button type="button" aria-label="Zoom out" onClick={() => zoomBy(tree.scene(), 0.4)}>
                −
              </button>
              <button
                type="button"
                aria-label="Show the whole tree"
                onClick={() => goHome(tree.scene())}
              >
                <svg viewBox="0 0 24 24" aria-hidden="true">
                  <path d="M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5" />
                </svg>
              </button>
            </div>
          )}
        </div>
        <Transport playback={tree.playback} onReset={() => tree.sow(link.settings.seed)}>
          {free && (
            <button type="button" onClick={() => tree.sow((link.settings.seed + 1) % 1e6)}>
              New seed
            </button>
          )}
          {(free || at === INSPECT) && (
            <button type="button" ref={picker} onClick={pickTip}>
              Pick a tip
            </button>
          )}
          <Status
            queue={python}
            notice={noticeOf(tree, opening)}
            working="Growing the tree"
            resting={!frame.growing && RESTING}
          />
        </Transport>
      </div>
      <div class="lab-side">
        <Guide stops={STOPS} at={at} onMove={move} href={tree.href} />
        {shown(CHARACTER) && <Character tree={tree} opening={opening} />}
        {shown(WORLD) && <World tree={tree} opening={opening} />}
        {frame.tip && (
          <Inspector
            tip={frame.tip}
            onClose={() => {
              tree.select(null);
              (picker.current ?? stage.current)?.focus({ preventScroll: true });
            }}
          />
        )}
        {!frame.tip && <Readout tree={tree} opening={opening} />}
      </div>
    </div>
  );
}
