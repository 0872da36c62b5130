"""The ways to read evidence out: each one's null, unit and estimator."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

UNSCALED = "decision value"
OTHER_UNITS = {
    UNSCALED: ("Decision value", "decision values, against the reference classes"),
    "fisher z": ("Similarity (z)", "an item's Fisher z less that of other items"),
    "slope": ("Slope", "slopes of the decoded number on the role's"),
    "rank slope": (
        "Slope over position",
        "slopes of probability over position, the first item highest",
    ),
    "cosine": ("Mean cosine", "cosines of the angle between the decoded one and the role's"),
}


@dataclass(frozen=True)
class Method:
    name: str  # also that of its module, whose ``Estimator`` gives a ``Design``'s time courses
    unit: str
    difference_unit: str
    scale: float  # from stored values to that unit
    biased: bool  # whether its null is chance, which overlapping trials move
    about_null: str
    about_effects: str

    @property
    def title(self) -> str:
        return f"{self.name} readout"

    @property
    def caveat(self) -> str:
        return "Chance (dashed) is not this readout's true null" * self.biased

    def in_unit(self, unit: str) -> Method:
        """The same, described for values in one of the units that its estimator names."""
        if unit not in OTHER_UNITS:
            return self
        title, meaning = OTHER_UNITS[unit]
        overlap = " Overlapping trials can move it without any effect." * self.biased
        return replace(
            self,
            unit=title,
            difference_unit=f"Difference in {title[0].lower()}{title[1:]}",
            scale=1,
            about_null=f"Values are {meaning}, and the dashed line is zero.{overlap}",
            about_effects=f"{self.name.capitalize()} effects are {meaning}.",
        )

    def estimator(self, design: Any) -> Any:
        # Imported late, so that printing a table needs no SciPy.
        return import_module(f"neuroreuse.readout.{self.name}").Estimator(design)


PUBLISHED = Method(
    "published",
    "Probability (%)",
    "Difference (% points)",
    scale=100,
    biased=True,
    about_null="The dashed line is chance. Overlapping trials and the centring of each run move"
    " this readout above and below chance even when nothing is reactivated, so its distance from"
    " the line is not an effect by itself.",
    about_effects="Published effects are percentage points from chance, and include that readout's"
    " bias, which can pull them below zero.",
)
DECONVOLVED = Method(
    "deconvolved",
    "Share of the response to seeing",
    "Difference in share",
    scale=1,
    biased=False,
    about_null="A value of 1 is the peak response to really seeing a class. Values are"
    " against the reference classes, and the dashed line at zero is their true null.",
    about_effects="Deconvolved effects are shares of the peak response to really seeing a class.",
)
METHODS = {method.name: method for method in (PUBLISHED, DECONVOLVED)}
