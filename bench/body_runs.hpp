// Runs of `marey body` from files to files.
#pragma once

#include <fmt/format.h>

#include "bench/body_clip.hpp"
#include "engine/body/joint_error.hpp"
#include "io/joints_reader.hpp"
#include "io/number_table.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/request.hpp"

namespace marey::bench {

using Rows = std::vector<body::JointsRow>;
using Options = std::map<std::string, std::vector<std::string>>;

inline Options options_of(const Path& clip, bool with_backgrounds = false) {
  const jobs::FootageFiles files = colour_files(clip);
  Options options{{"rig", files.rig}, {"views", files.views}};
  if (with_backgrounds) options["backgrounds"] = files.backgrounds;
  return options;
}

/// `digits` are the numbers of the cameras to keep.
inline Options with_cameras(Options options, std::string_view digits) {
  const std::vector<std::string> views = std::exchange(options["views"], {});
  for (const char digit : digits) {
    options["views"].push_back(views.at(digit - '1'));
    options["cameras"].push_back(fmt::format("cam_0{}", digit));
  }
  return options;
}

inline constexpr std::array rendered_clips{"walk", "run", "kick", "punch", "cartwheel"};

class BodyRuns {
 public:
  BodyRuns(Bench& bench, EngineOptions runner)
      : bench_(bench), runner_(std::move(runner)), name_(runner_name(Engine(runner_))) {}

  /// Each person's rows.
  std::vector<Rows> track(Options options, const std::vector<std::string>& more_endings = {}) {
    const Path folder = folder_.emplace().path();
    options.insert({{"out", {folder / "out.csv"}}, {"device", runner_.devices}, {"people", {"1"}}});
    for (const std::string& ending : more_endings) options["out"].push_back(folder / ("out" + ending));
    jobs::JobListener silent;
    jobs::JobRequest{"body", options}.run(silent);
    std::vector<Rows> people;
    while (std::filesystem::exists(file_of(people.size() + 1)))
      people.push_back(io::read_joints(file_of(people.size() + 1)));
    return people;
  }

  /// Of the last run.
  [[nodiscard]] Path file_of(std::size_t number, const std::string& ending = ".csv") const {
    return *folder_ / fmt::format("out_p{}{}", number, ending);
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

inline std::vector<io::NumberRow> columns_of(const Path& file, const std::vector<std::string>& names) {
  return io::read_text_table(file, names, names.size()).numbers();
}

}  // namespace marey::bench
