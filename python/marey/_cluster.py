"""The client and the task behind `marey batch --scheduler`. Items come and go as lines of JSON."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator

from . import _native

_of_thread = threading.local()


def do_item(line: str) -> str:
    import dask.config

    if not hasattr(_of_thread, "runner"):
        _of_thread.runner = _native.ItemRunner()
    runner: _native.ItemRunner = _of_thread.runner
    device = dask.config.get("marey.device", None)
    return runner.run(line, None if device is None else str(device))


def do_items(address: str, lines: list[str]) -> Iterator[str | None]:
    """Yields each item's outcome, and now and then None, so that the caller can stop."""
    import distributed

    with distributed.Client(address) as client:
        if not client.nthreads():
            print(f"{address} has no workers yet; waiting for one", file=sys.stderr)
        waiting = dict(zip(client.map(do_item, lines, key="marey", pure=False), lines, strict=True))
        finished = distributed.as_completed(list(waiting))
        while waiting:
            if not finished.has_ready():
                time.sleep(0.05)
                yield None
                continue
            future = next(finished)
            line = waiting.pop(future)
            if future.cancelled():
                raise OSError("the scheduler has gone")
            try:
                outcome = future.result()
            except Exception as error:  # Such as an item that has crashed several workers.
                outcome = json.dumps({**json.loads(line), "status": "failed", "message": str(error)})
            yield outcome
            future.release()  # Or a worker's death would have it done again.


def main(arguments: list[str]) -> int:
    """The program `marey` hands its whole command line over to this."""
    return _native.run_command([os.fsencode(argument) for argument in arguments], do_items)
