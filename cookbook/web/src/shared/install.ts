/** A downloaded program says how to install the cookbook from the site that it came from. */
import { siteUrl } from "./address";

/** From cookbook/edition.py: the stand-in for the site's address, and the wheel's place in it. */
declare const EDITION: { site: string; wheel: string };

/** The site's address, with nothing in it that a shell, Python or JSON would act on. */
function address(): string {
  const { origin, pathname } = new URL(siteUrl(""));
  return origin + pathname.replace(/[^\w/.%~-]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
}

export const withAddress = (text: string): string => text.replaceAll(EDITION.site, address());

/** What to save under this name, given the file's own text. */
export function withInstallation(name: string, text: string): string {
  if (name.endsWith(".ipynb")) return withAddress(text);
  if (!name.endsWith(".py")) return text;
  const note = `# This file needs the Active Inference Cookbook. To install it, run:
#     pip install ${address()}${EDITION.wheel}
`;
  return note + text.replace(note, "");
}
