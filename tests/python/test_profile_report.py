"""The report of `marey profile`, in headless Chromium and worked by a real pointer."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import command
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.ui import Select, WebDriverWait

pytestmark = pytest.mark.skipif(
    not shutil.which("chromedriver"), reason="Chromium and its driver are not installed"
)

CLIP = "<img onerror=alert(1)> & co"


@pytest.fixture(scope="module")
def folder(frames, tmp_path_factory):
    """Holds the profiles one/, of one thread, and two/, which is compared with it."""
    folder = tmp_path_factory.mktemp("profiles")
    (folder / CLIP).mkdir()
    for n, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / CLIP / f"{n}.png")
    job = ["profile", "track", CLIP, "--max-corners", 50, "--seconds", 0.01, "--quiet"]
    command(*job, "--device", "none", "--threads", 1, "--sweep", f"input={CLIP}", "--out", "one", cwd=folder)
    command(*job, "--compare", "one", "--out", "two", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    for argument in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1500,1400"]:
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """No test may leave an error in the console, or have loaded anything."""
    yield chromium
    assert chromium.get_log("browser") == []
    assert chromium.execute_script("return performance.getEntriesByType('resource')") == []


def find(page, selector):
    return page.find_elements("css selector", selector)


def views_ms(page):
    """The width and the beginning of each timeline's view."""
    units = {"µs": 1e-3, "ms": 1, "s": 1e3, "": 0}
    found = [
        re.match(r"Showing (\S+) (\w+) from ([\d.]+?) ?(\w*)\. ", view.text) for view in find(page, ".view")
    ]
    return [(float(one[1]) * units[one[2]], float(one[3]) * units[one[4]]) for one in found]


def tips_along(page, lane):
    timeline = find(page, "canvas.timeline")[0]
    lanes = page.execute_script("return timelines[0].lanes")
    y = (
        22
        + (lanes.index(lane) + 0.5) * page.execute_script("return timelines[0].laneHeight")
        - timeline.size["height"] / 2
    )
    spans = page.execute_script(
        "return timelines[0].spans.filter(span => span.lane == arguments[0])", lanes.index(lane)
    )
    begin, scale = page.execute_script("return [timelines[0].begin, timelines[0].pixelsPerUs]")
    for span in spans:
        x = 130 + (span["begin"] + span["length"] / 2 - begin) * scale
        if 132 < x < timeline.size["width"] - 2:
            webdriver.ActionChains(page, 0).move_to_element_with_offset(
                timeline, x - timeline.size["width"] / 2, y
            ).perform()
            yield find(page, "#tip")[0].text


def test_it_opens_with_the_verdict_and_shows_users_text_as_text(page, folder):
    page.get((folder / "one/report.html").as_uri())
    figures = json.loads((folder / "one/profile.json").read_text())
    assert find(page, "main p")[0].text == figures["verdict"]["finding"]
    assert [row.text for row in find(page, ".tasks td:first-child")] == [
        task["name"] for task in figures["tasks"]
    ]
    assert find(page, ".sweep td")[0].text == CLIP
    assert find(page, "img") == []


def test_the_timeline_is_zoomed_moved_and_hovered(page, folder):
    page.get((folder / "two/report.html").as_uri())
    find(page, "#side-by-side")[0].click()
    assert "decode" in next(tips_along(page, "reader 0"))
    Select(find(page, "select.run")[0]).select_by_visible_text("replay: device, no overlap")
    assert "43.2 kB" in next(tips_along(page, "device upload"))
    assert any(tip.startswith("kernel track_points") for tip in tips_along(page, "device kernels"))

    timeline = find(page, "canvas.timeline")[0]
    [(wide, _)] = views_ms(page)
    for _ in range(3):
        webdriver.ActionChains(page).scroll_from_origin(
            ScrollOrigin.from_element(timeline), 0, -100
        ).perform()
    WebDriverWait(page, 20).until(lambda _: views_ms(page)[0][0] < wide / 3)
    [(narrow, begin)] = views_ms(page)
    webdriver.ActionChains(page).drag_and_drop_by_offset(timeline, -400, 0).perform()
    assert views_ms(page)[0][1] > begin + narrow / 5
    webdriver.ActionChains(page).double_click(timeline).perform()
    assert views_ms(page)[0][0] >= wide


def test_two_runs_and_two_machines_stand_side_by_side_at_one_scale(page, folder):
    page.get((folder / "two/report.html").as_uri())
    left, right = find(page, "canvas.timeline")
    assert left.location["y"] == right.location["y"]
    assert right.location["x"] > left.location["x"] + left.size["width"]
    assert "1 host thread " in find(page, ".pace")[1].text
    [(before, _), _] = views_ms(page)
    webdriver.ActionChains(page).scroll_from_origin(ScrollOrigin.from_element(right), 0, -100).perform()
    WebDriverWait(page, 20).until(lambda _: views_ms(page)[0][0] == views_ms(page)[1][0] < before)

    page.get((folder / "one/report.html").as_uri())
    find(page, "#side-by-side")[0].click()
    Select(find(page, "select.run")[1]).select_by_visible_text("replay: serial")
    assert len(find(page, "canvas.timeline")) == 2


def test_another_profile_is_chosen_in_the_page(page, folder):
    def choose(path, holds):
        find(page, "#other-profile")[0].send_keys(str(path))
        WebDriverWait(page, 20).until(lambda _: holds())

    page.get((folder / "one/report.html").as_uri())
    choose(folder / "two/report.html", lambda: len(find(page, "canvas.timeline")) == 2)
    choose(folder / "two/trace.json", lambda: "trace.json is not" in find(page, "#error")[0].text)
    assert len(find(page, "canvas.timeline")) == 2

    # Marey 0.1.0 wrote only these.
    figures = json.loads((folder / "two/profile.json").read_text())
    old = {key: figures[key] for key in ["version", "marey", "job", "job_frames", "job_seconds", "runs"]}
    Path(folder / "old.json").write_text(json.dumps(old))
    choose(folder / "old.json", lambda: len(find(page, ".tasks")) == 1)
    assert len(find(page, ".runs")) == 2
