"""Jobs that are written in Python."""

from __future__ import annotations

import os
import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NoReturn, get_args

from . import _calls, _native
from ._values import Kind, Value
from .option import Option

Layer = Literal["shown", "hidden", "none"]
ImageKind = Literal["grey", "colour", "mask", "validity", "heat", "response", "depth", "disparity", "flow"]


def index_of(word: str, allowed: object) -> int:
    if word not in get_args(allowed):
        raise _native.UsageError(f"{word!r} is none of {', '.join(get_args(allowed))}")
    return get_args(allowed).index(word)


class JobGraphMethods:
    """The typed methods of `JobGraph`, whose class is native."""

    if TYPE_CHECKING:
        _open: Callable[[list[bytes]], None]
        _output: Callable[..., None]

    def open(self, *inputs: str) -> None:
        """Opens the clips that are read in step. Call it once, and first."""
        self._open([os.fsencode(one) for one in inputs])

    def output(
        self,
        name: str,
        value: Value[Kind],
        *,
        files: Sequence[str] = (),
        help: str = "",
        layer: Layer = "shown",
        in_memory: bool = True,
        kind: ImageKind | None = None,
    ) -> None:
        """Names a result. Its type decides what it becomes in files, in memory and in the viewer."""
        paths = [os.fsencode(path) for path in ([files] if isinstance(files, str) else files)]
        image_kind = None if kind is None else index_of(kind, ImageKind)
        self._output(name, value, paths, help, index_of(layer, Layer), in_memory, image_kind)


for _name in ("open", "output"):
    setattr(_native.JobGraph, _name, getattr(JobGraphMethods, _name))


class Job(ABC):
    """A job of one's own: its parameters from `marey.option` as class attributes, and `define`."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    example: ClassVar[str] = ""
    usual_out: ClassVar[str] = ""

    @abstractmethod
    def define(self, job: _native.JobGraph) -> None:
        """Opens the inputs, builds the graph and names its outputs. The viewer calls it after each change."""

    @classmethod
    def main(cls, arguments: Sequence[str] | None = None) -> NoReturn:
        """All of a program around this job, with `view`, `profile` and `batch`."""
        # What the interpreter was started with, up to the script's own arguments.
        start = [sys.executable, *sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]]
        words = [os.fsencode(word) for word in (sys.argv[1:] if arguments is None else arguments)]
        sys.exit(_native.job_main(os.fsencode(shlex.join(start)), words, *cls._description()))

    @classmethod
    def run(cls, **options: object) -> str:
        """From files to files, as `marey.run`."""
        return _native.run(cls._added(), *_calls.split(cls.name, options))

    @classmethod
    def over(cls, clip: Any, **options: object) -> Iterator[SimpleNamespace]:
        """Each frame's outputs as attributes, as `marey.motion` gives them. The clip is the `input`."""
        return _calls.over_clip(cls._added(), SimpleNamespace, clip, options)

    @classmethod
    def _added(cls) -> str:
        _native.add_job(*cls._description())
        _calls.types_of.cache_clear()
        return cls.name

    @classmethod
    def _description(
        cls,
    ) -> tuple[type, dict[str, Option[Any]], Callable[[_native.JobGraph, list[object]], None]]:
        attributes = {name: one for base in reversed(cls.__mro__) for name, one in vars(base).items()}
        options = {name: one for name, one in attributes.items() if isinstance(one, Option)}

        def define(graph: _native.JobGraph, values: list[object]) -> None:
            job = cls()
            vars(job).update(zip(options, values, strict=True))
            job.define(graph)

        return cls, {name.replace("_", "-"): one for name, one in options.items()}, define
