/** The maze, with the agent's belief, its past and its plan. */
import { useMemo } from "preact/hooks";
import { type Cell, type Entry, type Frame, latest } from "./answers";
import {
  centre,
  curve,
  floorPath,
  HEADINGS,
  MARGIN,
  type Point,
  placed,
  shift,
  sidesIn,
  TILE,
  tilesOf,
  wobble,
} from "./shapes";

const STAR =
  "M0-30 8.8-12.1 28.5-9.3 14.3 4.6 17.6 24.3 0 15-17.6 24.3-14.3 4.6-28.5-9.3-8.8-12.1Z";
const TRAIL = 80;

const spot = (frame: Frame, tile: number) => centre(frame.cells[tile] as Cell);

const at = ([cx, cy]: Point) => ({ cx, cy });

function Floor({ rows }: { rows: string[] }) {
  const path = floorPath(rows);
  const seams = tilesOf(rows).map(({ cell }) => `M${shift(centre(cell), [-50, 50])}h100v-100`);
  return (
    <>
      <clipPath id="maze-floor">
        <path d={path} />
      </clipPath>
      <path class="maze-face" d={path} />
      <g clip-path="url(#maze-floor)">
        <path class="maze-floor" d={path} transform="translate(0 9)" />
        <path class="maze-seam" d={seams.join("")} />
      </g>
    </>
  );
}

const Start = ({ size }: { size: number }) => (
  <g class="maze-start" transform={`scale(${size})`}>
    <circle r={27} />
    <text>S</text>
  </g>
);
const Goal = () => <path class="maze-goal" d={STAR} />;

function Belief({ frame }: { frame: Frame }) {
  const tiles = frame.belief.map((share, tile) => ({
    tile,
    middle: spot(frame, tile),
    shade: { fillOpacity: Math.sqrt(share).toFixed(2) },
    glows: share > 0.05,
  }));
  return (
    <g class="maze-belief">
      {tiles.map(
        ({ tile, middle, shade, glows }) =>
          glows && (
            <circle key={tile} {...at(middle)} r={115} fill="url(#maze-glow)" style={shade} />
          ),
      )}
      {tiles.map(({ tile, middle: [x, y], shade }) => (
        <rect key={tile} x={x - 44} y={y - 44} width={88} height={88} rx={20} style={shade} />
      ))}
      {frame.nearness?.map((nearness, tile) => (
        <circle
          key={tile}
          class="maze-pull"
          {...at(spot(frame, tile))}
          r={2 + 20 * nearness ** 0.75}
        />
      ))}
    </g>
  );
}

function Past({ frame }: { frame: Frame }) {
  const steps = frame.log.map((entry, step) => ({ ...entry, step })).slice(-TRAIL);
  const visits = steps.filter(({ tile }, i) => tile !== steps[i - 1]?.tile);
  const points = visits.map(({ tile, step }, i) =>
    shift(spot(frame, tile), wobble(step), i + 1 < visits.length ? 19 : 0),
  );
  const scuff = ({ move = "stay", step }: Entry & { step: number }): Point => {
    const [dx, dy] = HEADINGS[move];
    const wall = shift(spot(frame, (frame.log[step - 1] as Entry).tile), [dx, dy], 58);
    return shift(wall, [dy, dx], 30 * wobble(step)[0]);
  };
  return (
    <>
      <path class="maze-trail" d={curve(points)} />
      {steps.map(
        (entry) =>
          entry.hit && <circle key={entry.step} class="maze-scuff" r={4.5} {...at(scuff(entry))} />,
      )}
    </>
  );
}

function Route({ frame, size }: { frame: Frame; size: number }) {
  const { route = [] } = frame.plan ?? {};
  const here = latest(frame).tile;
  // Numbers that share a tile, with each other or with the agent, take a corner each.
  const places = route.map((tile, i) => {
    const crowded = tile === here || route.indexOf(tile) !== route.lastIndexOf(tile);
    return shift(spot(frame, tile), [i % 2 ? 1 : -1, i < 2 ? -1 : 1], crowded ? 29 : 0);
  });
  const from = spot(frame, frame.guess);
  return (
    <g class="maze-route">
      <polyline points={[from, ...route.map((tile) => spot(frame, tile))].join(" ")} />
      {frame.guess !== here && <circle class="maze-guess" r={27} {...at(from)} />}
      {places.map((place, i) => (
        <g key={i} transform={`${placed(place)} scale(${size})`}>
          <circle r={20} />
          <text>{i + 1}</text>
        </g>
      ))}
    </g>
  );
}

function Creature({ look = [0, 0], happy }: { look?: Point; happy?: boolean }) {
  return (
    <g class="maze-creature">
      <circle r={28} />
      <g style={{ translate: `${6 * look[0]}px ${6 * look[1]}px` }}>
        {happy ? (
          <path d="M-16-3q6-10 12 0M4-3q6-10 12 0M-8 8q8 8 16 0" />
        ) : (
          [-9, 9].map((x) => <ellipse key={x} cx={x} cy={-3} rx={4.5} ry={7.5} />)
        )}
      </g>
    </g>
  );
}

const TURNS = { up: 0, right: 90, down: 180, left: 270, stay: 0 };
const Felt = () => <path class="maze-felt" d="M-20 0H20" />;
const Misread = () => (
  <g class="maze-misread">
    <circle r={13} />
    <path d="M-5-5 5 5M5-5-5 5" />
  </g>
);

function Agent({ frame }: { frame: Frame }) {
  const { tile, felt, misread, hit, move = "stay" } = latest(frame);
  const [x, y] = spot(frame, tile);
  const [dx, dy] = HEADINGS[move];
  const whiskers = (bits: number, Mark: typeof Felt) =>
    sidesIn(bits).map((side) => (
      <g key={side} transform={`rotate(${TURNS[side]}) translate(0 -42)`}>
        <Mark />
      </g>
    ));
  return (
    <g key={frame.step === 0} class="maze-agent" style={{ translate: `${x}px ${y}px` }}>
      {frame.arrived ? (
        [0, 1, 2].map((i) => (
          <circle key={i} class="maze-cheer" r={42 + 20 * i} style={{ "--i": i }} />
        ))
      ) : (
        <>
          {whiskers(felt, Felt)}
          {whiskers(misread, Misread)}
        </>
      )}
      <g key={hit && frame.step} class={hit ? "maze-bump" : ""} style={{ "--dx": dx, "--dy": dy }}>
        <Creature look={HEADINGS[frame.plan?.best[0] ?? "stay"]} happy={frame.arrived} />
      </g>
    </g>
  );
}

/** Without a frame, only the maze is drawn. */
export function Board({ rows, frame, label }: { rows: string[]; frame?: Frame; label: string }) {
  const [height, width] = [rows.length, rows[0]?.length ?? 0];
  const floor = useMemo(() => <Floor rows={rows} />, [rows.join()]);
  // Lettering grows against the tiles in a large maze, to stay legible on a phone.
  const size = Math.max(1, width / 9, height / 7);
  const box = [-MARGIN, -MARGIN, width * TILE + 2 * MARGIN, height * TILE + 2 * MARGIN];
  return (
    <div class="maze" role="img" aria-label={label}>
      <svg viewBox={box.join(" ")} aria-hidden="true">
        {floor}
      </svg>
      <svg viewBox={box.join(" ")} aria-hidden="true">
        {["maze-glow", "maze-shine"].map((id) => (
          <radialGradient id={id} key={id}>
            <stop offset="0.3" stop-opacity="0.5" />
            <stop offset="1" stop-opacity="0" />
          </radialGradient>
        ))}
        {frame && <Belief frame={frame} />}
        {tilesOf(rows).map(
          ({ cell, tile }) =>
            "SG".includes(tile) && (
              <g key={`${cell}`} transform={placed(centre(cell))}>
                {tile === "G" && <circle r={62} fill="url(#maze-shine)" />}
                {tile === "S" ? <Start size={size} /> : <Goal />}
              </g>
            ),
        )}
        {frame && <Past frame={frame} />}
        {frame?.plan && <Route frame={frame} size={size} />}
        {frame && <Agent frame={frame} />}
      </svg>
    </div>
  );
}

export function Legend({ pull }: { pull: boolean }) {
  const items = {
    "Where it is": <Creature />,
    "Its guess": <circle class="maze-guess" r={27} />,
    Belief: (
      <g class="maze-belief">
        <rect x={-34} y={-28} width={32} height={56} rx={8} opacity={0.3} />
        <rect x={2} y={-28} width={32} height={56} rx={8} />
      </g>
    ),
    "Best plan": (
      <g class="maze-route">
        <g>
          <circle r={26} />
        </g>
      </g>
    ),
    "Felt wall": <Felt />,
    Misread: (
      <g transform="scale(2)">
        <Misread />
      </g>
    ),
    "Wall hit": <circle class="maze-scuff" r={12} />,
    Goal: <Goal />,
    ...(pull && { "Goal prior": <circle class="maze-pull" r={16} /> }),
  };
  return (
    <ul class="maze-legend" aria-label="Key to the maze">
      {Object.entries(items).map(([name, mark]) => (
        <li key={name}>
          <svg viewBox="-34 -34 68 68" aria-hidden="true">
            {mark}
          </svg>
          {name}
        </li>
      ))}
    </ul>
  );
}
