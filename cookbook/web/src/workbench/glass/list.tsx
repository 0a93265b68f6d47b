/** A list of any length, of which only the rows in sight exist. */
import { useEffect, useRef } from "preact/hooks";
import { formatValue } from "../../shared/format";
import { type Page, type Titles, when } from "./types";

export const ROW = 48;
export const WINDOW = 28;
const MARGIN = 10;

interface Props {
  page: Page;
  at: number;
  title: Titles;
  choose(place: number): void;
  scrolled(first: number): void;
}

export function EventList({ page: { count, first, rows }, at, title, choose, scrolled }: Props) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const list = box.current as HTMLElement;
    list.scrollTop = Math.max(
      Math.min(list.scrollTop, at * ROW),
      (at + 1) * ROW - list.clientHeight,
    );
  }, [at, count]);
  const onKeyDown = (event: KeyboardEvent) => {
    const moves = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -10,
      PageDown: 10,
      Home: -count,
      End: count,
    };
    const by = moves[event.key as keyof typeof moves];
    if (!by) return;
    event.preventDefault();
    choose(at + by);
  };
  return (
    <div
      ref={box}
      class="wb-events"
      role="listbox"
      aria-label="Events"
      aria-activedescendant={rows[at - first] && `wb-event-${at}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) =>
        scrolled(Math.max(0, Math.floor(currentTarget.scrollTop / ROW) - MARGIN))
      }
    >
      <div style={{ height: `${count * ROW}px`, paddingTop: `${first * ROW}px` }}>
        {rows.map((event, i) => (
          // biome-ignore lint/a11y: the list has the focus and the keys
          <div
            key={i}
            id={`wb-event-${first + i}`}
            role="option"
            aria-selected={first + i === at}
            aria-posinset={first + i + 1}
            aria-setsize={count}
            style={{ height: `${ROW}px` }}
            onClick={() => choose(first + i)}
          >
            <b>{title(event.equation_id)}</b>
            <small>{when(event)}</small>
            <small class="wb-whole">{formatValue(event.values)}</small>
          </div>
        ))}
      </div>
    </div>
  );
}
