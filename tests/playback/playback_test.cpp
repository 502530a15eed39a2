#include <thread>

#include "io/flow_files.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/playback/watcher.hpp"

namespace marey::test {
namespace {

/// Holds long/, which goes back and forth through the moving scene for more than two bookmarks' frames.
struct LongClip : Workspace {
  static constexpr int frames = 80;

  LongClip() {
    std::filesystem::create_directory(*this / "long");
    for (int frame = 0; frame < frames; ++frame)
      std::filesystem::copy(*this / fmt::format("in/{}.png", 7 - std::abs(frame % 14 - 7)),
                            *this / fmt::format("long/{}.png", frame));
  }

  [[nodiscard]] JobRequest request(const std::string& job) const {
    return {job, {{"input", {*this / "long"}}, {"device", {"none"}}}};
  }

  /// The live tracks of each frame, as the command line writes them.
  [[nodiscard]] std::map<std::int64_t, std::string> tracks(const std::string& options) const {
    run("marey track long --device none --out t.csv " + options +
        " && grep ',ok$' t.csv | cut -d, -f1,3-5 >ok.csv");
    std::map<std::int64_t, std::string> by_frame;
    std::istringstream rows(contents(*this / "ok.csv"));
    for (std::string row; std::getline(rows, row);) by_frame[std::stoi(row)] += row + "\n";
    return by_frame;
  }
};

std::string tracks_shown(const Watcher& watcher) {
  std::string rows;
  for (const auto& trail : watcher.layer<Paths>("trails").items)
    rows += fmt::format("{},{},{:.3f},{:.3f}\n", watcher.now.result->frame, trail.id, trail.points[0].x,
                        trail.points[0].y);
  return rows;
}

}  // namespace

TEST_SUITE("play") {
  TEST_CASE("frames in any order are those of the command line, and come from the nearest bookmark") {
    const LongClip clip;
    const auto expected = clip.tracks("--max-corners 80");
    Watcher watcher;
    watcher.settle({.open = with(clip.request("track"), "max-corners", "80")});
    for (const int frame : {70, 3, 4, 79, 0, 33, 32, 31, 1000}) {
      CAPTURE(frame);
      CHECK(watcher.settle({.seek = frame}).is_exact);
      CHECK(watcher.now.result->frame == std::min(frame, LongClip::frames - 1));
      CHECK(tracks_shown(watcher) == expected.at(watcher.now.result->frame));
    }
    CHECK(watcher.curves.size() == LongClip::frames);

    watcher.frames_computed();
    watcher.settle({.seek = 66});
    CHECK(watcher.frames_computed() <= 2 + 3);
    CHECK(watcher.layer<Paths>("trails").items.front().length == std::ssize(Paths::Trail().points));
  }

  TEST_CASE("a change costs the paused frame alone, which is then replaced by the exact one") {
    const LongClip clip;
    const JobRequest request = with(clip.request("track"), "max-corners", "80");
    Watcher watcher;
    watcher.settle({.open = request, .play = true});
    watcher.settle({.seek = 50});
    watcher.frames_computed();

    CHECK_FALSE(watcher.ask({.change = with(request, "window", "9")}).is_exact);
    CHECK(watcher.frames_computed() == 1);
    CHECK(watcher.now.result->frame == 50);
    CHECK(watcher.settle().is_exact);
    CHECK(tracks_shown(watcher) == clip.tracks("--max-corners 80 --window 9").at(50));

    // The old tracks do not fit a shorter list, so the frame before stands in for them.
    watcher.frames_computed();
    watcher.ask({.change = with(request, "max-corners", "20")});
    CHECK(watcher.frames_computed() == 2);
    CHECK(watcher.layer<Paths>("trails").items.size() == 20);
    watcher.settle();
    CHECK(tracks_shown(watcher) == clip.tracks("--max-corners 20").at(50));

    watcher.frames_computed();
    CHECK(watcher.ask({.layers = LayerChoices{{"response", true}}}).is_exact);
    CHECK(watcher.frames_computed() == 1);
  }

  TEST_CASE("switching engines and layers while playing loses no state, and a loop repeats exactly") {
    const LongClip clip;
    const auto expected = clip.tracks("--max-corners 40");
    JobRequest request = with(clip.request("track"), "max-corners", "40");
    Watcher watcher;
    watcher.settle({.open = request, .seek = 5});  // On a slow machine, a jump there shows a likeness.
    watcher.ask({.play = true, .loop = io::FrameRange{5, 45}});
    int laps = 0;
    for (int step = 1; step < 130; ++step) {
      const std::int64_t before = watcher.now.result->frame;
      if (step % 25 == 0) {
        request.given["device"] = {device_name()};
        request.given["placement"] = {"host"};
        request.given["no-overlap"] = {step % 50 == 0 ? "false" : "true"};
        // These agree bit for bit.
        request.given["pin"] = {step % 50 == 0 ? "corners=device" : "pyramid=device", "refill=device"};
      }
      watcher.ask({.change = step % 25 == 0 ? std::optional(request) : std::nullopt,
                   .layers = step % 10 == 0 ? std::optional(LayerChoices{{"corners", step % 20 == 0}})
                                            : std::nullopt});
      REQUIRE_MESSAGE(watcher.now.error.empty(), watcher.now.error);
      const std::int64_t frame = watcher.now.result->frame;
      REQUIRE((frame >= 5 && frame < 45));
      laps += frame < before ? 1 : 0;
      CHECK(watcher.now.is_exact);
      CHECK(tracks_shown(watcher) == expected.at(frame));
    }
    CHECK(laps >= 2);
  }

  TEST_CASE("trails that are switched on late have their full length") {
    const LongClip clip;
    Watcher watcher;
    watcher.settle({.open = with(clip.request("motion"), "max-corners", "80"), .seek = 40});
    watcher.settle({.layers = LayerChoices{{"trails", true}}});
    CHECK(watcher.layer<Paths>("trails").items.front().length == std::ssize(Paths::Trail().points));
  }

  TEST_CASE("given points are followed from their own frame, wherever the playhead is") {
    const LongClip clip;
    const Path points = clip.write("points.csv", "x,y\n150,40\n180,120\n");
    Watcher watcher;
    CHECK(watcher.ask({.open = with(clip.request("track"), "points", points), .seek = 60}).is_exact);
    CHECK(tracks_shown(watcher) == clip.tracks("--points points.csv").at(60));
  }

  TEST_CASE("flow is that of the command line, on the first frame of its pair") {
    const LongClip clip;
    clip.run("marey flow long --device none --frames 0:10 --out flow");
    Watcher watcher;
    watcher.settle({.open = with(clip.request("flow"), "frames", "0:10")});
    CHECK(watcher.now.info->frames.end == 9);
    for (const int frame : {8, 0, 5}) {
      // Hidden flow is not computed, so what it would have remembered is missing afterwards.
      if (frame == 5) watcher.settle({.layers = LayerChoices{{"flow", false}}, .seek = 4});
      watcher.settle({.layers = LayerChoices{{"check", frame == 0}}, .seek = frame});
      const Raster::Plane flow = watcher.layer<Raster>("flow").planes.front();
      CHECK(io::flow_as_flo({static_cast<const FlowVector*>(flow.data), flow.size}) ==
            contents(clip / fmt::format("flow/{:06}.flo", frame)));
      CHECK(static_cast<const Bgr*>(watcher.now.result->pictures.planes[0].data)->green ==
            MovingScene().frame_at(7 - std::abs(frame - 7)).at<uchar>(0, 0));
    }
    CHECK_SAYS(watcher.ask({.open = with(clip.request("flow"), "frames", "79:")}).error, "no frame 79");
  }

  TEST_CASE("a setting that fails keeps the last still, and the next one that works goes on") {
    const LongClip clip;
    const JobRequest request = clip.request("motion");
    Watcher watcher;
    const auto result = watcher.settle({.open = request, .seek = 4}).result;
    CHECK_SAYS(watcher.ask({.change = with(request, "window", "10")}).error, "must be odd");
    CHECK(watcher.ask({.seek = 2, .play = true}).result == result);
    CHECK(watcher.settle({.change = request}).result->frame == 4);
    CHECK(watcher.now.is_exact);
  }

  TEST_CASE("a video that breaks off is played that far, and its earlier frames stay at hand") {
    const LongClip clip;
    clip.run(
        "ffmpeg -v error -i long/%d.png -c:v ffv1 whole.avi && head -c $(($(stat -c %s whole.avi) / 2)) "
        "whole.avi >cut.avi");
    Watcher watcher;
    watcher.ask({.open = with(clip.request("background"), "input", clip / "cut.avi"), .play = true});
    while (watcher.now.error.empty()) watcher.work();
    CHECK_SAYS(watcher.now.error, "cut short");
    CHECK(watcher.now.result->frame > 30);
    CHECK(watcher.settle({.seek = 3}).result->frame == 3);
  }

  TEST_CASE("a player answers the last of many wishes, and drops a job for the next") {
    const LongClip clip;
    const JobRequest request = with(clip.request("track"), "max-corners", "30");
    Player player;
    player.ask({.open = JobRequest{"demo", {{"length", {"100000"}}, {"device", {"none"}}}}});
    while (player.status().notes.empty()) std::this_thread::yield();
    player.ask({.open = request, .play = true, .speed = 0});
    std::int64_t last = 0;
    for (int i = 0; i < 60; ++i) {
      last = player.ask({.change = with(request, "window", std::to_string(5 + 2 * (i % 7))),
                         .seek = i,
                         .play = i % 3 == 0});
      std::this_thread::sleep_for(std::chrono::milliseconds(i % 5));
    }
    PlayerStatus standing;
    while (standing = player.status(), standing.answered < last || !standing.is_idle)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    CHECK(standing.error.empty());
    CHECK(standing.result->frame == 59);
    CHECK(standing.is_exact);
    CHECK(standing.chosen->at("window") == Words{"11"});
    Curves curves;
    CHECK(player.update(curves));
    CHECK(curves.size() == 60);
  }
}

}  // namespace marey::test
