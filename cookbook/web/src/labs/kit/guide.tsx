/** The guided minute: a few stops, each of which brings in some of the lab's controls. */
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { CopyLink } from "../../kit/copy";

export interface Stop {
  title: string;
  body: ComponentChildren;
}

interface GuideProps {
  stops: Stop[];
  /** The stop to show. `stops.length` means that the guide is over. */
  at: number;
  onMove(to: number): void;
  /** The link to the lab as it now stands. */
  href(): string;
}

export function Guide({ stops, at, onMove, href }: GuideProps) {
  const panel = useRef<HTMLElement>(null);
  const stop = stops[at];
  const go = (to: number, label: string, kind = "") => {
    const onClick = () => {
      // These moves remove the button that was pressed, and the focus would go with it.
      if (to === 0 || to === stops.length) panel.current?.focus({ preventScroll: true });
      onMove(to);
    };
    return (
      <button type="button" class={kind} onClick={onClick}>
        {label}
      </button>
    );
  };
  return (
    <section
      class="lab-guide"
      aria-label="Guided minute"
      tabIndex={-1}
      ref={panel}
      data-over={!stop}
    >
      {stop ? (
        <>
          <p class="lab-guide-place">
            <span>
              Guided minute · {at + 1} of {stops.length}
            </span>
            <progress value={at + 1} max={stops.length} aria-hidden="true" />
            <CopyLink href={href} look="quiet" />
          </p>
          <div class="lab-guide-words" aria-live="polite">
            <h2>{stop.title}</h2>
            <p>{stop.body}</p>
          </div>
          <div class="lab-guide-moves">
            {go(at + 1, at + 1 < stops.length ? "Next" : "Explore", "primary")}
            {at > 0 && go(at - 1, "Back")}
            {at + 1 < stops.length && go(stops.length, "Skip the guide", "quiet")}
          </div>
        </>
      ) : (
        <div class="lab-guide-moves">
          <CopyLink href={href} />
          {go(0, "Take the guided minute", "quiet")}
        </div>
      )}
    </section>
  );
}
