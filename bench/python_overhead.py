"""What a call from Python costs beyond its job. usage: python_overhead.py [DEVICE]"""

import statistics
import sys
import time
from collections.abc import Iterable
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray

import marey
from marey import _native

native_ms: list[float] = []


class TimedProcessor(_native.Processor):
    """Times the job within each call, since two runs of it differ by more than Python adds."""

    def process(self, images: Iterable[NDArray[Any]], /) -> dict[str, Any]:
        begin = time.perf_counter()
        values = super().process(images)
        native_ms.append(1e3 * (time.perf_counter() - begin))
        return values


def measure(device: str, height: int, width: int) -> None:
    image = np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)
    whole_ms, added_ms = [], []
    for _ in range(1000):
        begin = time.perf_counter()
        marey.corners(
            image, max_corners=500, device=device, placement="host" if device == "none" else "device"
        )
        whole_ms.append(1e3 * (time.perf_counter() - begin))
        added_ms.append(whole_ms[-1] - native_ms.pop())
    whole, added = statistics.median(whole_ms), statistics.median(added_ms)
    print(f"corners, {width}x{height}, on {device}: {whole:.3f} ms, {added:.3f} of it in Python")


if __name__ == "__main__":
    with mock.patch.object(_native, "Processor", TimedProcessor):
        for size in ((16, 16), (1080, 1920)):
            measure(sys.argv[1] if len(sys.argv) > 1 else "none", *size)
