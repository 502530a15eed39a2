"""OpenCL objects of other libraries. PyOpenCL's fit as they are, and it is never imported."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Protocol, TypeGuard

from ._native import UsageError
from ._values import Array, Image, Kind


class Handle(Protocol):
    """A queue or a buffer, by the address of its `cl_command_queue` or `cl_mem`."""

    @property
    def int_ptr(self) -> int: ...


class DeviceArray(Protocol):
    """A buffer with a type and a shape, such as `pyopencl.array.Array`."""

    @property
    def base_data(self) -> Any: ...


DeviceData = Handle | DeviceArray


@dataclass(frozen=True)
class DeviceBuffer:
    """A `cl_mem` by its address. One from `Pending.on_device` stays valid for as long as it is held."""

    int_ptr: int
    owner: object = field(default=None, repr=False, compare=False)


def is_on_device(data: object) -> TypeGuard[DeviceData]:
    return hasattr(data, "int_ptr") or hasattr(data, "base_data")


def buffer_address(data: Any, kind: Kind) -> int:
    """The `cl_mem` behind `data`. An array must be laid out as `kind` is."""
    if not is_on_device(data):
        raise UsageError(f"a {type(data).__name__} is not an OpenCL buffer")
    if not hasattr(data, "base_data"):
        return int(data.int_ptr)
    array: Any = data
    if array.offset != 0 or not array.flags.c_contiguous:
        raise UsageError("an array on the device must start at its buffer's first byte and have no gaps")
    fits = array.nbytes == kind.nbytes
    if isinstance(kind, Image):
        fits = fits and array.shape[:2] == (kind.height, kind.width)
    if isinstance(kind, (Image, Array)):
        # Records whose fields have one type may come as numbers of that type.
        fields = {kind.dtype[name].base for name in kind.dtype.names or ()}
        fits = fits and (array.dtype == kind.dtype or fields == {array.dtype})
    if not fits:
        raise UsageError(f"an array of {array.dtype} and shape {array.shape} is not laid out as {kind!r}")
    return int(array.base_data.int_ptr)
