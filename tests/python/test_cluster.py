"""`marey batch --scheduler`, with a real scheduler and workers on loopback."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import command

CLIPS = 12
BATCH = ["batch", "motion", "clips/*.mkv", "--placement", "host", "--save-masks"]


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@pytest.fixture
def start():
    started = []

    def start_one(*words, **more):
        started.append(subprocess.Popen([sys.executable, "-m", *words], **more))
        return started[-1]

    yield start_one
    for process in started:
        process.kill()
        process.wait()


def results(folder):
    files = (path for path in Path(folder).glob("*/**/*") if path.is_file())
    return {path.relative_to(folder): path.suffix == ".json" or path.read_bytes() for path in files}


def is_writing(process):
    try:
        return any(".marey-" in os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except FileNotFoundError:
        return False


def test_every_result_arrives_once_though_a_worker_is_killed(files, start):
    Path("clips").mkdir()
    for n in range(CLIPS):
        encode = (
            f"ffmpeg -v error -stream_loop 20 -i in/%d.png -vf crop={240 - 2 * n}:180 -c:v ffv1 clips/{n}.mkv"
        )
        subprocess.run(encode.split(), check=True)
    Path("clips/bad.mkv").write_text("no video")
    assert start("marey", *BATCH, "--out", "local").wait() == 1

    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start("dask", "scheduler", *local, "--port", "0", "--scheduler-file", "scheduler.json")
    wait_for(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"))
    address = json.loads(Path("scheduler.json").read_text())["address"]
    workers = [
        start(
            "dask",
            "worker",
            address,
            *local,
            "--nthreads",
            "1",
            "--no-nanny",
            cwd=files,
            env={**os.environ, "DASK_MAREY__DEVICE": "none"},
        )
        for _ in range(2)
    ]
    batch = start(
        "marey", *BATCH, "--out", "cluster", "--scheduler", address, stderr=subprocess.PIPE, text=True
    )
    wait_for(lambda: len(list(Path("cluster").glob("*/camera.csv"))) >= 2 and is_writing(workers[0]))
    workers[0].kill()
    said = batch.communicate(timeout=600)[1]

    assert batch.returncode == 1 and f"1 of {CLIPS + 1} failed" in said
    assert [said.count(f": {n} is done") for n in range(CLIPS)] == [1] * CLIPS
    assert results("cluster") == results("local")
    rows = list(csv.DictReader(Path("cluster/summary.csv").read_text().splitlines()))
    assert [(row["name"], row["frames"]) for row in rows] == [
        *((str(n), "168") for n in range(CLIPS)),
        ("bad", "0"),
    ]

    Path("clips/bad.mkv").write_bytes(Path("clips/0.mkv").read_bytes())
    again = command(*BATCH, "--out", "cluster", "--scheduler", address, stderr=subprocess.PIPE, text=True)
    assert f"{CLIPS} of {CLIPS + 1} are done already" in again.stderr


def test_an_address_that_is_no_schedulers_is_named(files, start):
    batch = start(
        "marey",
        "batch",
        "track",
        "in",
        "--out",
        "r",
        "--scheduler",
        "nonsense://127.0.0.1:1",
        stderr=subprocess.PIPE,
        text=True,
    )
    assert "0 of 1 items came back" in batch.communicate(timeout=120)[1]
    assert "unfinished" in Path("r/summary.csv").read_text()
