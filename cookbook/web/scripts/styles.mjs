// The text of the two stylesheets: the site's own, and a card's inside somebody else's site.
import { readdirSync, readFileSync } from "node:fs";

const CARD = ["0-base.css", "1-components.css", "1-kit.css", "card.css", "card-views.css"];
const FONT = /@font-face\{[^}]*\}/g;

const katex = readFileSync("node_modules/katex/dist/katex.min.css", "utf8").replace(
  /,url\([^)]+\.(woff|ttf)\) format\([^)]+\)/g,
  "",
);

/** Our sheets count in `--rem`, which a theme or the lecture view may set. Queries keep `rem`. */
function own(name) {
  const sheet = readFileSync(`src/styles/${name}`, "utf8");
  if (name.endsWith("material.css")) return sheet;
  return sheet.replace(/^(?!\s*(@|--rem:)).*$/gm, (line) =>
    line.replace(/(-?[\d.]+)rem\b/g, "calc($1 * var(--rem))"),
  );
}

export function siteSheet() {
  const names = readdirSync("src/styles").filter((name) => name.endsWith(".css"));
  return [katex, ...names.sort().map(own)].join("\n");
}

/**
 * Every rule is nested in `.cookbook`, so none leaks out. That selector is given the weight of an
 * id, and first undoes the host's rules, so none leaks in. Dark mode follows Material's switch,
 * and the dials stick below its header.
 */
export function guestSheet() {
  const rules = CARD.map(own)
    .join("\n")
    .replaceAll(':root[data-theme="dark"]', '[data-md-color-scheme="slate"] &')
    .replace(/:root|:where\(\.cookbook\)/g, "&")
    .replace("color-scheme: light dark", "color-scheme: light");
  return `${katex.match(FONT).join("")}
    :is(.cookbook, #cookbook) {
      :where(:not(svg, svg *, math, math *)) { &, &::before, &::after { all: revert } }
      ${katex.replace(FONT, "")}
      ${rules}
      & { --top: 2.4rem }
    }`;
}
