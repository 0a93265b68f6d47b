/** The model as a graph: actions move hidden factors, and factors cause what is sensed. */
import type { Shown } from "./editing";

const [WIDTH, ROW, BOX, HEIGHT, TOP] = [300, 62, 80, 42, 26];
const COLUMNS = [
  { x: BOX / 2 + 1, title: "actions", quantity: "action" },
  { x: WIDTH / 2, title: "hidden", quantity: "belief" },
  { x: WIDTH - BOX / 2 - 1, title: "senses", quantity: "observation" },
] as const;

const clipped = (name: string) => (name.length > 11 ? `${name.slice(0, 10)}…` : name);

export function Graph({ shown: { factors, modalities, controls } }: { shown: Shown }) {
  const rows = Math.max(factors.length, modalities.length, controls.length);
  const y = (i: number, count: number) => TOP + ROW * (i + 0.5 + (rows - count) / 2);
  const factorY = (f: number) => y(f, factors.length);
  const [acts, hidden, senses] = COLUMNS;
  const node = (column: (typeof COLUMNS)[number], at: number, name: string, size: string) => (
    <g
      key={`${column.title} ${at}`}
      class={`q-${column.quantity}`}
      transform={`translate(${column.x} ${at})`}
    >
      <title>{name}</title>
      <rect
        x={-BOX / 2}
        y={-HEIGHT / 2}
        width={BOX}
        height={HEIGHT}
        rx={column === hidden ? 20 : 6}
      />
      <text y={-2}>{clipped(name)}</text>
      <text y={12} class="wb-size">
        {size}
      </text>
    </g>
  );
  const arrow = (d: string) => <path key={d} d={d} marker-end="url(#wb-arrow)" />;
  const link = (x1: number, y1: number, x2: number, y2: number) =>
    arrow(`M${x1 + BOX / 2} ${y1}L${x2 - BOX / 2 - 2} ${y2}`);
  const named = (parents: number[]) => parents.map((f) => factors[f]?.name).join(" and ");
  const steered = factors
    .filter(({ actions = [], moved_by = [] }) => actions.length > 1 || moved_by.length)
    .map(({ name }) => name);
  const summary = [
    steered.length ? `It acts on ${steered.join(" and ")}.` : "It has no actions yet.",
    ...modalities.map(({ name, depends_on }) => `“${name}” depends on ${named(depends_on)}.`),
  ].join(" ");
  return (
    <figure class="figure wb-graph">
      <svg
        viewBox={`0 0 ${WIDTH} ${TOP + rows * ROW}`}
        role="img"
        aria-label="The model as a graph"
      >
        <marker
          id="wb-arrow"
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="6"
          markerHeight="6"
          orient="auto"
        >
          <polygon points="0,0 8,4 0,8" />
        </marker>
        {COLUMNS.map(({ x, title }) => (
          <text key={title} x={x} y={14} class="wb-size">
            {title}
          </text>
        ))}
        {controls.map(({ name, actions }, c) =>
          node(acts, y(c, controls.length), name, `${actions.length} actions`),
        )}
        {factors.map(({ name, states, actions = [], moved_by = [], depends_on }, f) => [
          moved_by.map((c) => link(acts.x, y(c, controls.length), hidden.x, factorY(f))),
          actions.length > 1 && link(acts.x, factorY(f), hidden.x, factorY(f)),
          actions.length > 1 && node(acts, factorY(f), name, `${actions.length} actions`),
          depends_on
            .filter((g) => g !== f)
            .map((g) => {
              const edge = hidden.x - BOX / 2;
              return arrow(
                `M${edge} ${factorY(g)}Q${edge - 34} ${(factorY(g) + factorY(f)) / 2} ${edge} ${factorY(f) + 8 * Math.sign(g - f)}`,
              );
            }),
          node(hidden, factorY(f), name, `${states.length} states`),
        ])}
        {modalities.map(({ name, outcomes, depends_on }, m) => [
          depends_on.map((f) =>
            link(
              hidden.x,
              factorY(f),
              senses.x,
              y(m, modalities.length) + 6 * Math.sign(factorY(f) - y(m, modalities.length)),
            ),
          ),
          node(senses, y(m, modalities.length), name, `${outcomes.length} outcomes`),
        ])}
      </svg>
      <p class="summary">{summary}</p>
    </figure>
  );
}
