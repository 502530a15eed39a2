// The clips of data/body, opened as the jobs open them.
#pragma once

#include "bench/bench.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/capture/silhouette_capture.hpp"

namespace marey::bench {

/// The views cam01.mp4... with background01..., if there are any.
jobs::FootageFiles colour_files(const Path& folder);

/// The folders cam1... or FG1..., or the videos mask01.mkv...; and any views.
jobs::FootageFiles silhouette_files(const Path& folder);

/// Calls `work` as a job, on the device that the options choose.
void as_job(const EngineOptions& runner, const std::function<void(jobs::Run&)>& work);

/// What `marey body` takes on this engine.
body::TrackerOptions default_tracker(const Engine& engine);

/// Which frame of the original each frame of an edited clip shows; the empty scene for none.
using Cut = std::vector<std::optional<int>>;

/// Colour footage that is edited into a folder of its own, which lasts as long as this.
class EditedClip {
 public:
  EditedClip(const Path& original, const Cut& cut, double rate_factor = 1);
  ~EditedClip();
  EditedClip(const EditedClip&) = delete;
  EditedClip& operator=(const EditedClip&) = delete;

  [[nodiscard]] const jobs::FootageFiles& files() const { return files_; }

 private:
  Path folder_;
  jobs::FootageFiles files_;
};

}  // namespace marey::bench
