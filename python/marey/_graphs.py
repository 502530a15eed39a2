"""Compiling and running graphs."""

from __future__ import annotations

import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, blocks
from ._graph_methods import inputs_of, port
from ._native import Graph, Snapshot, UsageError
from ._values import Image, Kind, List, Value

Item = TypeVar("Item")


def GreyImage(width: int, height: int) -> Image[np.uint8]:
    return Image(np.uint8, width, height)


def ColourImage(width: int, height: int) -> Image[blocks.Bgr]:
    """Arrays are RGB. A kernel sees `Bgr` records."""
    return Image(blocks.Bgr, width, height)


class Engine:
    """The threads and the devices that pipelines run on.

    The keywords are the fields of `blocks.EngineOptions`. With `trace`, it records spans for `write_trace`.
    """

    def __init__(self, *, trace: bool = False, **options: Unpack[blocks.EngineKeywords]) -> None:
        self._traces = trace
        self._log = _native.EngineLog(trace)
        self.native = _native.Engine(blocks.EngineOptions(**options), self._log)
        self._warn()

    @property
    def description(self) -> str:
        """What runs the work and, if that is the host alone, why."""
        return self.native.description()

    def compile(self, graph: Graph, outputs: Iterable[Value[Kind]]) -> Pipeline:
        """Places the tasks that `outputs` need, allocates their memory and builds their kernels."""
        native = self.native.compile(graph, [port(graph, value)[0] for value in outputs])
        self._warn()
        return Pipeline(self, graph, native)

    def write_trace(self, path: str | PathLike[str]) -> None:
        """Writes the finished frames as Chrome trace events, which Perfetto opens."""
        if not self._traces:
            raise UsageError("only an Engine(trace=True) records a trace")
        Path(path).write_bytes(self._log.trace())

    def _warn(self) -> None:
        for text in self._log.take_warnings():
            warnings.warn(text, RuntimeWarning, stacklevel=3)


class Pending:
    """A frame in flight. `pending[value]` waits for it, and gives that output as a read-only array."""

    def __init__(self, engine: Engine, graph: Graph, native: _native.Pending) -> None:
        self._engine, self._graph, self._native = engine, graph, native

    def __getitem__(self, value: Value[Kind]) -> NDArray[Any]:
        memory = self._native.get(port(self._graph, value))
        self._engine._warn()
        return value.kind.unpack(memory)

    def overflowed(self, value: Value[List[Item]]) -> bool:
        """Whether a list had no room for all its items."""
        memory: Any = self._native.get(port(self._graph, value))
        return isinstance(value.kind, List) and bool(np.frombuffer(memory, np.uint32, 2)[1])

    def ready(self) -> bool:
        return self._native.ready()

    def wait(self) -> None:
        self._native.wait()
        self._engine._warn()


class Pipeline:
    """A compiled graph. Calls from several threads take turns."""

    def __init__(self, engine: Engine, graph: Graph, native: _native.Pipeline) -> None:
        self._engine, self._graph, self._native = engine, graph, native
        self._inputs = list(inputs_of.get(graph, []))
        self._lock = threading.Lock()

    @property
    def depth(self) -> int:
        """How many frames can be in flight."""
        return self._native.depth()

    def submit(self, *inputs: ArrayLike) -> Pending:
        """Copies the inputs and starts a frame. It waits only while `depth` frames are in flight."""
        if len(inputs) != len(self._inputs):
            raise UsageError(f"the graph has {len(self._inputs)} inputs, not {len(inputs)}")
        staged = [
            self._stage(name, kind, data) for (name, kind), data in zip(self._inputs, inputs, strict=True)
        ]
        with self._lock:
            return Pending(self._engine, self._graph, self._native.submit(staged))

    def _stage(self, name: str, kind: Kind, data: ArrayLike) -> _native.Memory:
        memory = self._engine.native.allocate(kind.nbytes)
        try:
            kind.pack(data, memory)
        except UsageError as error:
            raise UsageError(f"input '{name}': {error}") from None
        return memory

    def map(self, *clips: Iterable[ArrayLike]) -> Iterator[Pending]:
        """Takes a clip for each input, keeps the pipeline full, and yields the frames in order."""
        in_flight: deque[Pending] = deque()
        for inputs in zip(*clips, strict=False):
            in_flight.append(self.submit(*inputs))
            while in_flight and (len(in_flight) >= self.depth or in_flight[0].ready()):
                yield in_flight.popleft()
        yield from in_flight

    def set(self, state: Value[Kind], contents: ArrayLike) -> None:
        """This, `clear`, `save` and `restore` first finish the frames in flight."""
        with self._lock:
            self._native.set(port(self._graph, state), state.kind.to_bytes(contents))

    def clear(self, state: Value[Kind] | None = None) -> None:
        """Sets one state, or all, back to zero."""
        with self._lock:
            if state is None:
                self._native.clear()
            else:
                self._native.set(port(self._graph, state), bytes(state.kind.nbytes))

    def save(self) -> Snapshot:
        with self._lock:
            return self._native.save()

    def restore(self, snapshot: Snapshot) -> None:
        """Takes a snapshot of any pipeline with the same graph and outputs, on any device."""
        with self._lock:
            self._native.restore(snapshot)

    def report(self) -> blocks.PipelineReport:
        """Where each task runs, why, and what it costs."""
        return self._native.report()
