"""From settings to a validated config, or to every mistake in them at once."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from neuroreuse.errors import InputError

Place = tuple[str, ...]
ROUNDS = 6
# What stands for a wrong value that its section cannot do without.
STAND_INS = {"window": [-300, 300], "lag": 0, "fwhm": 0, "task": "task", "label": "label"}


def validated[Model: BaseModel](
    model: type[Model], settings: Mapping[str, Any], source: object
) -> Model:
    """A section is checked only once its keys are sound, so each fault is set aside in turn."""
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        faults = error.errors()
    rest: dict[str, Any] = json.loads(json.dumps(settings, default=str))
    messages: dict[str, None] = {}
    aside: list[Place] = []
    for _ in range(ROUNDS):
        places = [_place(fault, rest) for fault in faults]
        for fault, place in zip(faults, places, strict=True):
            lines = _describe(fault).splitlines()
            messages |= dict.fromkeys(line for line in lines if not _follows(place, line, aside))
        aside += [place for place in places if place]
        for fault, place in zip(faults, places, strict=True):
            if place:
                _set_aside(rest, place, fault["type"] != "extra_forbidden" and place[0] != "tests")
        try:
            model.model_validate(rest)
            break
        except ValidationError as error:
            faults = error.errors()
    raise InputError("\n".join(f"{source}: {message}" for message in messages))


def _place(fault: Mapping[str, Any], settings: Any) -> Place:
    """The key that a fault is in: as far as its path leads through sections."""
    place = []
    for part in fault["loc"]:
        if not isinstance(settings, dict) or (part not in settings and part not in STAND_INS):
            break
        place.append(part)
        settings = settings.get(part)
    return tuple(place)


def _set_aside(settings: Any, place: Place, needed: bool) -> None:
    for part in place[:-1]:
        settings = settings.get(part, {})
    settings.pop(place[-1], None)
    if needed and place[-1] in STAND_INS and len(place) > 2:
        settings[place[-1]] = STAND_INS[place[-1]]


def _follows(place: Place, message: str, aside: list[Place]) -> bool:
    """Whether a fault only comes of what was set aside."""
    if place:
        return any(own[: len(place)] == place for own in aside)
    return any(
        f"there is no '{own[-1]}'" in message or message.startswith(own[0] + " ") for own in aside
    )


def _describe(fault: Mapping[str, Any]) -> str:
    parts = [part for part in fault["loc"] if isinstance(part, str) and part != "[key]"]
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing":
        return f"{'.'.join(parts)} is missing or incomplete; see config/README.md."
    if fault["type"] == "extra_forbidden":
        message = f"unknown key '{parts.pop()}'. {fault['input']}"
    elif isinstance(fault["input"], str) and fault["type"] != "value_error":
        message += f", not '{fault['input']}'"
    return f"{'.'.join(parts)}: {message}" if parts else message
