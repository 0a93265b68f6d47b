/** For other pages: keep a trace in Studio, and go to it in Glass. */
import { navigate, siteUrl } from "../shared/address";
import { Kept } from "./kept";

/** `target` is a Python `"module:function"` that takes `args` and returns a `Trace`. */
export async function openInGlass(name: string, target: string, args: object = {}): Promise<void> {
  const run = await Kept.made("from_trace", { name, target, arguments: args });
  await run.save();
  navigate(siteUrl(`glass/?run=${run.id}`));
}
