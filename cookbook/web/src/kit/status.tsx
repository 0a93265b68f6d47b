/** The status line. What the reader must know follows them when its own place is out of sight. */
import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { runtime, Unavailable } from "../runtime/client";
import { watchScreen } from "../shared/dom";
import { type Queue, useWatching } from "./queue";

/** Quicker work needs no sign that it is going on, and no Stop button. */
const SLOW_MS = { sign: 150, stop: 1000 };
/** Room for a header that stays at the top of the window. */
const HEADER_PX = 48;

export interface StatusProps {
  queue?: Queue;
  /** A failure that is not the queue's. Work it out from the state, and it goes when that changes. */
  error?: ComponentChildren;
  /** Something that the reader should know, worked out in the same way. */
  notice?: ComponentChildren;
  /** Words for the work in hand, and how much of it is done, from 0 to 1. */
  working?: string;
  progress?: number;
  /** Words for when there is nothing else to say. */
  resting?: ComponentChildren;
  /** Work that the reader did not ask for does not follow them down the page. */
  unasked?: boolean;
  /** Another status line of the same view is the one that follows the reader. */
  stays?: boolean;
  /** What Stop does, if more than `queue.stop()`. With `null`, the view has a Stop of its own. */
  onStop?: (() => void) | null;
}

/** Whether `on` has been true for this long. */
export function useLasting(on: boolean, ms: number): boolean {
  const [lasted, setLasted] = useState(false);
  useEffect(() => {
    if (!on) return setLasted(false);
    const timer = setTimeout(() => setLasted(true), ms);
    return () => clearTimeout(timer);
  }, [on]);
  return on && lasted;
}

/** Whether the line's place is out of sight, while some of the view that it is about is in sight. */
function useAway(place: RefObject<HTMLElement | null>): boolean {
  const [placeSeen, setPlaceSeen] = useState(true);
  const [viewSeen, setViewSeen] = useState(true);
  useEffect(() => {
    const line = place.current as HTMLElement;
    const ending = new AbortController();
    const whole = new IntersectionObserver(
      (seen) => setPlaceSeen((seen.at(-1)?.intersectionRatio ?? 0) >= 0.99),
      { threshold: 0.99, rootMargin: `-${HEADER_PX}px 0px 0px` },
    );
    whole.observe(line);
    const card = line.closest("cb-card");
    if (card) watchScreen(card, ending.signal, setViewSeen);
    return () => {
      whole.disconnect();
      ending.abort();
    };
  }, []);
  return viewSeen && !placeSeen;
}

export function Status(props: StatusProps) {
  const { queue, notice, working = "Working", resting, unasked, stays } = props;
  useWatching(queue);
  const [place, line] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const loading = queue?.status.state === "loading";
  const down = queue?.status.state === "failed" || queue?.problem instanceof Unavailable;
  const running = !!queue?.busy && !loading && !down;
  const [slow, late] = [useLasting(running, SLOW_MS.sign), useLasting(running, SLOW_MS.stop)];
  const error = down
    ? `Python did not load, so nothing here can change. ${queue?.error ?? ""}`
    : queue?.error || props.error;

  const [dismissed, dismiss] = useState<string>();
  const [said, setSaid] = useState("");
  const waitedFor = !unasked && (late || (loading && !!queue?.busy));
  const news = !!(error || notice || queue?.stopped) && said !== dismissed;
  const floats = useAway(place) && !stays && (waitedFor || news);
  useLayoutEffect(() => {
    const words = [...(line.current?.querySelectorAll(".status-words") ?? [])];
    const text = words.map((part) => part.textContent).join("");
    setSaid(text);
    if (text !== dismissed) dismiss(undefined);
  });
  useLayoutEffect(() => {
    const [box, words] = [place.current as HTMLElement, line.current as HTMLElement];
    // The place keeps its height, so that the page does not move.
    box.style.height = floats ? `${box.offsetHeight}px` : "";
    words.toggleAttribute("data-floats", floats);
    words.popover = floats ? "manual" : null;
    if (floats) words.showPopover?.();
  }, [floats]);

  const retry = () => {
    runtime.start();
    queue?.resume();
  };
  const progress = loading ? queue.status.progress : slow ? props.progress : undefined;
  const doing = loading ? queue.status.message : slow && working;
  return (
    <div class="status-line" ref={place} data-state={error ? "error" : queue?.state}>
      <div ref={line}>
        <span role="status">
          {progress !== undefined && (
            <progress value={progress} aria-label={loading ? "Loading Python" : "Progress"} />
          )}
          {doing && <span data-slow>{doing}… </span>}
          <span class="status-words">
            {queue?.stopped && "Stopped. "}
            {notice}
          </span>
          {!(doing || error || notice) && resting}
        </span>
        {error && (
          <span class="status-words" role="alert">
            {error}
          </span>
        )}
        {down && (
          <button type="button" onClick={retry}>
            Try again
          </button>
        )}
        {late && props.onStop !== null && (
          <button type="button" onClick={props.onStop ?? (() => queue?.stop())}>
            Stop
          </button>
        )}
        {floats && !waitedFor && (
          <button type="button" class="quiet" aria-label="Dismiss" onClick={() => dismiss(said)}>
            ×
          </button>
        )}
      </div>
    </div>
  );
}
