/** The bar under a card: Run, what the card is doing, and the ways to take the run elsewhere. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { CopyLink } from "../kit/copy";
import { Status } from "../kit/status";
import { siteUrl } from "../shared/address";
import type { Card } from "./card";
import type { Lecture } from "./lecture";

const offer = (words: string, label: string, onClick: () => void) => (
  <>
    {words}{" "}
    <button type="button" class="link" onClick={onClick}>
      {label}
    </button>
  </>
);

/** Whatever would make the reader mistake the result for something that it is not. */
export function noticeOf(card: Card): ComponentChildren {
  const { code, queue, runsEdits, asked } = card;
  const damage = card.settings.link?.notice || card.remark;
  if (damage) return damage;
  if (queue.stopped) return "This is the last good picture.";
  if (queue.problem) return undefined;
  if (card.behind && !queue.busy && card.started) {
    return offer("The picture is not yet at these settings.", "Run them", () => card.run());
  }
  if (asked || !code.edited) return undefined;
  if (runsEdits) {
    return offer("This card runs the code as you edited it.", "Run the original", () =>
      card.runCode(false),
    );
  }
  const why = code.untried
    ? "This is the original recipe, because no run of your edits has finished."
    : "This link opens the original recipe. Your edits are kept.";
  return offer(why, "Run my edits", () => card.runCode(true));
}

/** A link with no settings would open on its reader's own edits, so it has at least the seed. */
function linkTo({ settings, config }: Card): string {
  const own = settings.link?.href ?? `${siteUrl(`cookbook/${config.slug}/`)}?${settings.query}`;
  const url = new URL(own);
  url.search ||= "seed=0";
  return url.href;
}

interface RunBarProps {
  card: Card;
  lecture: Lecture;
  /** The editor's own status is on screen. */
  toldElsewhere: boolean;
}

export function RunBar({ card, lecture, toldElsewhere }: RunBarProps) {
  const [copiedOver, setCopiedOver] = useState<string>();
  const edits = card.sourceOnShow !== card.config.source;
  const resting = card.queue.problem
    ? ""
    : card.computedHere
      ? `Computed in your browser${edits ? ", from your edits" : card.code.edited ? ", without your edits" : ""}.`
      : "Drawn when the site was built.";
  const warning =
    edits &&
    copiedOver === linkTo(card) &&
    "The link has your dials, but not your edits. To share those, download the .py file.";
  const href = () => {
    setCopiedOver(linkTo(card));
    return linkTo(card);
  };
  // In somebody else's site, a recipe has no page to link to.
  const linkable = !!card.settings.link || !!card.element.querySelector("a[data-carries-dials]");
  return (
    <>
      <button type="button" class="primary" data-action="run" onClick={() => card.run()}>
        Run
      </button>
      <Status
        queue={card.queue}
        error={card.failure}
        notice={warning || noticeOf(card)}
        resting={resting}
        working="Running"
        unasked={!card.asked && !card.behind}
        stays={toldElsewhere}
        onStop={() => card.stop()}
      />
      {linkable && <CopyLink href={href} look="quiet" />}
      <button type="button" class="quiet" data-action="lecture" onClick={() => lecture.toggle()}>
        {lecture.on ? "Leave lecture view" : "Lecture view"}
      </button>
      <button
        type="button"
        class="quiet"
        data-action="download-result"
        onClick={() => card.downloadResult()}
      >
        Download result
      </button>
    </>
  );
}
