// How often `marey body` goes wrong, and whether it says so.
#include <future>
#include <random>

#include "bench/body_runs.hpp"

namespace marey::bench {
namespace {

/// Several at a time, each with runs of its own.
template <class Trial>
auto run_trials(Bench& bench, std::size_t count, const Trial& trial) {
  std::vector<std::invoke_result_t<Trial, BodyRuns&, std::size_t>> results(count);
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      BodyRuns runs(bench, bench.runners().front());
      for (std::size_t i = next++; i < count; i = next++) results[i] = trial(runs, i);
    });
  }
  for (auto& worker : workers) worker.get();
  return results;
}

Options masks_of(const Path& clip) {
  const jobs::FootageFiles files = silhouette_files(clip);
  return {{"rig", files.rig}, {"silhouettes", files.silhouettes}};
}

/// Forty frames from a random one on: as a clip of their own, or after a gap.
double error_after_start(BodyRuns& runs, const Path& clip, const std::string& inputs, std::size_t seed) {
  Rows truth = io::read_joints(clip / "truth.csv");
  const int first = static_cast<int>(std::mt19937(seed)() % (truth.size() - 40));
  truth = {truth.begin() + first, truth.begin() + first + 40};
  Options options = inputs == "masks" ? masks_of(clip) : options_of(clip, inputs.ends_with("backgrounds"));
  std::optional<EditedClip> edited;
  if (inputs.ends_with("gap")) {
    Cut cut(80);
    for (int frame = 0; frame < 20; ++frame) cut[frame] = frame;
    for (int frame = 0; frame < 40; ++frame) cut[40 + frame] = first + frame;
    for (body::JointsRow& row : truth) row.frame += 40 - first;
    options["views"] = edited.emplace(clip, cut).files().views;
  } else {
    options["frames"] = {fmt::format("{}:{}", first, first + 40)};
  }
  return body::joint_error(runs.track(options).at(0), truth).limbs_mm;
}

struct JudgedRun {
  Options options;
  Rows truth;
};

/// The first 100 frames of a clip: as it is, with few cameras, and with wrong lags or backgrounds.
void add_spoilt_runs(const Path& clip, const Rows& truth, std::vector<JudgedRun>& runs) {
  const auto add = [&](Options options, std::vector<std::string> lags = {}) {
    options["frames"] = {":100"};
    if (!lags.empty()) {
      lags.resize(options["views"].size(), "0");
      options["lags"] = lags;
    }
    runs.push_back({options, truth});
  };
  const Options plain = options_of(clip);
  add(plain);
  for (const char* cameras : {"12", "13", "24", "34"}) add(with_cameras(plain, cameras));
  add(plain, {"0", "12"});
  add(options_of(clip, true), {"0", "10", "0", "20"});
  add(with_cameras(plain, "12"), {"0", "6"});
  add(with_cameras(plain, "234"), {"0", "8", "16"});
  Options mixed_up = options_of(clip, true);
  std::swap(mixed_up["backgrounds"][0], mixed_up["backgrounds"][1]);
  add(mixed_up);
}

struct JudgedFrame {
  float worst_mm = 0;
  bool is_flagged = false;
};

std::vector<JudgedFrame> judge_frames(BodyRuns& runs, const JudgedRun& run) {
  const Rows rows = runs.track(run.options).at(0);
  const auto confidences = columns_of(runs.file_of(1), {"confidence"});
  std::vector<JudgedFrame> frames;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto truth = std::ranges::find(run.truth, rows[i].frame, &body::JointsRow::frame);
    if (!rows[i].joints || truth == run.truth.end() || !truth->joints) continue;
    JudgedFrame& frame = frames.emplace_back();
    frame.is_flagged = confidences[i].cells[0] < body::thresholds.poor_overlap;
    for (std::size_t joint = body::left_arm; joint < joint_names.size(); ++joint)
      frame.worst_mm =
          std::max(frame.worst_mm, 1e3F * length(rows[i].joints->at(joint) - truth->joints->at(joint)));
  }
  return frames;
}

}  // namespace

void start_failures(Bench& bench) {
  BodyRuns table(bench, bench.runners().front());
  const auto add = [&](const std::string& what, const std::vector<double>& errors) {
    table.add(what + ", over 40 mm",
              static_cast<double>(std::ranges::count_if(errors, [](double mm) { return mm > 40; })), "", "0",
              fmt::format("of {}; the worst is {:.1f} mm", errors.size(), std::ranges::max(errors)));
  };
  const Path clips = bench.data / "body";
  add("seeds on cartwheel's masks", run_trials(bench, 64, [&](BodyRuns& runs, std::size_t seed) {
        Options options = masks_of(clips / "cartwheel");
        options["seed"] = {std::to_string(seed)};
        return body::joint_error(runs.track(options).at(0), io::read_joints(clips / "cartwheel/truth.csv"))
            .limbs_mm;
      }));
  for (const std::string inputs : {"masks", "views", "views with backgrounds", "views after a gap"}) {
    add("random starts in " + inputs, run_trials(bench, 50, [&](BodyRuns& runs, std::size_t trial) {
          return error_after_start(runs, clips / rendered_clips[trial % rendered_clips.size()], inputs,
                                   trial);
        }));
  }
}

void body_confidence(Bench& bench) {
  std::vector<JudgedRun> spoilt;
  for (const Path name : rendered_clips)
    add_spoilt_runs(bench.data / "body" / name, io::read_joints(bench.data / "body" / name / "truth.csv"),
                    spoilt);
  add_spoilt_runs(bench.data / "body/balance", io::read_joints(bench.data / "body/balance/reference.csv"),
                  spoilt);
  const Path phones = bench.data / "tune/body/phones_walk";
  for (const char* lag : {"-4.7", "6", "-25"}) {
    spoilt.push_back({options_of(phones), io::read_joints(phones / "reference.csv")});
    spoilt.back().options["lags"] = {"0", lag};
  }

  const auto judged = run_trials(
      bench, spoilt.size(), [&](BodyRuns& runs, std::size_t i) { return judge_frames(runs, spoilt[i]); });
  BodyRuns table(bench, bench.runners().front());
  const auto add = [&](const char* what, float least_mm, float most_mm, const char* target) {
    int count = 0, flagged = 0;
    for (const std::vector<JudgedFrame>& frames : judged) {
      for (const auto& [worst_mm, is_flagged] : frames) {
        if (worst_mm < least_mm || worst_mm >= most_mm) continue;
        ++count;
        flagged += is_flagged ? 1 : 0;
      }
    }
    table.add(what, 100.0 * flagged / count, "%", target, fmt::format("{} of {}", flagged, count));
  };
  add("frames with a joint 200 mm off, flagged", 200, INFINITY, ">= 95");
  add("frames with all within 100 mm, flagged", 0, 100, "< 10");
}

}  // namespace marey::bench
