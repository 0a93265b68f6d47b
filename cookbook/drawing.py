"""Vega-Lite specifications as SVG and PNG, outside the browser.

vl-convert runs Vega in V8, which reserves some 64 GB of addresses as it starts, and aborts the
process if it cannot. Shared servers often limit a process's addresses (`ulimit -v`). There the
same Vega runs in QuickJS, which is slower and reserves nothing.
"""

import json
import sys
from functools import cache
from typing import Any

import vl_convert

# The little that Vega expects of a browser. It measures text only to thin out an axis's numbers,
# and in the figures' font a digit is 0.556 em wide, and a point half that.
_BROWSER = """
const nothing = () => {};
const halves = (text) => text.length + text.replace(/[.,]/g, "").length;
const pen = {
  measureText: (text) => ({ width: halves(text) * 0.278 * /([0-9.]+)px/.exec(pen.font)[1] }),
};
const element = () => ({
  classList: { add: nothing },
  childNodes: [],
  style: {},
  setAttribute: nothing,
  appendChild: nothing,
  getContext: () => pen,
});
globalThis.document = { createElement: element };
globalThis.console = { log: nothing, warn: nothing, error: nothing };
globalThis.structuredClone = (value) => JSON.parse(JSON.stringify(value));
globalThis.setTimeout = globalThis.clearTimeout = nothing;
globalThis.setInterval = globalThis.clearInterval = globalThis.addEventListener = nothing;
globalThis.place = element();
"""
_DRAW = """
const bare = { renderer: "none", actions: false, defaultStyle: false, tooltip: false };
globalThis.draw = (text) =>
  vegaEmbed(place, JSON.parse(text), bare)
    .then(({ view }) => view.toSVG())
    .catch(String)
    .then((result) => (globalThis.drawn = result));
"""


def svg_of(spec: dict[str, Any]) -> str:
    """Draw a Vega-Lite specification."""
    if not _addresses_are_limited():
        return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    context = _quickjs()
    context.get("draw")(json.dumps(spec))
    while context.execute_pending_job():
        pass
    if not (svg := context.get("drawn")).startswith("<svg"):
        raise ValueError(f"a figure could not be drawn: {svg}")
    return svg


def png_of(spec: dict[str, Any]) -> bytes:
    """The same picture as pixels, at twice its size."""
    return vl_convert.svg_to_png(svg_of(spec), scale=2)


def _addresses_are_limited() -> bool:
    if sys.platform != "linux":  # no other system enforces the limit
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


@cache
def _quickjs() -> Any:
    import quickjs

    context = quickjs.Context()
    context.eval(f"{{{_BROWSER}}}")  # in a block, so that its names stay its own
    context.eval(vl_convert.javascript_bundle(_DRAW))
    return context
