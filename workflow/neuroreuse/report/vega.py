"""Vega, for the page and for drawing SVG.

It runs in QuickJS. V8 reserves more address space than a cluster's `ulimit -v` allows.
"""

import json
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import quickjs
from PIL import ImageFont

VENDOR = Path(__file__).with_name("assets") / "vendor"
BROWSER = """
var window = globalThis, console = {log() {}, info() {}, warn() {}, error() {}};
var structuredClone = value => value === undefined ? value : JSON.parse(JSON.stringify(value));
var setTimeout = work => Promise.resolve().then(work), setInterval = () => 0;
var clearTimeout = setInterval, clearInterval = setInterval;
"""
DRAW = """
vega.textMetrics.width = (item, text) => Math.min(
  item.limit > 0 ? item.limit : Infinity, widthOf(String(text ?? "")) * (item.fontSize ?? 11));
var drawn, failure;
function draw(spec) {
  drawn = failure = null;
  vega.resetSVGDefIds();
  const compiled = vegaLite.compile(JSON.parse(spec)).spec;
  const view = new vega.View(vega.parse(compiled), {renderer: "none"});
  view.toSVG().then(svg => drawn = svg, error => failure = String(error));
}
"""
_own = threading.local()  # an engine belongs to the thread that made it


def script(names: tuple[str, ...] = ("vega", "vega-lite", "vega-embed")) -> str:
    return "\n".join((VENDOR / f"{name}.min.js").read_text("utf-8") for name in names)


def to_svg(spec: Mapping[str, Any]) -> str:
    if not hasattr(_own, "engine"):
        _own.engine = _engine()
    engine = _own.engine
    engine.get("draw")(json.dumps(spec))
    while engine.execute_pending_job():
        pass
    if not (svg := engine.get("drawn")):
        raise RuntimeError(f"Vega could not draw this figure: {engine.get('failure')}")
    return svg


def _engine() -> Any:
    engine, font = quickjs.Context(), ImageFont.load_default(100)  # Helvetica is 8% wider
    engine.add_callable("widthOf", cache(lambda text: font.getlength(text) / 92))
    for code in (BROWSER, script(("vega", "vega-lite")), DRAW):
        engine.eval(code)
    return engine
