"""The parameters of a `Job`. Each is a class attribute, whose name is the option's with `_` for `-`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")
Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Option(Generic[T]):
    """On a job, it reads as its present value."""

    default: T
    role: str = "setting"
    unit: str = ""
    help: str = ""
    min: float = 0
    max: float = 0
    choices: Sequence[str] = ()

    def __get__(self, job: object, owner: type) -> T:
        return self.default


def number(default: Number, min: float, max: float, unit: str, help: str) -> Option[Number]:
    """It takes whole numbers if its default is an int."""
    return Option(default, unit=unit, help=help, min=min, max=max)


def flag(help: str) -> Option[bool]:
    return Option(False, help=help)


def choice(choices: Sequence[str], help: str) -> Option[str]:
    """The choices are in lower case, and the first is the default."""
    return Option(choices[0], help=help, choices=choices)


def input() -> Option[str]:
    """A clip that is typed straight after the command."""
    return Option("", "input")


def file(placeholder: str, help: str) -> Option[str]:
    """A file that the job reads; empty if it is not given."""
    return Option("", "file", placeholder, help)


def out(placeholder: str, help: str) -> Option[str]:
    """`--out`, the job's main result."""
    return Option("", "out", placeholder, help)


def output(placeholder: str, help: str) -> Option[str]:
    """A file that the job writes if it is asked to."""
    return Option("", "output", placeholder, help)
