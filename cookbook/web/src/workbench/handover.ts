/** For other pages: keep a trace in Studio, and go to it in Glass. */
import { navigate } from "../shared/address";
import { linkTo } from "./address";
import { Kept } from "./kept";

type Only = Partial<Record<"equation" | "agent" | "trial" | "step", string | number>>;

/**
 * `target` is a Python `"module:function"` that takes `args`, and returns what `from_trace` in
 * cookbook/workbench/page.py describes. Glass opens with the filters in `only`.
 */
export async function openInGlass(name: string, target: string, args = {}, only: Only = {}) {
  const run = await Kept.made("from_trace", { name, target, arguments: args });
  await run.save();
  const filters = Object.entries(only).map(([key, value]) => [`only-${key}`, String(value)]);
  navigate(linkTo("glass", { run: run.id, ...Object.fromEntries(filters) }));
}
