/** Vega and Vega-Lite, in a chunk of their own so that they load after the first paint. */
export { parse, View } from "vega";
export { compile } from "vega-lite";
