"""The kinds of value that config keys take."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from neuroreuse.errors import suggest


class Section(BaseModel):
    """A part of the config, in which an unknown key is an error with a suggestion."""

    # Unvalidated, a default of 3 would come back from a saved plan as 3.0, and look like a change.
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        validate_default=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        # An unknown key's value becomes the advice that its error is told with.
        return {
            key: value if key in cls.model_fields else suggest(str(key), cls.model_fields)
            for key, value in given.items()
            if value is not None or key not in cls.model_fields
        }


def column_name(name: str) -> str:
    """`Trial Type` and `trial_type` are one column, in a file and in a config."""
    return "_".join(name.lower().split())


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct[T](values: list[T]) -> list[T]:
    return [value for i, value in enumerate(values) if value not in values[:i]]


def _file_safe(name: str) -> str:
    if not name.replace("_", "").replace("-", "").isalnum() or len(name) > 80:
        raise ValueError(f"'{name}' goes into file names: use up to 80 letters, digits, - and _")
    return name


def _names_entities(pattern: str) -> str:
    if not all("-" in part for part in pattern.split("_")) or "/" in pattern:
        raise ValueError(f"'{pattern}' names no run; write entities, as in sub-01_task-gem_run-2")
    return pattern


def _ordered(window: tuple[float, float]) -> tuple[float, float]:
    if window[0] > window[1]:
        raise ValueError("give [start, end] with the start first")
    return window


def _not_swallowed(value: str) -> str:
    if not value:  # YAML takes a bare >2 for the start of a block of text
        raise ValueError('this is empty. Put quotes around a comparison, as in ">2", or write n/a')
    return value


def or_word(choices: str) -> WrapValidator:
    """One message for a key that takes a value or a word, in place of one for each."""

    def validate(value: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler("event" if str(value).lower() == "event" else value)
        except ValidationError:
            raise ValueError(f"give {choices}, not {value!r}") from None

    return WrapValidator(validate)


type Listed[T] = Annotated[list[T], BeforeValidator(_listed)]
type OneOrMore[T] = Annotated[list[T], BeforeValidator(_listed), AfterValidator(_distinct)]
Name = Annotated[str, AfterValidator(_file_safe)]
Column = Annotated[str, AfterValidator(column_name)]
Seconds = Annotated[float, Field(ge=-300, le=300)]
Window = Annotated[tuple[Seconds, Seconds], AfterValidator(_ordered)]
Selection = dict[Column, OneOrMore[Annotated[str, AfterValidator(_not_swallowed)]]]
Subject = Annotated[str, AfterValidator(lambda label: label.removeprefix("sub-"))]
Entity = Literal["ses", "acq", "ce", "rec", "dir", "run", "echo", "part", "cohort", "res", "den"]
RunPattern = Annotated[str, AfterValidator(_names_entities)]
