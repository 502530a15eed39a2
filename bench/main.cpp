#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "bench/bench.hpp"
#include "io/outputs.hpp"

namespace marey::bench {
namespace {

void write_json(const Path& path, const Bench& bench, const std::string& runs_on) {
  nlohmann::ordered_json json{{"version", 1}, {"runs_on", runs_on}, {"rows", nlohmann::json::array()}};
  for (const Row& row : bench.rows) {
    json["rows"].push_back({{"name", row.name},
                            {"runner", row.runner},
                            {"value", row.value},
                            {"unit", row.unit},
                            {"target", row.target},
                            {"detail", row.detail}});
    if (row.floor) json["rows"].back()["floor_ms"] = row.floor->ms();
  }
  io::write_file(path, json.dump(2) + "\n");
}

int run(int argc, char** argv) {
  using Suite = std::pair<std::string, void (*)(Bench&)>;
  const std::vector<Suite> suites{{"opencv-speed", opencv_speed},
                                  {"motion-speed", motion_speed},
                                  {"motion-steps", motion_steps},
                                  {"motion-job", motion_job_speed},
                                  {"motion-cores", motion_on_cores},
                                  {"body-speed", body_speed},
                                  {"network-speed", network_speed},
                                  {"keypoint-speed", keypoint_speed},
                                  {"keypoint-accuracy", keypoint_accuracy},
                                  {"start-failures", start_failures},
                                  {"body-confidence", body_confidence},
                                  {"motion-accuracy", motion_accuracy},
                                  {"body-accuracy", body_accuracy},
                                  {"body-job", body_job_speed},
                                  {"body-cores", body_on_cores},
                                  {"silhouette-accuracy", silhouette_accuracy},
                                  {"trackers", tracker_comparison},
                                  {"hull", hull},
                                  {"flow-accuracy", flow_accuracy},
                                  {"flow-speed", flow_speed},
                                  {"flow-scaling", flow_scaling},
                                  {"background-accuracy", background_accuracy},
                                  {"background-speed", background_speed},
                                  {"segment-accuracy", segment_accuracy},
                                  {"segment-speed", segment_speed},
                                  {"filters", filters},
                                  {"features-accuracy", features_accuracy},
                                  {"features-speed", features_speed},
                                  {"depth-accuracy", depth_accuracy},
                                  {"calibration-accuracy", calibration_accuracy},
                                  {"calibration-speed", calibration_speed},
                                  {"gait-accuracy", gait_accuracy},
                                  {"stereo-accuracy", stereo_accuracy},
                                  {"stereo-speed", stereo_speed},
                                  {"4k", speed_at_4k},
                                  {"8k", speed_at_8k},
                                  {"auto", auto_placement},
                                  {"auto-body", auto_placement_of_body},
                                  {"scheduling", scheduling_cost},
                                  {"start", start_time},
                                  {"long-run", long_run},
                                  {"viewer", viewer}};
  Bench bench;
  std::vector<std::string> chosen;
  std::string data;
  std::string json = "bench.json";
  CLI::App app("Measures Marey's speed and accuracy, beside OpenCV's", "marey-bench");
  app.add_option("suites", chosen, "which to run; default all")->check(CLI::IsMember(suites));
  app.add_option("--data", data, "the folder of test data")
      ->envname("MAREY_DATA")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--device", bench.device, "as for marey; the host alone is measured too")
      ->capture_default_str();
  app.add_flag("!--no-host", bench.measures_host, "time the device alone");
  app.add_flag_callback(
      "--kernels", [&] { bench.kernels = std::make_shared<KernelTimes>(); },
      "print each kernel's microseconds, which slows the launches");
  app.add_option("--seconds", bench.seconds, "for each timing")
      ->check(CLI::Range(0.01, 600.0))
      ->capture_default_str();
  app.add_option("--seeds", bench.seeds, "for the body tracker's accuracy")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  app.add_option("--json", json, "where to write the table")->capture_default_str();
  std::string child;
  app.add_option("--child", child)->group("");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  bench.data = data;
  if (!child.empty()) return run_child(bench, child), 0;
  const std::string runs_on = Engine(bench.engine_options()).description();
  fmt::print("running on {}\n", runs_on);
  for (const auto& [name, suite] : suites) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) suite(bench);
  }
  write_json(json, bench, runs_on);
  return 0;
}

}  // namespace
}  // namespace marey::bench

int main(int argc, char** argv) {
  try {
    return marey::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "marey-bench: %s\n", error.what());
    return 1;
  }
}
