// The viewer's own statistics, in a window on Xvfb that is worked by clicks and keys.
#include <fmt/format.h>

#include <thread>

#include "bench/bench.hpp"
#include "engine/geometry/median.hpp"
#include "tests/viewer/desktop.hpp"

namespace marey::bench {
namespace {

using test::ViewerWindow;

class ViewerTrial {
 public:
  ViewerTrial(Bench& bench, std::string name, const std::string& job, const std::string& screen = "1500x940")
      : window(bench.data, fmt::format("{} --paused --device '{}'", job, bench.device), {.screen = screen}),
        bench_(bench),
        name_(std::move(name)) {
    if (const std::string error = window.settled()["error"]; !error.empty()) throw Error(error);
  }

  /// Clicks along a slider in a paused frame, each time once the last change is fully worked out.
  void change(const std::string& slider, double from, double to) {
    constexpr int clicks = 12;
    window.settled();
    std::vector<float> whole_ms, beyond_ms;
    for (int i = 0; i < clicks; ++i) {
      window.click(slider, i % 2 == 0 ? from : to);
      const auto statistics = window.settled()["statistics"];
      whole_ms.push_back(statistics["change_ms"]["latest"]);
      beyond_ms.push_back(statistics["beyond_compute_ms"]["latest"]);
    }
    add(fmt::format("a change of {} shows, beyond one frame's work", slider), median(beyond_ms), "ms", "< 50",
        fmt::format("at most {:.1f}; with that work, {:.1f}", quantile(beyond_ms, 1), median(whole_ms)));
  }

  void loop() {
    window.choose("speed", "flat out");
    window.press("l space");
    const auto resident_mb_later = [&] {
      std::vector<float> samples;
      for (int i = 0; i < 20; ++i) {
        std::this_thread::sleep_for(std::chrono::duration<double>(bench_.seconds / 2));
        samples.push_back(window.until([](const auto&) { return true; })["statistics"]["resident_mb"]);
      }
      return median(samples);
    };
    resident_mb_later();  // The caches fill.
    const float early_mb = resident_mb_later();
    resident_mb_later();
    const float late_mb = resident_mb_later();

    const auto status = window.until([](const auto&) { return true; });
    const auto& statistics = status["statistics"];
    add("building the UI while playing", statistics["build_ms"]["median"], "ms", "< 4",
        fmt::format("95% within {:.2f}; drawing by {} takes {:.1f}; {:.0f} frames/s",
                    statistics["build_ms"]["p95"].get<double>(), statistics["renderer"].get<std::string>(),
                    statistics["draw_ms"]["median"].get<double>(), status["frames_per_s"].get<double>()));
    add(fmt::format("memory gained in {:g} s of looping", 20 * bench_.seconds), late_mb - early_mb, "MB",
        "flat", fmt::format("of {:.0f}", early_mb));
  }

  ViewerWindow window;

 private:
  void add(const std::string& what, double value, std::string unit, std::string target, std::string detail) {
    const std::string runs_on = window.until([](const auto&) { return true; })["runs_on"];
    bench_.add({"viewer, " + name_ + ": " + what, runs_on.substr(0, runs_on.find_first_of("(,")), value,
                std::move(unit), std::move(target), std::move(detail)});
  }

  Bench& bench_;
  std::string name_;
};

}  // namespace

void viewer(Bench& bench) {
  const std::string clip = " video/fullhd/tractor_1080p.mp4 --frames 0:60";
  {
    ViewerTrial motion(bench, "motion at 1080p", "motion" + clip);
    motion.window.press("shift+Right");
    motion.change("threshold", 0.1, 0.3);
    motion.window.click("fold Corners");
    motion.change("max-corners", 0.7, 0.75);
    motion.window.click("reset max-corners");
    motion.window.click("show trails");
    motion.loop();
  }
  {
    ViewerTrial track(bench, "track at 1080p, on a 4K screen", "track --scale 2.56" + clip, "3840x2160");
    track.loop();
  }
  {
    ViewerTrial compared(bench, "motion at 1080p, beside A", "motion" + clip);
    compared.window.press("shift+Right k");
    compared.change("threshold", 0.1, 0.3);
    compared.loop();
  }
  {
    ViewerTrial flow(bench, "flow at 1080p", "flow" + clip);
    flow.window.press("shift+Right");
    flow.change("smoothness", 0.4, 0.6);
    flow.loop();
  }
  ViewerTrial body(bench, "body on walk",
                   "body --frames 0:60 --rig body/walk/calibration.toml --views body/walk/cam*.mp4 "
                   "--backgrounds body/walk/background*");
  body.window.press("shift+Right");
  body.window.click("fold Method");
  body.change("rows", 0.2, 0.25);
  body.loop();
}

}  // namespace marey::bench
