/** The numbers behind the pictures. */
import { Numbers } from "../../kit/numbers";
import { fixed, percent } from "../../shared/format";
import type { Cell, Entry, Frame } from "./answers";
import { sidesIn } from "./shapes";

interface FoldedProps {
  title: string;
  headings: string[];
  /** Called only while the table is open. */
  rows(): unknown[][];
}

export const Folded = ({ title, headings, rows }: FoldedProps) => (
  <Numbers label={title} tables={() => [{ title: "", header: headings, rows: rows() }]} />
);

export function Records({ frame }: { frame: Frame }) {
  const place = (tile: number) => (frame.cells[tile] as Cell).map((index) => index + 1).join(", ");
  const line = (entry: Entry, step: number) => {
    const notes = [
      entry.turned && "a dial turned",
      entry.move !== entry.planned && `its plan was ${entry.planned}`,
      entry.hit && "hit a wall",
      entry.slipped && "slipped",
      entry.misread && `misread ${sidesIn(entry.misread).join(" and ")}`,
      entry.distance === 0 && "arrived",
    ];
    const felt = sidesIn(entry.felt).join(", ") || "none";
    const scores = [fixed(entry.entropy), fixed(entry.G ?? NaN)];
    return [
      step,
      entry.move ?? "–",
      place(entry.tile),
      felt,
      ...scores,
      notes.filter(Boolean).join("; "),
    ];
  };
  const { plan } = frame;
  const terms = {
    Risk: plan?.risk,
    Ambiguity: plan?.ambiguity,
    "Information gain": plan?.informationGain,
    "Pragmatic value": plan?.pragmaticValue,
    "Goal prior": plan?.goalPrior,
    "G = risk + ambiguity + goal prior = goal prior − information gain − pragmatic value": plan?.G,
  };
  return (
    <div class="precision-records">
      <Folded
        title="Step log"
        headings={["Step", "Chose", "Row, column", "Felt walls", "Entropy", "Best G", "Notes"]}
        rows={() => frame.log.map(line).reverse()}
      />
      <Folded
        title="Belief, tile by tile"
        headings={["Row, column", "Belief"]}
        rows={() => frame.belief.map((share, tile) => [place(tile), percent(share, 1)])}
      />
      <Folded
        title="Both splits of G"
        headings={["For the best plan", "Nats"]}
        rows={() => Object.entries(terms).map(([name, value]) => [name, fixed(value ?? NaN)])}
      />
    </div>
  );
}
