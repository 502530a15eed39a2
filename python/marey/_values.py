"""The kinds of data in a graph, and how each looks as a NumPy array."""

from __future__ import annotations

import importlib
import struct
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.lib import recfunctions
from numpy.typing import ArrayLike, NDArray

from ._native import UsageError

if TYPE_CHECKING:
    from ._native import Graph

Item = TypeVar("Item")
AnyKind = TypeVar("AnyKind", bound="Kind", covariant=True)

MAX_BYTES = 2**31 - 1
LIST_HEADER_BYTES = 16
CPP_NUMBERS: dict[str, type] = {"unsigned char": np.uint8, "int": np.int32, "float": np.float32}


class Struct:
    """The base of record types. A subclass sets `dtype` to the structured type with its layout."""

    dtype: ClassVar[np.dtype[np.void]]


class Kind:
    """What a value holds: a type and a shape."""

    cpp_name: str
    cpp_shape: bytes
    nbytes: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kind) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[str, bytes, int]:
        return self.cpp_name, self.cpp_shape, self.nbytes

    def unpack(self, memory: Any) -> NDArray[Any]:
        """An array over the same memory."""
        raise UsageError(f"a {self!r} has no form as an array; only blocks can read it")

    def pack(self, data: ArrayLike, memory: Any) -> None:
        """Copies `data` into memory of `nbytes`."""
        target = self.unpack(memory)
        source = converted(data, target.dtype)
        if source.shape != target.shape:
            raise UsageError(f"{self!r} takes an array of shape {target.shape}, not {source.shape}")
        if target.ndim == 3 and (source.strides[2] < 0) != (target.strides[2] < 0):
            for channel in range(target.shape[2]):  # NumPy is slow at reversing a short last axis.
                target[..., channel] = source[..., channel]
        else:
            target[...] = source

    def to_bytes(self, data: ArrayLike) -> bytes:
        memory = bytearray(self.nbytes)
        self.pack(data, memory)
        return bytes(memory)


class Opaque(Kind):
    """A kind that only passes between blocks, such as a pyramid."""

    def __init__(self, cpp_shape: bytes, nbytes: int) -> None:
        self.cpp_name, self.cpp_shape, self.nbytes = f"marey::{self!r}", cpp_shape, nbytes

    def __repr__(self) -> str:
        return type(self).__name__


class Items(Kind, Generic[Item]):
    """A kind made of numbers, such as `numpy.float32`, or of records."""

    def __init__(self, container: str, item: type[Item], *sides: int, header_bytes: int = 0) -> None:
        if not isinstance(item, type) or not issubclass(item, (Struct, np.number)):
            raise UsageError(f"{item!r} is neither a NumPy number type nor a subclass of marey.Struct")
        self.item: type[Item] = item
        self.dtype: np.dtype[Any] = item.dtype if issubclass(item, Struct) else np.dtype(item)
        self._container, self._sides = container, sides
        self.nbytes = header_bytes + self.dtype.itemsize
        for side in sides:
            self.nbytes = header_bytes + (self.nbytes - header_bytes) * int(side)
        if min(sides, default=1) < 1 or not 0 < self.nbytes <= MAX_BYTES or self.dtype.hasobject:
            raise UsageError(f"{self!r} must hold plain data, from 1 byte to 2 GB")
        names = {number: name for name, number in CPP_NUMBERS.items()}
        self.cpp_name = f"marey::{container}<{names.get(item, f'marey::{item.__name__}')}>"
        self.cpp_shape = struct.pack(f"{len(sides)}i", *sides)

    def __repr__(self) -> str:
        return f"{self._container}({', '.join([self.item.__name__, *map(str, self._sides)])})"


class Image(Items[Item]):
    """As an array, height x width. A pixel's fields make a third axis, and colour is in the order RGB."""

    def __init__(self, item: type[Item], width: int, height: int) -> None:
        super().__init__("Image", item, width, height)
        self.width, self.height = width, height

    def unpack(self, memory: Any) -> NDArray[Any]:
        pixels = np.frombuffer(memory, self.dtype).reshape(self.height, self.width)
        types = {self.dtype[name] for name in self.dtype.names or ()}
        if len(types) != 1:
            return pixels
        channels = pixels.view(types.pop().base).reshape(self.height, self.width, -1)
        return channels[..., ::-1] if self.dtype.names == ("blue", "green", "red") else channels


class Array(Items[Item]):
    """A fixed number of items."""

    def __init__(self, item: type[Item], count: int) -> None:
        super().__init__("Array", item, count)
        self.count = count

    def unpack(self, memory: Any) -> NDArray[Any]:
        return np.frombuffer(memory, self.dtype)


class List(Items[Item]):
    """Up to `capacity` items. In memory: the count, an overflow flag, and the items from byte 16."""

    def __init__(self, item: type[Item], capacity: int) -> None:
        super().__init__("List", item, capacity, header_bytes=LIST_HEADER_BYTES)
        self.capacity = capacity

    def unpack(self, memory: Any) -> NDArray[Any]:
        count = np.frombuffer(memory, np.uint32, 1)[0]
        return np.frombuffer(memory, self.dtype, offset=LIST_HEADER_BYTES)[:count]

    def pack(self, data: ArrayLike, memory: Any) -> None:
        items = np.atleast_1d(converted(data, self.dtype))
        if len(items) > self.capacity:
            raise UsageError(f"{self!r} has no room for {len(items)} items")
        np.frombuffer(memory, np.uint32, 2)[:] = len(items), 0
        super().pack(items, memory)


class Record(Items[Item]):
    """One item, as an array with no axes."""

    def __init__(self, item: type[Item]) -> None:
        super().__init__("Record", item)

    def unpack(self, memory: Any) -> NDArray[Any]:
        return np.frombuffer(memory, self.dtype).reshape(())

    def pack(self, data: ArrayLike, memory: Any) -> None:
        array = np.asarray(data)
        super().pack(array.ravel() if self.dtype.names and not array.dtype.names else array, memory)


@dataclass(frozen=True, eq=False)
class Value(Generic[AnyKind]):
    """Data in a graph: an input, a constant, state, or what a task writes."""

    graph: Graph
    index: int
    kind: AnyKind

    def __repr__(self) -> str:
        return f"Value({self.kind!r})"


def converted(data: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    """`data` with that type, if no integer changes by it. The last axis of plain numbers fills a record."""
    array = np.asarray(data)
    if array.dtype == dtype:
        return array
    try:
        if dtype.names and array.dtype.kind in "biuf":
            return np.asarray(recfunctions.unstructured_to_structured(array, dtype))
        if dtype.names and dtype.names == array.dtype.names:
            return array.astype(dtype)
        if array.dtype.kind in "biuf" and dtype.kind == "f":
            return array.astype(dtype)
        if array.dtype.kind in "biu" and np.array_equal(result := array.astype(dtype), array):
            return result
    except (TypeError, ValueError):
        pass
    raise UsageError(f"an array of {array.dtype} and shape {array.shape} does not convert to {dtype}")


# The rest is called from C++.


def cpp_class(name: str) -> Any:
    return CPP_NUMBERS.get(name) or getattr(importlib.import_module("marey.blocks"), name)


def kind_from_cpp(cpp_name: str, cpp_shape: bytes, nbytes: int) -> Any:
    container, _, item = cpp_name.replace("marey::", "").removesuffix(">").partition("<")
    if not item:
        return cpp_class(container)(cpp_shape, nbytes)
    return globals()[container](cpp_class(item), *memoryview(cpp_shape).cast("i"))


def describe_misfit(given: object, cpp_name: str) -> str:
    container, _, item = cpp_name.replace("marey::", "").removesuffix(">").partition("<")
    wanted = f"{container}[{cpp_class(item).__name__}]" if item else container
    return f"{given if isinstance(given, Value) else type(given).__name__} is not a Value of {wanted}"


def grey_to_bytes(image: ArrayLike) -> tuple[int, int, bytes]:
    pixels = converted(image, np.dtype(np.uint8))
    if pixels.ndim != 2:
        raise UsageError(f"a grey image has 2 axes, not {pixels.ndim}")
    return pixels.shape[1], pixels.shape[0], pixels.tobytes()
