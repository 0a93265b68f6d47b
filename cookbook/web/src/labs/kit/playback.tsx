/** Play, pause, step and reset. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { reducedMotion } from "./motion";

export interface Playback {
  playing: boolean;
  /** The reader's own choice. */
  setPlaying(playing: boolean): void;
  /** Play, unless the reader has paused or has asked for reduced motion. */
  autoplay(): void;
  /** Pause, and take one step. */
  step(): void;
}

/**
 * While playing and `active`, calls `step` at most once every `interval` ms, never two at once.
 * A step that gives `false` ends the play.
 */
export function usePlayback(step: () => unknown, interval: number, active: boolean): Playback {
  const [playing, setPlaying] = useState(false);
  const paused = useRef(false);
  const latest = useRef(step);
  latest.current = step;
  useEffect(() => {
    if (!(playing && active)) return;
    let stopped = false;
    (async () => {
      while (!stopped) {
        const beat = new Promise((resolve) => setTimeout(resolve, interval));
        if ((await latest.current()) === false && !stopped) return setPlaying(false);
        await beat;
      }
    })();
    return () => {
      stopped = true;
    };
  }, [playing, active, interval]);
  const choose = (play: boolean) => {
    paused.current = !play;
    setPlaying(play);
  };
  return {
    playing,
    setPlaying: choose,
    autoplay: () => paused.current || reducedMotion() || setPlaying(true),
    step() {
      choose(false);
      latest.current();
    },
  };
}

const ICONS = {
  Play: "M7 4.5v15l12-7.5z",
  Pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  Step: "M5 5v14l10-7zM16 5h3v14h-3z",
  Reset: "M12 5V2L7 6l5 4V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
};

function Control({ name, onClick }: { name: keyof typeof ICONS; onClick(): void }) {
  return (
    <button type="button" onClick={onClick}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={ICONS[name]} />
      </svg>
      {name}
    </button>
  );
}

interface TransportProps {
  playback: Playback;
  onReset(): void;
  children?: ComponentChildren;
}

export function Transport({ playback, onReset, children }: TransportProps) {
  const { playing, setPlaying, step } = playback;
  return (
    <div class="lab-transport">
      <Control name={playing ? "Pause" : "Play"} onClick={() => setPlaying(!playing)} />
      <Control name="Step" onClick={step} />
      <Control name="Reset" onClick={onReset} />
      {children}
    </div>
  );
}
