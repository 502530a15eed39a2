// `marey body` as users run it, with keypoints.
#include "bench/body_runs.hpp"
#include "jobs/builtin/body_inputs.hpp"

namespace marey::bench {
namespace {

/// Its truth has a row for each person in a frame.
std::vector<Rows> shelf_truths(const Path& file) {
  std::vector<std::string> names{"frame", "person"};
  for (std::size_t joint = body::left_arm; joint < joint_names.size(); ++joint) {
    for (const char axis : {'x', 'y', 'z'}) names.push_back(fmt::format("{}_{}", joint_names[joint], axis));
  }
  std::vector<Rows> people;
  for (const auto& [line, cells] : columns_of(file, names)) {
    Joints joints;
    joints.fill({NAN, NAN, NAN});
    for (std::size_t i = 2; i < cells.size(); ++i)
      joints[body::left_arm + (i - 2) / 3][(i - 2) % 3] = static_cast<float>(cells[i].value_or(NAN));
    const auto person = static_cast<std::size_t>(*cells[1]);
    people.resize(std::max(people.size(), person + 1));
    people[person].push_back({static_cast<std::int64_t>(*cells[0]), 0, joints});
  }
  return people;
}

void score_real_clips(BodyRuns& runs, const Path& data) {
  const Path phones = data / "tune/body/phones_walk", balance = data / "body/balance";
  runs.score("phones_walk", options_of(phones), {io::read_joints(phones / "reference.csv")}, "<= 33");
  const Rows man = io::read_joints(balance / "reference.csv");
  runs.score("balance, with backgrounds", options_of(balance, true), {man}, "<= 32");
  runs.score("balance, without", options_of(balance), {man}, "<= 35");

  Options partner = options_of(data / "tune/body/balance_with_partner");
  partner["rig"] = {data / "tune/body/balance_with_partner/Calib.qca.txt"};
  runs.score("balance_with_partner, the man", partner, {man}, "<= 45");

  const Path shelf = data / "tune/body/shelf";
  Options files{{"rig", {shelf / "calibration.toml"}}, {"people", {"all"}}};
  for (int view = 1; view <= 5; ++view)
    files["keypoints"].push_back(shelf / fmt::format("cam0{}_json", view));
  runs.score("shelf, from its keypoints", files, shelf_truths(shelf / "truth.csv"), "<= 55");

  const Options dome = options_of(data / "tune/body/dome");
  runs.score("dome, cameras 1 and 4 against 2 and 3", with_cameras(dome, "14"),
             runs.track(with_cameras(dome, "23")), "<= 55");
}

}  // namespace

void keypoint_accuracy(Bench& bench) {
  for (const EngineOptions& runner : bench.runners()) {
    BodyRuns runs(bench, runner);
    score_real_clips(runs, bench.data);
    for (const char* name : rendered_clips) {
      const Path clip = bench.data / "body" / name;
      const Rows truth = io::read_joints(clip / "truth.csv");
      runs.score(fmt::format("{}, with backgrounds", name), options_of(clip, true), {truth}, "<= 20");
      runs.score(fmt::format("{}, without", name), options_of(clip), {truth}, "<= 22");
    }
    const Path pair = bench.data / "tune/body/pair";
    Options both = options_of(pair);
    both["people"] = {"2"};
    runs.score("pair", both,
               {io::read_joints(pair / "truth.csv"), io::read_joints(pair / "truth_partner.csv")}, "<= 28");
  }
}

void keypoint_speed(Bench& bench) {
  const Path balance = bench.data / "body/balance";
  for (const EngineOptions& runner : bench.runners()) {
    BodyRuns runs(bench, runner);
    const bool on_host = !Engine(runner).device();
    for (const bool with_backgrounds : {true, false}) {
      const std::string name = with_backgrounds ? "balance with backgrounds" : "balance without";
      runs.track(options_of(balance, with_backgrounds));  // It builds the kernels.
      const double begin_us = trace_clock_us();
      const auto frames = static_cast<double>(runs.track(options_of(balance, with_backgrounds)).at(0).size());
      runs.add(name + ", file to file", 1e6 * frames / (trace_clock_us() - begin_us), "fps",
               on_host ? ">= 15" : "");

      // The first pass fills a cache of decoded frames. A capture forgets its keypoints, so each pass finds
      // them anew.
      struct Listener final : capture::CaptureListener {
        explicit Listener(jobs::Run& its_run) : run(its_run) {}
        void between_frames() override {}
        void found(const body::Subject& /*subject*/, std::int64_t /*frame*/) override {}
        Pipeline& compile(const Graph& graph, const body::TrackerValues& /*values*/,
                          std::vector<ValueId> outputs) override {
          return run.compile(graph, outputs);
        }
        jobs::Run& run;
      };
      io::FrameCache cache(std::size_t{4} << 30);
      jobs::JobListener silent;
      jobs::Run run({.devices = runner.devices}, silent, &cache);
      jobs::BodyFiles files{colour_files(balance)};
      if (!with_backgrounds) files.footage.backgrounds.clear();
      jobs::BodySettings settings{.start_frames = 8};
      jobs::BodyInputs inputs = jobs::open_body_inputs(run, files, settings);
      Listener listener(run);
      const auto capture = jobs::open_capture(run, files, inputs, {},
                                              jobs::resolve_capture(run, files, inputs, settings), listener);
      double ms = INFINITY;
      for (int round = 0; round < 5; ++round) {
        capture->rewind(std::nullopt);
        const double start_us = trace_clock_us();
        int count = 0;
        while (capture->next(true)) ++count;
        if (round > 0) ms = std::min(ms, (trace_clock_us() - start_us) / 1e3 / count);
      }
      runs.add(name + ", decoded frames to pose", ms, "ms", on_host ? "" : "<= 2.2",
               "the best of four passes");
    }
  }
}

}  // namespace marey::bench
