// The joint angles and the steps that `marey body` writes.
#include "bench/body_runs.hpp"
#include "tests/support/trial_files.hpp"

namespace marey::bench {

void gait_accuracy(Bench& bench) {
  const Path phones = bench.data / "tune/body/phones_walk", walk = bench.data / "body/walk";
  const std::map<int, bool> strikes = test::true_heel_strikes(io::read_joints(walk / "truth.csv"));
  for (const EngineOptions& runner : bench.runners()) {
    BodyRuns runs(bench, runner);
    std::map<std::string, double> means;
    double worst_frames = 0;
    for (int seed = 0; seed < bench.seeds; ++seed) {
      const auto seeded = [&](Options options) {
        options["seed"] = {std::to_string(seed)};
        return options;
      };
      runs.track(seeded(options_of(phones)), {".mot"});
      for (const auto& [angle, error] :
           test::leg_angle_errors(test::read_mot(runs.file_of(1, ".mot")), phones / "reference.csv"))
        means[angle] += error / bench.seeds;

      runs.track(seeded(options_of(walk)), {".html"});
      const std::vector<test::ReportedStep> steps = test::read_reported_steps(runs.file_of(1, ".html"));
      if (steps.size() != strikes.size()) worst_frames = INFINITY;
      auto strike = strikes.begin();
      for (std::size_t i = 0; i < std::min(steps.size(), strikes.size()); ++i, ++strike)
        worst_frames = std::max<double>(worst_frames, std::abs(steps[i].strike_frame - strike->first));
    }
    for (const auto& [angle, error] : means) runs.add("phones_walk, " + angle, error, "RMS", "<= 8");
    runs.add(fmt::format("walk, the worst of {} heel strikes", strikes.size()), worst_frames, "frames",
             "<= 2");
  }
}

}  // namespace marey::bench
