// `marey body` as users run it, with keypoints.
#include <fmt/format.h>

#include <random>

#include "bench/body_clip.hpp"
#include "engine/body/joint_error.hpp"
#include "io/joints_reader.hpp"
#include "io/number_table.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/builtin/body_inputs.hpp"
#include "jobs/request.hpp"

namespace marey::bench {
namespace {

using Rows = std::vector<body::JointsRow>;
using Options = std::map<std::string, std::vector<std::string>>;

Options options_of(const Path& clip, bool with_backgrounds = false) {
  const jobs::FootageFiles files = colour_files(clip);
  Options options{{"rig", files.rig}, {"views", files.views}};
  if (with_backgrounds) options["backgrounds"] = files.backgrounds;
  return options;
}

class BodyRuns {
 public:
  BodyRuns(Bench& bench, EngineOptions runner)
      : bench_(bench), runner_(std::move(runner)), name_(runner_name(Engine(runner_))) {}

  /// Each person's rows.
  std::vector<Rows> track(Options options) {
    const Path folder = folder_.emplace().path();
    options.insert({{"out", {folder / "out.csv"}},
                    {"device", runner_.devices},
                    {"people", {"1"}},
                    {"angles", {"true"}}});
    jobs::JobListener silent;
    jobs::JobRequest{"body", options}.run(silent);
    std::vector<Rows> people;
    while (std::filesystem::exists(file_of(people.size() + 1)))
      people.push_back(io::read_joints(file_of(people.size() + 1)));
    return people;
  }

  /// Of the last run.
  [[nodiscard]] Path file_of(std::size_t number) const {
    return *folder_ / fmt::format("out_p{}.csv", number);
  }

  void add(std::string what, double value, std::string unit, std::string target, std::string detail = "") {
    bench_.add({std::move(what), name_, value, std::move(unit), std::move(target), std::move(detail)});
  }

  /// Each truth is compared with the one person who is nearest to it over the whole clip.
  void score(const std::string& what, Options options, const std::vector<Rows>& truths, std::string target) {
    double mean_mm = 0, worst_mm = 0;
    for (int seed = 0; seed < bench_.seeds; ++seed) {
      options["seed"] = {std::to_string(seed)};
      const std::vector<Rows> people = track(options);
      double sum = 0, frames = 0;
      for (const Rows& truth : truths) {
        double least = INFINITY;
        for (const Rows& rows : people) least = std::min(least, body::joint_error(rows, truth).limbs_mm);
        sum += least * static_cast<double>(truth.size());
        frames += static_cast<double>(truth.size());
        worst_mm = std::max(worst_mm, least);
      }
      mean_mm += sum / frames / bench_.seeds;
    }
    add(what, mean_mm, "mm", std::move(target),
        fmt::format("the worst person of {} seeds {:.1f} mm", bench_.seeds, worst_mm));
  }

 private:
  Bench& bench_;
  EngineOptions runner_;
  std::string name_;
  std::optional<io::TemporaryFolder> folder_;
};

std::vector<io::NumberRow> columns_of(const Path& file, const std::vector<std::string>& names) {
  return io::read_text_table(file, names, names.size()).numbers();
}

void score_knees(BodyRuns& runs, const Path& reference) {
  for (const char* column : {"left_knee_flexion_deg", "right_knee_flexion_deg"}) {
    const auto own = columns_of(runs.file_of(1), {"frame", column}),
               theirs = columns_of(reference, {"frame", column});
    double squares = 0;
    for (const io::NumberRow& row : theirs) {
      const auto index = static_cast<std::size_t>(*row.cells[0] - *own.front().cells[0]);
      squares += std::pow(own.at(index).cells[1].value_or(180) - *row.cells[1], 2);
    }
    runs.add(fmt::format("phones_walk, {}", column), std::sqrt(squares / static_cast<double>(theirs.size())),
             "RMS", "<= 7");
  }
}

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
  score_knees(runs, phones / "reference.csv");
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

  const auto dome_from = [&](int first, int second) {
    Options options = options_of(data / "tune/body/dome");
    options["views"] = {options["views"][first - 1], options["views"][second - 1]};
    options["cameras"] = {fmt::format("cam_0{}", first), fmt::format("cam_0{}", second)};
    return options;
  };
  runs.score("dome, cameras 1 and 4 against 2 and 3", dome_from(1, 4), runs.track(dome_from(2, 3)), "<= 55");
}

constexpr std::array rendered_clips{"walk", "run", "kick", "punch", "cartwheel"};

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

void start_failures(Bench& bench) {
  BodyRuns runs(bench, bench.runners().front());
  const auto masks_of = [](const Path& clip) {
    const jobs::FootageFiles files = silhouette_files(clip);
    return Options{{"rig", files.rig}, {"silhouettes", files.silhouettes}};
  };
  const auto count = [&](const std::string& what, int trials,
                         const std::function<double(int trial)>& error_mm) {
    std::vector<double> errors;
    for (int trial = 0; trial < trials; ++trial) errors.push_back(error_mm(trial));
    runs.add(what + ", over 40 mm",
             static_cast<double>(std::ranges::count_if(errors, [](double mm) { return mm > 40; })), "", "0",
             fmt::format("of {}; the worst is {:.1f} mm", trials, std::ranges::max(errors)));
  };
  count("seeds on cartwheel's masks", 64, [&](int seed) {
    Options options = masks_of(bench.data / "body/cartwheel");
    options["seed"] = {std::to_string(seed)};
    return body::joint_error(runs.track(options).at(0),
                             io::read_joints(bench.data / "body/cartwheel/truth.csv"))
        .limbs_mm;
  });

  // Forty frames from a random one on: as a clip of their own, or after a gap.
  for (const std::string inputs : {"masks", "views", "views with backgrounds", "views after a gap"}) {
    std::mt19937 random(1);
    count("random starts in " + inputs, 50, [&](int trial) {
      const Path clip = bench.data / "body" / rendered_clips[trial % rendered_clips.size()];
      Rows truth = io::read_joints(clip / "truth.csv");
      const int first = static_cast<int>(random() % (truth.size() - 40));
      truth = {truth.begin() + first, truth.begin() + first + 40};
      Options options =
          inputs == "masks" ? masks_of(clip) : options_of(clip, inputs.ends_with("backgrounds"));
      options["frames"] = {fmt::format("{}:{}", first, first + 40)};
      std::optional<EditedClip> edited;
      if (inputs.ends_with("gap")) {
        Cut cut;
        for (int frame = 0; frame < 80; ++frame)
          cut.push_back(frame < 20   ? std::optional(frame)
                        : frame < 40 ? std::nullopt
                                     : std::optional(first + frame - 40));
        for (body::JointsRow& row : truth) row.frame += 40 - first;
        options["views"] = edited.emplace(clip, cut).files().views;
        options.erase("frames");
      }
      return body::joint_error(runs.track(options).at(0), truth).limbs_mm;
    });
  }
}

void keypoint_speed(Bench& bench) {
  const Path balance = bench.data / "body/balance";
  for (const EngineOptions& runner : bench.runners()) {
    BodyRuns runs(bench, runner);
    for (const bool with_backgrounds : {true, false}) {
      const std::string name = with_backgrounds ? "balance with backgrounds" : "balance without";
      runs.track(options_of(balance, with_backgrounds));  // It builds the kernels.
      const double begin_us = trace_clock_us();
      const auto frames = static_cast<double>(runs.track(options_of(balance, with_backgrounds)).at(0).size());
      runs.add(name + ", file to file", 1e6 * frames / (trace_clock_us() - begin_us), "fps", ">= 15");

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
      runs.add(name + ", decoded frames to pose", ms, "ms", "<= 3", "the best of four passes");
    }
  }
}

}  // namespace marey::bench
