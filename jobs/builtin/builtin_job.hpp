#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

/// A job that also uses the private side of its `JobGraph`.
class BuiltinJob : public Job {
 public:
  void define(JobGraph& job) final {
    auto& definition = static_cast<Definition&>(job);
    definition.is_builtin = true;
    define_builtin(definition);
  }

 protected:
  using enum Parameter::Role;

  virtual void define_builtin(Definition& job) = 0;
};

std::unique_ptr<Job> make_corners_job(), make_track_job(), make_motion_job(), make_background_job(),
    make_stabilise_job(), make_segment_job(), make_flow_job(), make_filter_job(), make_keypoints_job(),
    make_body_job(), make_hull_job(), make_features_job(), make_register_job(), make_stereo_job(),
    make_depth_job(), make_calibrate_job(), make_rig_job(), make_demo_job();

/// In the order of `marey --help`.
inline constexpr std::array builtin_jobs{
    make_corners_job,   make_track_job,    make_motion_job,   make_background_job, make_stabilise_job,
    make_segment_job,   make_flow_job,     make_filter_job,   make_keypoints_job,  make_body_job,
    make_hull_job,      make_features_job, make_register_job, make_stereo_job,     make_depth_job,
    make_calibrate_job, make_rig_job,      make_demo_job};

/// Several tables as one.
inline Parameters joined(std::initializer_list<Parameters> tables) {
  Parameters all;
  for (const Parameters& table : tables) all.insert(all.end(), table.begin(), table.end());
  return all;
}

/// For the viewer, which folds them under that heading.
inline Parameters grouped(const std::string& heading, Parameters table) {
  for (Parameter& parameter : table) parameter.group = heading;
  return table;
}

/// The same for those of a table that are named.
inline Parameters grouped(const std::string& heading, const std::set<std::string>& names, Parameters table) {
  for (Parameter& parameter : table) {
    if (names.contains(parameter.name)) parameter.group = heading;
  }
  return table;
}

/// A file in an output folder; nothing if no folder is given.
inline std::string within(const std::string& folder, const char* name) {
  return folder.empty() ? "" : (Path(folder) / name).string();
}

}  // namespace marey::jobs
