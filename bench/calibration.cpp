// `marey calibrate` as users run it.
#include <opencv2/imgproc.hpp>

#include "bench/body_runs.hpp"
#include "engine/opencv_views.hpp"
#include "io/video_output.hpp"
#include "marey/parallel.hpp"
#include "tests/support/board_studio.hpp"
#include "tests/support/rig_error.hpp"

namespace marey::bench {
namespace {

/// Keeps the figures of the report.
struct Calibrated final : jobs::JobListener {
  Calibrated(Options options, const Path& out) {
    options["out"] = {out};
    const double begin_us = trace_clock_us();
    jobs::JobRequest{"calibrate", options}.run(*this);
    seconds = (trace_clock_us() - begin_us) / 1e6;
    cameras = read_rig(out).cameras;
  }

  void figure(const std::string& name, double value) override { figures[name] = value; }

  [[nodiscard]] double worst_of(const std::string& prefix) const {
    double worst = 0;
    for (const auto& [name, value] : figures)
      worst = name.starts_with(prefix) ? std::max(worst, value) : worst;
    return worst;
  }

  std::map<std::string, double> figures;
  std::vector<Camera> cameras;
  double seconds = 0;
};

void score_boards(Bench& bench, const Path& out) {
  const Path boards = bench.data / "multiview/chessboard", charuco = bench.data / "tune/charuco";
  const Calibrated pair(
      {{"views", {boards / "left*.jpg", boards / "right*.jpg"}}, {"board", {"9x6"}}, {"square", {"0.025"}}},
      out);
  bench.add({"chessboard pairs, the worse RMS in the rig", "host", pair.worst_of("rms_in_rig_px"), "px",
             "<= 0.25"});

  Options options{{"board", {"3x4"}}, {"square", {"0.054"}}};
  for (int camera = 0; camera < 4; ++camera)
    options["views"].push_back(charuco / fmt::format("cam_{}.mp4", camera));
  const Calibrated webcams(options, out);
  const test::RigError error(webcams.cameras, read_rig(charuco / "camera_array.toml").cameras);
  bench.add({"charuco, the worst distance against Caliscope", "host", 100 * error.distance, "%", "<= 3",
             fmt::format("{:.2f} px RMS in the rig at worst", webcams.worst_of("rms_in_rig_px"))});
  bench.add({"charuco, the worst focal length", "host", 100 * error.focal, "%", "<= 5"});
}

/// The rendered people's heights are their truth's bones end to end. The real one's is Marey's, with the true
/// rig.
void score_people(Bench& bench, const EngineOptions& runner, const Path& out) {
  BodyRuns runs(bench, runner);
  for (const auto& [name, height_m] :
       {std::pair{"tune/body/dome", "1.845"}, {"body/walk", "1.755"}, {"body/punch", "1.79"}}) {
    Options tracked = options_of(bench.data / name);
    const Calibrated found({{"from-person", {"true"}},
                            {"height", {height_m}},
                            {"views", tracked["views"]},
                            {"lenses", tracked["rig"]},
                            {"device", runner.devices}},
                           out);
    const test::RigError error(found.cameras, read_rig(tracked["rig"].front()).cameras);
    const std::string clip = Path(name).filename();
    runs.add(clip + " from its person, the worst distance", 100 * error.distance, "%", "<= 3",
             fmt::format("it says {:.1f}; {:.0f} s", found.figures.at("distance_uncertainty_percent"),
                         found.seconds));
    runs.add(clip + ", up", error.up_deg, "degrees", "<= 2",
             fmt::format("it says {:.1f}", found.figures.at("up_uncertainty_deg")));
    const Rows with_true = runs.track(tracked).at(0);
    tracked["rig"] = {out};
    runs.add(clip + ", joints against the true rig's",
             body::error_after_alignment(runs.track(tracked).at(0), with_true).limbs_mm, "mm", "<= 10");
  }
}

/// 30 s at 1080p and 30 frames a second, of a board that is waved in front of real footage.
void record_board(const Bench& bench, const test::BoardPrint& print, const Camera& camera, double start_s,
                  const Path& path) {
  constexpr int rate = 30, frames = 30 * rate;
  const auto scenery = io::open_source(drive_file(bench));
  cv::Mat background(camera.height + 1, camera.width, CV_8U), noise(camera.height, camera.width, CV_8U);
  background = background.rowRange(0, camera.height);
  scenery->read(as_view(background), {});
  const test::BoardRenderer renderer(camera, 1);
  io::VideoOutput video(path, {{camera.width, camera.height}, rate});
  cv::RNG random(1);
  for (int frame = 0; frame < frames; ++frame) {
    const double time_s = 1.0 * frame / rate;
    random.fill(noise, cv::RNG::UNIFORM, 0, 7);
    cv::Mat image =
        renderer.render(print, test::waved_board(start_s + time_s, {0, 0, 1.2}, 0.7), background) + noise;
    cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
    video.write(as_view<Bgr>(image), time_s);
  }
  video.close();
  video.publish();
}

}  // namespace

void calibration_accuracy(Bench& bench) {
  const io::TemporaryFolder folder;
  score_boards(bench, folder / "rig.toml");
  for (const EngineOptions& runner : bench.runners()) score_people(bench, runner, folder / "rig.toml");
}

void calibration_speed(Bench& bench) {
  const io::TemporaryFolder folder;
  std::vector<Camera> cameras;
  Options options{{"board", {"9x6"}}, {"square", {"0.06"}}};
  for (const double x : {-1.8, -0.6, 0.7, 1.7}) {
    const double focal = 1450 + 50 * x;
    cameras.push_back(test::camera_looking_at({1920, 1080},
                                              {focal, focal, 955, 545, 0, {0.08, -0.15, 0, 0, 0.06}, false},
                                              {x, 0.2 * x * x - 2.2, 1.5}, {0, 0, 1.2}));
    options["views"].push_back(folder / fmt::format("cam{}.mp4", cameras.size()));
  }
  for (const auto& [name, print] : {std::pair{"a chessboard", test::BoardPrint::chessboard({9, 6}, 0.06)},
                                    {"a ChArUco board", test::BoardPrint::charuco({9, 6}, 0.06, 5)}}) {
    parallel_for(static_cast<int>(cameras.size()), 1, [&, &own = print](int begin, int end) {
      for (int i = begin; i < end; ++i)
        record_board(bench, own, cameras[i], 1.37 * i, options.at("views")[i]);
    });
    const Calibrated found(options, folder / "rig.toml");
    const test::RigError error(found.cameras, cameras);
    bench.add({fmt::format("four cameras from 30 s of {}", name), runner_name(Engine({.devices = {"none"}})),
               found.seconds, "s", "<= 120 on two cores",
               fmt::format("distances within {:.2f}%, focal lengths within {:.2f}%", 100 * error.distance,
                           100 * error.focal)});
  }
}

}  // namespace marey::bench
