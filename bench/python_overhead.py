"""What a call from Python costs beyond its job. usage: python_overhead.py [DEVICE]"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

import marey
from marey import _calls, _native


def median_ms(*calls: Callable[[], object]) -> list[float]:
    """The calls take turns, so that they meet the same machine."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(1000):
        for call, own in zip(calls, times, strict=True):
            begin = time.perf_counter()
            call()
            own.append(1e3 * (time.perf_counter() - begin))
    return [statistics.median(own[200:]) for own in times]


def measure(device: str, height: int, width: int) -> None:
    image = np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)
    placement = "host" if device == "none" else "device"
    options = {"max_corners": 500, "device": device, "placement": placement}
    processor = _native.Processor("corners", *_calls.split(options))
    whole, native = median_ms(
        lambda: marey.corners(
            image, max_corners=500, device=device, placement="host" if device == "none" else "device"
        ),
        lambda: processor.process([image]),
    )
    print(f"corners, {width}x{height}, on {device}: {whole:.3f} ms, {whole - native:.3f} of it in Python")


if __name__ == "__main__":
    for size in ((16, 16), (1080, 1920)):
        measure(sys.argv[1] if len(sys.argv) > 1 else "none", *size)
