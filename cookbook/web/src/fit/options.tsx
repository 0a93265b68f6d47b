/** Each option of `cookbook fit` that the form has, under the label that the form gives it. */
import type { ComponentChildren } from "preact";

export type Options = Record<string, string | boolean>;

export const COLUMNS = { subject: "Subject", choice: "Choice", outcome: "Outcome", group: "Group" };
export const RARER_COLUMNS = { block: "Block", trial: "Trial number" };
export const MEANINGS = { gaps: "Numbers with no row are", blank_outcome: "A blank outcome is" };
/** What a menu offers besides Automatic and, for a column's menu, the columns. */
export const WORDS: Record<string, Record<string, string>> = {
  subject: { file: "Each file is a subject", folder: "Each folder is a subject" },
  group: { none: "No groups" },
  block: { none: "Learning runs on throughout", file: "Each file starts afresh" },
  trial: { none: "The rows are in order" },
  gaps: { missed: "Missed trials", ignored: "Ignored" },
  blank_outcome: { loss: "A loss", win: "A win", unseen: "Not shown" },
};
/** The fields that are typed, each with its label and an example. */
export const VALUES: Record<string, [string, string]> = {
  rows: ["Rows that are trials", "such as screen=pick; day=1"],
  missed: ["Choices that mean a miss", "such as -1"],
  missed_if: ["Missed where this is blank", "such as rt, or slow=1"],
  shown: ["What each key stood for", "such as f=left_img,j=right_img"],
  hint: ["The choice that asks for a hint", "such as 2"],
  hint_outcomes: ["Hints for the two options", "such as 2,3"],
  choices: ["Every option, in order", "such as left,right"],
  outcomes: ["The loss, then the win", "such as 0,1"],
  reliability: ["How often the better wins", "0.8"],
  groups: ["Every group", "such as 1,2,3,4,5,6"],
  sheet: ["The workbook's sheet", "its name, or all"],
  bids_task: ["The BIDS label to fit", "such as reversal"],
};
export const LABELS: Record<string, string> = {
  task: "Task",
  participants: "Table of participants",
  wide: "A row is a subject, and a column is a trial",
  ...COLUMNS,
  ...RARER_COLUMNS,
  ...MEANINGS,
  ...Object.fromEntries(Object.entries(VALUES).map(([name, [label]]) => [name, label])),
};

export const flag = (name: string) => `--${name.replace("_", "-")}`;

/** A setting as the form would show it. */
export function described(name: string, value: string | boolean): string {
  return value === true
    ? `${LABELS[name]}`
    : `${LABELS[name]}: ${WORDS[name]?.[`${value}`] ?? value}`;
}

function goTo(name: string): void {
  const field = document.getElementById(`fit-${name}`);
  field?.closest("details")?.setAttribute("open", "");
  field?.focus();
}

/** A message that was written for a terminal, with a link to the field in place of each option. */
export function InFormWords({ text }: { text: string }) {
  const advised = text.replace(
    /\b(?:add|use) (--(?!wide)[a-z-]+)[ =](?=\S)(?!(?:to|if|or|for)\b)/g,
    "set $1 to ",
  );
  const parts: ComponentChildren[] = advised.split(/(--[a-z][a-z-]*)/).map((part) => {
    const name = Object.keys(LABELS).find((known) => flag(known) === part);
    if (!name) return part;
    return (
      <button key={name} type="button" class="link" onClick={() => goTo(name)}>
        “{LABELS[name]}”
      </button>
    );
  });
  return <>{parts}</>;
}
