"""The client and the task behind `marey batch --scheduler`. Items come and go as lines of JSON."""

import json
import signal
import sys
import threading
from pathlib import Path

from . import _native

_of_thread = threading.local()


def do_item(line: str) -> str:
    import dask.config

    if not hasattr(_of_thread, "runner"):
        _of_thread.runner = _native.ItemRunner()
    runner: _native.ItemRunner = _of_thread.runner
    device = dask.config.get("marey.device", None)
    return runner.run(line, None if device is None else str(device))


def main(address: str, lines: list[str]) -> None:
    import distributed

    with distributed.Client(address) as client:
        if not client.nthreads():
            print(f"{address} has no workers yet; waiting for one", file=sys.stderr)
        waiting = dict(zip(client.map(do_item, lines, key="marey", pure=False), lines, strict=True))
        for future in distributed.as_completed(list(waiting)):
            line = waiting.pop(future)
            if future.cancelled():
                sys.exit(f"{address}: the scheduler has gone")
            try:
                outcome = future.result()
            except Exception as error:  # Such as an item that has crashed several workers.
                outcome = json.dumps({**json.loads(line), "status": "failed", "message": str(error)})
            print(outcome, flush=True)
            future.release()  # Or a worker's death would have it done again.


if __name__ == "__main__":
    # Workers must find the task by the module's own name.
    from marey import _cluster

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        _cluster.main(sys.argv[1], Path(sys.argv[2]).read_text().splitlines())
    except (ImportError, OSError, ValueError) as error:
        sys.exit(str(error))
