"""Compiling and running graphs."""

from __future__ import annotations

import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sized
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, blocks
from ._device_buffers import DeviceBuffer, DeviceData, Handle, buffer_address, is_on_device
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
    With your OpenCL `queue`, it works in that context, and its pipelines take and give buffers on the device.
    """

    def __init__(
        self, *, trace: bool = False, queue: Handle | int = 0, **options: Unpack[blocks.EngineKeywords]
    ) -> None:
        self._traces = trace
        self._log = _native.EngineLog(trace)
        address = getattr(queue, "int_ptr", queue)
        if not isinstance(address, int):
            raise UsageError(f"a {type(queue).__name__} is not an OpenCL queue")
        self.native = _native.Engine(blocks.EngineOptions(**options), self._log, address)
        self._warn()

    @property
    def description(self) -> str:
        """What runs the work and, if that is the host alone, why."""
        return self.native.description()

    def compile(
        self, graph: Graph, outputs: Iterable[Value[Kind]] = (), device_outputs: Iterable[Value[Kind]] = ()
    ) -> Pipeline:
        """Places the tasks that the outputs need, allocates their memory and builds their kernels.

        `device_outputs` stay on the device, for `Pending.on_device`, and need an engine with a `queue`.
        """
        native = self.native.compile(
            graph,
            [port(graph, value)[0] for value in outputs],
            [port(graph, value)[0] for value in device_outputs],
        )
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

    def __init__(self, engine: Engine, graph: Graph, native: _native.Pending, buffers: list[object]) -> None:
        self._engine, self._graph, self._native = engine, graph, native
        self._buffers = buffers  # A memory pool would hand them out again if they were dropped.

    def __getitem__(self, value: Value[Kind]) -> NDArray[Any]:
        memory = self._native.get(port(self._graph, value))
        self._engine._warn()
        return value.kind.unpack(memory)

    def on_device(self, value: Value[Kind]) -> DeviceBuffer:
        """Waits for the frame, and gives one of its device outputs."""
        return DeviceBuffer(self._native.on_device(port(self._graph, value)), self._native)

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

    def submit(
        self, *inputs: ArrayLike | DeviceData, into: Mapping[Value[Any], DeviceData] | None = None
    ) -> Pending:
        """Starts a frame. It waits only while `depth` frames are in flight.

        Arrays on the host are copied, and buffers on the device are used in place. `into` gives your own
        buffers for device outputs.
        """
        if len(inputs) != len(self._inputs):
            raise UsageError(f"the graph has {len(self._inputs)} inputs, not {len(inputs)}")
        staged = [
            self._stage(name, kind, data) for (name, kind), data in zip(self._inputs, inputs, strict=True)
        ]
        into = into or {}
        targets = {
            port(self._graph, value)[0]: buffer_address(data, value.kind) for value, data in into.items()
        }
        buffers: list[object] = [*filter(is_on_device, inputs), *into.values()]
        with self._lock:
            return Pending(self._engine, self._graph, self._native.submit(staged, targets), buffers)

    def _stage(self, name: str, kind: Kind, data: Any) -> _native.Memory | tuple[int, int]:
        try:
            if is_on_device(data):
                return buffer_address(data, kind), kind.nbytes
            memory = self._engine.native.allocate(kind.nbytes)
            kind.pack(data, memory)
        except UsageError as error:
            raise UsageError(f"input '{name}': {error}") from None
        return memory

    def map(self, *clips: Iterable[ArrayLike | DeviceData]) -> Iterator[Pending]:
        """Takes a clip for each input, and yields the frames in order.

        Those of arrays and lists overlap. A generator may be a camera, so it gets no frame ahead.
        """
        depth = self.depth if all(isinstance(clip, Sized) for clip in clips) else 1
        in_flight: deque[Pending] = deque()
        for inputs in zip(*clips, strict=False):
            in_flight.append(self.submit(*inputs))
            while in_flight and (len(in_flight) >= depth or in_flight[0].ready()):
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
