"""The typed methods of `Graph`. The class itself is native, so that C++ classes can derive from it."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import UsageError
from ._values import Array, Image, Items, Kind, List, Value

K = TypeVar("K", bound=Kind)
K2 = TypeVar("K2", bound=Kind)
Argument = Value[Kind] | int | float | np.generic | NDArray[Any]
Extent = int | tuple[int, int]

INPUT, OUTPUT, PLAIN = range(3)
MAX_GROUP = 256

inputs_of: weakref.WeakKeyDictionary[object, list[tuple[str, Kind]]] = weakref.WeakKeyDictionary()


def port(graph: GraphMethods, value: Value[Kind]) -> tuple[int, int]:
    """A value as the native module takes it."""
    if not isinstance(value, Value):
        raise UsageError(f"a {type(value).__name__} is not a value of a graph")
    if value.graph._address() != graph._address():
        raise UsageError("a value was used in a graph that did not make it")
    return value.index, value.kind.nbytes


def checked(kind: K) -> K:
    if not isinstance(kind, Kind):
        raise UsageError(f"{kind!r} is not a kind such as marey.Image(numpy.uint8, 640, 480)")
    return kind


def number_kind(dtype: np.dtype[Any]) -> int:
    """Unknown, integer or floating, for the check of a kernel's parameters."""
    return {"i": 1, "u": 1, "f": 2}.get(dtype.kind, 0)


def buffer_number_kind(kind: Kind) -> int:
    return number_kind(kind.dtype) if isinstance(kind, Items) and not isinstance(kind, List) else 0


def plain_argument(argument: object) -> tuple[int, int, bytes, int]:
    if not isinstance(argument, (np.generic, np.ndarray)):
        if not isinstance(argument, (int, float)) or (isinstance(argument, int) and abs(argument) >= 2**31):
            raise UsageError(f"a kernel takes values, 32-bit numbers and NumPy's, but not {argument!r}")
        argument = np.int32(argument) if isinstance(argument, int) else np.float32(argument)
    return PLAIN, 0, argument.tobytes(), number_kind(argument.dtype)


def items_for(kind: Kind) -> Extent:
    if isinstance(kind, Image):
        return kind.width, kind.height
    return kind.count if isinstance(kind, Array) else kind.capacity if isinstance(kind, List) else 1


def as_pair(name: str, extent: Extent) -> tuple[int, int]:
    pair = extent if isinstance(extent, tuple) else (extent, 1)
    if len(pair) != 2 or not all(1 <= side <= 2**30 for side in pair):
        raise UsageError(f"{name} must be one or two positive numbers, not {extent!r}")
    return pair


def dividing_group(width: int, height: int) -> tuple[int, int]:
    """The largest work-group that divides the items, so that the kernel needs no test of its bounds."""
    across = max(side for side in range(1, (MAX_GROUP if height == 1 else 64) + 1) if width % side == 0)
    return across, max(side for side in range(1, MAX_GROUP // across + 1) if height % side == 0)


class GraphMethods:
    if TYPE_CHECKING:

        def _address(self) -> int: ...
        def _input(self, name: str, nbytes: int, /) -> int: ...
        def _state(self, name: str, nbytes: int, /) -> int: ...
        def _constant(self, name: str, contents: bytes, /) -> int: ...
        def _carry(self, state: tuple[int, int], value: tuple[int, int], /) -> None: ...
        def _previous(self, value: tuple[int, int], /) -> int: ...
        def _kernel(
            self,
            source: str,
            name: str,
            options: str,
            items: tuple[int, int],
            group: tuple[int, int],
            parameters: list[tuple[int, int, bytes, int]],
            /,
        ) -> list[int]: ...

    def _value(self: Any, index: int, kind: K) -> Value[K]:
        return Value(self, index, kind)

    def input(self, name: str, kind: K) -> Value[K]:
        """Data that each frame brings. Inputs are submitted in the order they are declared."""
        index = self._input(name, checked(kind).nbytes)
        inputs_of.setdefault(self, []).append((name, kind))
        return self._value(index, kind)

    def constant(self, name: str, kind: K, contents: ArrayLike) -> Value[K]:
        return self._value(self._constant(name, checked(kind).to_bytes(contents)), kind)

    def state(self, name: str, kind: K) -> Value[K]:
        """Data that lasts between frames, zero at first. `carry` and `Pipeline.set` change it."""
        return self._value(self._state(name, checked(kind).nbytes), kind)

    def carry(self, state: Value[K], value: Value[K]) -> None:
        """Makes this frame's `value` the next frame's `state`."""
        ports = port(self, state), port(self, value)
        if state.kind != value.kind:
            raise UsageError(f"cannot carry {value.kind!r} into {state.kind!r}")
        self._carry(*ports)

    def previous(self, value: Value[K]) -> Value[K]:
        """What `value` was one frame ago; all zero in the first frame."""
        return self._value(self._previous(port(self, value)), value.kind)

    @overload
    def kernel(
        self,
        source: str,
        name: str,
        *arguments: Argument,
        out: K,
        items: Extent | None = None,
        group: Extent | None = None,
        options: str = "",
    ) -> Value[K]: ...
    @overload
    def kernel(
        self,
        source: str,
        name: str,
        *arguments: Argument,
        out: tuple[K, K2],
        items: Extent | None = None,
        group: Extent | None = None,
        options: str = "",
    ) -> tuple[Value[K], Value[K2]]: ...
    @overload
    def kernel(
        self,
        source: str,
        name: str,
        *arguments: Argument,
        out: Sequence[Kind],
        items: Extent | None = None,
        group: Extent | None = None,
        options: str = "",
    ) -> tuple[Value[Any], ...]: ...
    def kernel(
        self,
        source: str,
        name: str,
        *arguments: Argument,
        out: Kind | Sequence[Kind],
        items: Extent | None = None,
        group: Extent | None = None,
        options: str = "",
    ) -> Value[Any] | tuple[Value[Any], ...]:
        """Adds the OpenCL kernel `name` of `source` as a task, and returns a value for each kind in `out`.

        The kernel's parameters are the `arguments` and then the outputs, all of which it must write. Values
        are global pointers. An int or a float is passed with 32 bits, and NumPy's with their own bytes.

        items: the global size. By default there is a work-item for each pixel or item of the first output.
        group: the work-group size. The global size is then rounded up to a multiple of it.
        options: for the OpenCL compiler.
        """
        kinds = [checked(kind) for kind in (out if isinstance(out, Sequence) else [out])]
        if not kinds:
            raise UsageError(f"kernel {name} has no output")
        parameters = [
            (INPUT, port(self, one)[0], b"", buffer_number_kind(one.kind))
            if isinstance(one, Value)
            else plain_argument(one)
            for one in arguments
        ]
        parameters += [(OUTPUT, kind.nbytes, b"", buffer_number_kind(kind)) for kind in kinds]
        size = as_pair("items", items_for(kinds[0]) if items is None else items)
        group_size = dividing_group(*size) if group is None else as_pair("group", group)
        values = tuple(
            map(self._value, self._kernel(source, name, options, size, group_size, parameters), kinds)
        )
        return values if isinstance(out, Sequence) else values[0]


for _name, _method in vars(GraphMethods).items():
    if not _name.startswith("__"):
        setattr(_native.Graph, _name, _method)
