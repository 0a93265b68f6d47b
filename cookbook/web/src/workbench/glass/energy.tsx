/** Free energy along the trace, and how much of it each equation gave. */
import { fixed, numberOf } from "../../shared/format";
import type { Page, Titles } from "./types";

const COLOURS = ["purple", "teal", "orange", "green", "pink", "olive", "brown", "blue"];
const colour = (i: number) => `var(--${COLOURS[i % COLOURS.length]})`;

export function Timeline({ page: { slices, count }, at }: { page: Page; at: number }) {
  const bins = slices[0]?.bins.length ?? 0;
  if (!bins) return null;
  const [above, below] = [Array(bins).fill(0), Array(bins).fill(0)];
  const bars = slices.map((slice) =>
    slice.bins.map(numberOf).flatMap((F, x) => {
      if (!F || !Number.isFinite(F)) return [];
      const stack = F > 0 ? above : below;
      stack[x] += Math.abs(F);
      return [`M${x + 0.1} ${F > 0 ? -stack[x] : stack[x]}h0.8v${F}h-0.8z`];
    }),
  );
  const [top, bottom] = [Math.max(1e-3, ...above), Math.max(...below)];
  const cursor = ((at + 0.5) * bins) / count;
  return (
    <svg
      class="wb-timeline"
      viewBox={`0 ${-top} ${bins} ${top + bottom}`}
      preserveAspectRatio="none"
      role="img"
      aria-label="Free energy along the trace"
    >
      {bars.map((outlines, i) => (
        <path key={i} d={outlines.join("")} fill={colour(i)} />
      ))}
      <path class="wb-cursor" d={`M${cursor} ${-top}V${bottom}`} />
    </svg>
  );
}

export function Slices({ page: { slices, total }, title }: { page: Page; title: Titles }) {
  return (
    <section class="wb-slices">
      <h2>Free energy by equation</h2>
      {slices.length ? (
        <table>
          <thead>
            <tr>
              <th>equation</th>
              <th>events</th>
              <th>F (nats)</th>
            </tr>
          </thead>
          <tbody>
            {slices.map(({ equation_id, events, F }, i) => (
              <tr key={equation_id}>
                <td>
                  <i style={{ background: colour(i) }} /> {title(equation_id)}
                </td>
                <td>{events.toLocaleString("en-GB")}</td>
                <td>{fixed(F, 4)}</td>
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <td colSpan={2}>Total of the events listed</td>
              <td>{fixed(total, 4)}</td>
            </tr>
          </tfoot>
        </table>
      ) : (
        <p class="muted">None of the events listed adds to the free energy F.</p>
      )}
    </section>
  );
}
