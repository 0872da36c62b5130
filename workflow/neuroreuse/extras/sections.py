"""A report section for each of these analyses."""

from collections.abc import Iterator

import pandas as pd

from neuroreuse.extras import multiverse as specs
from neuroreuse.report.brains import embedded, picture_panel
from neuroreuse.report.evidence import first_role, role_colours
from neuroreuse.report.figure import Figure
from neuroreuse.report.page import Section
from neuroreuse.report.quality import heat_map
from neuroreuse.report.sections import filled
from neuroreuse.report.style import (
    INK,
    METHOD_NAMES,
    SCALES,
    UNITS,
    category,
    colour,
    hover,
    layer,
    null_line,
    number,
    panel,
)
from neuroreuse.results import Results

SUPPORT = {"supported": "#6A5A9C", "not supported": "#BBBBBB"}
MAX_PICTURES = 150


def permutations(results: Results) -> Section:
    palette, alpha, figures = role_colours(results), results.config["tests"]["alpha"], []
    for name, rows in _by_contrast(results["permutations"]):
        data = rows[["roi", "time", "observed", "null_low", "null_high", "p_corrected"]].assign(
            null=0, significant=rows.observed.where(rows.p_corrected < alpha)
        )
        x, y = (
            number("time", "Time from event (s)", nice=False),
            number("observed", UNITS["deconvolved"]),
        )
        tint = {"value": palette[first_role(rows.contrast.iloc[0], palette)]}
        layers = (
            layer(
                "area",
                None,
                {"color": "#DDDDDD"},
                x=x,
                y=number("null_low"),
                y2={"field": "null_high"},
            ),
            null_line(),
            layer(
                "line",
                None,
                x=x,
                y=y,
                color=tint,
                tooltip=hover(data, "time", "observed", "p_corrected"),
            ),
            layer(
                "circle",
                "significant",
                {"size": 50, "opacity": 1},
                x=x,
                y=y,
                color=tint,
                tooltip=hover(data, "time", "p_corrected"),
            ),
        )
        caption = (
            "The group's mean against the middle 95% of its null. Dots are significant after"
            " correction over ROIs and times."
        )
        figures.append(
            Figure(
                "permutations",
                f"{name}, against relabelled decoders",
                caption,
                data,
                panel(*layers),
                facet="roi",
                variant={"contrast": name},
                simulated=results.simulated,
            )
        )
    text = (
        "This tests whether the decoder's patterns carry the effect, by refitting it with the"
        " classes relabelled in each block. That does not remove the bias of the published readout,"
        " so the deconvolved one is tested. All p values are one-sided."
    )
    return Section(
        "Permutations",
        [text],
        figures,
        filled({"Each participant": results["permutations_by_participant"]}),
    )


def generalisation(results: Results) -> Section:
    alpha, figures = results.config["tests"]["alpha"], []
    for name, of_contrast in _by_contrast(results["generalisation"]):
        for method, rows in of_contrast.groupby("method", sort=False):
            effect = (rows.evidence - rows.null) * SCALES[method]
            shown = (rows.p < alpha) & ((effect > 0) | (method == "deconvolved"))
            data = rows[["roi", "lag", "time"]].assign(effect=effect, p=rows.p.where(shown))
            axes = {
                "x": (
                    category("time", "Time from event (s)")
                    | {
                        "sort": "ascending",
                        "axis": {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 8},
                    }
                ),
                "y": category("lag", "Training lag (s)") | {"sort": "descending"},
            }
            limit, unit = (
                effect.abs().max(),
                "From chance (% points)" if method == "published" else UNITS[method],
            )
            fill = number("effect", unit, scheme="blueorange", domain=[-limit, limit]) | {
                "legend": {"gradientLength": 120, "gradientThickness": 9}
            }
            layers = (
                layer(
                    "rect",
                    "effect",
                    **axes,
                    fill=fill,
                    tooltip=hover(data, "lag", "time", "effect", "p"),
                ),
                layer("circle", "p", {"size": 10, "color": INK}, **axes),
            )
            caveat = "Chance is not this readout's true null" if method == "published" else ""
            caption = "The group's mean. Dots mark significant clusters over lags and times."
            variant = {"contrast": name, "method": method}
            figures.append(
                Figure(
                    "generalisation",
                    f"{name}, {METHOD_NAMES[method]}",
                    caption,
                    data,
                    panel(*layers, height=180),
                    facet="roi",
                    variant=variant,
                    simulated=results.simulated,
                    caveat=caveat,
                )
            )
    return Section("Generalisation", figures=figures)


def patterns(results: Results) -> Section:
    table, figures = results["patterns"], []
    fitting = (
        table.groupby("subject", sort=False).size().cumsum().shift(fill_value=0) < MAX_PICTURES
    )
    first = table[table.subject.map(fitting).astype(bool)]
    for (subject, decoder), rows in first.groupby(["subject", "decoder"], sort=False):
        files = results.layout.subject(subject)
        data = rows[["class", "limit"]].assign(
            image=[embedded(files.pattern_picture(decoder, i)) for i in rows.volume]
        )
        caption = (
            "Red is more active for the class than for the rest, and blue less. Full colour is"
            f" {rows.limit.iloc[0]:.2g} SD of a voxel."
        )
        variant = {"decoder": decoder, "participant": subject}
        figures.append(
            Figure(
                "patterns",
                f"{decoder} decoder, sub-{subject}",
                caption,
                data,
                picture_panel(),
                facet="class",
                columns=3,
                variant=variant,
                simulated=results.simulated,
            )
        )
    text = (
        "What each class looks like in the voxels (Haufe et al. 2014). The first participants are"
        " drawn; everyone's NIfTI images are in sub-*/patterns."
    )
    return Section("Patterns", [text], figures)


def multiverse(results: Results) -> Section:
    table = results["specifications"]
    table = table.assign(supported=table.supported == "true")
    figures = [
        figure
        for (prediction, method), rows in table.groupby(["prediction", "method"], sort=False)
        for figure in _multiverse(rows, prediction, method, results.simulated)
    ]
    return Section(
        "Multiverse",
        figures=figures,
        tables=filled(
            {"The share of specifications that support each cell": results["multiverse"]}
        ),
    )


def _multiverse(
    rows: pd.DataFrame, prediction: str, method: str, simulated: bool
) -> Iterator[Figure]:
    title, variant = (
        f"{prediction}, {METHOD_NAMES[method]}",
        {"prediction": prediction, "method": method},
    )
    data = rows[["roi", *specs.CHOICES, "d"]].assign(
        rank=rows.groupby("roi").d.rank(method="first"),
        verdict=rows.supported.map(dict(zip((True, False), SUPPORT, strict=True))),
        main=rows.d.where((rows[specs.CHOICES] == specs.MAIN).all(axis=1)),
        null=0,
    )
    axes = {
        "x": number("rank", "Specification, by effect", nice=False),
        "y": number("d", "Cohen's d"),
    }
    layers = (
        null_line(),
        layer(
            "circle",
            None,
            {"size": 12, "opacity": 1},
            **axes,
            color=colour("verdict", SUPPORT),
            tooltip=hover(data, *specs.CHOICES, "d"),
        ),
        layer("point", "main", {"size": 110, "color": INK}, **axes),
    )
    caveat = "Zero is not this readout's true null" if method == "published" else ""
    yield Figure(
        "specifications",
        title,
        "Each dot is a specification; the ring is the main one.",
        data,
        panel(*layers),
        facet="roi",
        variant=variant,
        simulated=simulated,
        caveat=caveat,
    )

    by_option = rows.melt(["roi", "supported"], specs.CHOICES, "choice", "option")
    by_option["option"] = by_option.choice + ": " + by_option.option
    data = (
        (100 * by_option.groupby(["option", "roi"], sort=False).supported.mean())
        .rename("percent")
        .reset_index()
    )
    cells = heat_map(
        data,
        {"x": category("roi"), "y": category("option")},
        "percent",
        "Supported (%)",
        (0, 100),
        "d",
    )
    size = {"width": min(48 * data.roi.nunique(), 600), "height": 16 * data.option.nunique()}
    yield Figure(
        "options",
        title,
        "Among the specifications with each option, the share that support the cell.",
        data,
        panel(*cells, **size),
        variant=variant,
        simulated=simulated,
    )


def _by_contrast(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for key, rows in table.groupby(["family", "readout", "level", "contrast"], sort=False):
        yield ", ".join(dict.fromkeys(filter(None, key))), rows
