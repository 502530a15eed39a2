"""From Python's values to a job's options, and the three ways to call a job."""

import atexit
import functools
import inspect
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native

Array = NDArray[Any]
Path = str | os.PathLike[str]
Options = Mapping[str, object]
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., object])

MAX_KEPT = 8
PIXEL_TYPES = tuple(map(np.dtype, (np.uint8, np.uint16, np.int32, np.float32, np.float64)))
MEASURED_FRAMES = 48
MEASURED_VALUES = 1 << 28


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes)) or hasattr(value, "__fspath__")


def as_pixels(image: object) -> Array:
    array = np.asarray(image)
    if array.dtype in PIXEL_TYPES or array.dtype.kind not in "biuf":
        return array
    if array.dtype == bool:
        return array.astype(np.uint8) * np.uint8(255)
    return array.astype(next((one for one in PIXEL_TYPES if np.can_cast(array.dtype, one)), np.float64))


def as_word(value: object) -> bytes:
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsencode(value)
    if isinstance(value, (slice, range)):
        if value.step not in (None, 1):
            raise _native.UsageError("frames cannot be skipped in steps")
        return f"{value.start or 0}:{'' if value.stop is None else value.stop}".encode()
    return os.fsencode(str(value))


@functools.cache
def types_of(job: str) -> dict[str, str]:
    """What each of a job's options holds. The files that it writes count as "output"."""
    return {row["name"]: "output" if row["is_output"] else row["type"] for row in _native.keywords(job)}


def split(job: str, options: Options) -> tuple[dict[str, list[bytes]], dict[str, list[Array]]]:
    """The options that are words, and those that are arrays."""
    words, arrays, types = {}, {}, types_of(job)
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        if value is None:
            continue
        if types.get(name) == "points" and not is_path(value):
            arrays[name] = [np.array(value, dtype=np.float64)]
            continue
        if isinstance(value, (int, float, str)):  # Most are, and the tests below are slow.
            words[name] = [os.fsencode(str(value))]
            continue
        if types.get(name) == "value range" and isinstance(value, (list, tuple, np.ndarray)):
            value = ":".join(map(str, value))
        if types.get(name) == "numbers" and not is_path(value):
            value = np.ravel(np.asarray(value)).tolist()
        values = value if isinstance(value, (list, tuple)) else [value]
        in_memory = [hasattr(one, "__array_interface__") and not np.isscalar(one) for one in values]
        if not any(in_memory):
            words[name] = [as_word(one) for one in values]
        elif all(in_memory):
            arrays[name] = [as_pixels(one) for one in values]
        else:
            raise _native.UsageError(f"{keyword}: give all as arrays, or all as files")
    return words, arrays


open_streams: weakref.WeakSet[_native.Stream] = weakref.WeakSet()


@atexit.register
def close_streams() -> None:
    """Their threads must not outlive the interpreter."""
    for running in list(open_streams):
        running.close()


def stream(job: str, make: Callable[..., Result], options: Options) -> Generator[Result, None, None]:
    """A job that reads its own inputs. It starts at once."""
    running = _native.Stream(job, *split(job, options))
    open_streams.add(running)

    def results() -> Generator[Result, None, None]:
        try:
            while (values := running.next()) is not None:
                yield make(**values)
        finally:
            running.close()

    return results()


def scaled_alike(processor: _native.Processor, frames: Iterable[object]) -> Iterator[object]:
    """The same frames. If they are deep, the processor is first shown the range that they use."""
    rest = iter(frames)
    ahead = [as_pixels(frame) for frame in itertools.islice(rest, 1)]
    if ahead and ahead[0].dtype != np.uint8:
        if isinstance(frames, Sequence):
            count = min(max(MEASURED_VALUES // max(ahead[0].size, 1), MEASURED_FRAMES), len(frames))
            spread = np.linspace(0, len(frames) - 1, count).round().astype(int)
            processor.scale_to([as_pixels(frames[int(i)]) for i in spread], count == len(frames))
        else:
            ahead = [ahead[0].copy()]  # An iterator may hand out the same memory each time.
            try:
                for frame in itertools.islice(rest, MEASURED_FRAMES - 1):
                    ahead.append(as_pixels(frame).copy())
            except Exception:
                processor.scale_to(ahead, True)
                yield from ahead
                raise
            processor.scale_to(ahead, len(ahead) < MEASURED_FRAMES)
    while ahead:
        yield ahead.pop(0)
    yield from rest


def feed(
    job: str, make: Callable[..., Result], frames: Iterable[object], options: Options
) -> Generator[Result, None, None]:
    """A job that is handed its frames.

    Those of a collection overlap. Asking a generator for its next frame may take any time, as with a camera,
    so each result is delivered first.
    """
    processor = _native.Processor(job, *split(job, options))

    def rest() -> Generator[Result, None, None]:
        while (values := processor.pop()) is not None:
            yield make(**values)

    def results() -> Generator[Result, None, None]:
        try:
            for frame in (
                frames if options.get("value_range") is not None else scaled_alike(processor, frames)
            ):
                is_due = processor.push([as_pixels(frame)]) or not isinstance(frames, Sized)
                if is_due and (values := processor.pop()) is not None:
                    yield make(**values)
        except Exception:
            yield from rest()
            raise
        else:
            yield from rest()
        finally:
            processor.finish()

    return results()


def over_clip(
    job: str, make: Callable[..., Result], clip: Any, options: Options
) -> Generator[Result, None, None]:
    if is_path(clip) or isinstance(clip, np.ndarray):
        return stream(job, make, {**options, "input": clip})
    return feed(job, make, clip, options)


def first(job: str, make: Callable[..., Result], options: Options) -> Result:
    """Reading on to the end completes the job's files, if it writes any."""
    result, *more = itertools.islice(stream(job, make, options), 2)
    if more:
        raise _native.UsageError(f"{job} takes one frame; for a clip, there is {job}_clip")
    return result


class Processors:
    """Compiled jobs, kept for later calls with the same options and sizes. Each serves one at a time."""

    def __init__(self) -> None:
        self.idle: list[tuple[object, _native.Processor]] = []
        self.lock = threading.Lock()
        atexit.register(self.idle.clear)

    def process(self, job: str, images: Iterable[object], options: Options) -> dict[str, Any]:
        pixels = [as_pixels(image) for image in images]
        words, arrays = split(job, options)
        # A file may have changed since the last call.
        types = types_of(job)
        times = [modified(path) for name in words if types.get(name) == "path" for path in words[name]]
        key = (job, [(image.shape, image.dtype) for image in pixels], words, times)
        processor = self.take(key) or _native.Processor(job, words, arrays)
        if any(image.dtype != np.uint8 for image in pixels):
            processor.scale_to(pixels, True)
        values = processor.process(pixels)
        values["frame"], values["time_s"] = 0, 0.0
        if any(types[name] == "output" for name in words):  # A report or a trace is of this one call.
            processor.finish()
            return values
        with self.lock:
            self.idle.append((key, processor))
            del self.idle[:-MAX_KEPT]
        return values

    def take(self, key: object) -> _native.Processor | None:
        with self.lock:
            for place, (known, _) in enumerate(self.idle):
                if known == key:
                    return self.idle.pop(place)[1]
        return None


def modified(path: bytes) -> int | None:
    return os.stat(path).st_mtime_ns if os.path.exists(path) else None


process = Processors().process


def with_keywords(job: str) -> Callable[[Function], Function]:
    """Shows the job's table of parameters in a function's help and signature."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = [one.replace(annotation=one.empty) for one in signature.parameters.values()][:-1]
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Keywords:"]
        for row in filter(lambda one: one["in_calls"], _native.keywords(job)):
            name, default = row["name"].replace("-", "_"), row["default"]
            if isinstance(default, float):
                default = float(f"{default:.6g}")
            parameters.append(
                inspect.Parameter(
                    name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=signature.empty if row["is_required"] else default,
                )
            )
            lines.append(f"    {name}: {row['help']}")
        function.__doc__ = "\n".join(lines)
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        return function

    return describe
