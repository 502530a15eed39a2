// The viewer's sink: a job under one set of settings, whose outputs become layers and curves.
#pragma once

#include "jobs/graph_driver.hpp"
#include "viewer/playback/job_types.hpp"

namespace marey::viewer {

struct LayerInfo {
  std::string name;
  std::string help;
  bool is_shown = false;
};

/// Layers that the user has switched on or off. The others are as their job has them.
using LayerChoices = std::map<std::string, bool>;

struct SessionInfo : jobs::FrameInfo {
  double frame_rate = 25;
  std::vector<LayerInfo> layers{};
  std::vector<CurveInfo> curves{};
  std::string usual_out{};  ///< A name to offer for `--out`.
};

/// What it takes to go on from a frame: the job's state, and the layers that accumulate.
struct Checkpoint {
  using Layers = std::map<std::string, std::shared_ptr<const Content>>;

  std::shared_ptr<const jobs::SavedState> state;
  Layers accumulated;
};

class JobSession {
 public:
  struct Step {
    std::int64_t frame;
    std::optional<Checkpoint> before{};   ///< Where it was wanted and can be had.
    std::vector<float> readings{};        ///< One for each curve, person by person.
    std::function<FrameResult()> show{};  ///< Good for as long as the session lives.
  };

  /// Defines the job, and compiles it for the layers that are shown. A `seek` must follow.
  JobSession(Job& job, jobs::Run& run, jobs::DefinitionCache& cache, const LayerChoices& choices);

  [[nodiscard]] const SessionInfo& info() const { return info_; }

  /// Without a checkpoint, this frame is taken for the first. False if it does not fit the present settings.
  bool seek(std::int64_t frame, const Checkpoint* checkpoint,
            std::function<bool(std::int64_t)> wants_checkpoint);

  /// Nothing after the last frame. With `runs_ahead`, later frames are started too.
  std::optional<Step> next(bool runs_ahead);

  /// What the frames in flight leave, if the steps do not tell it anyway.
  std::optional<Checkpoint> halt();

 private:
  /// The last frame's pictures, which outlast a change of settings so that they need not go to the screen
  /// again.
  struct Pictures {
    io::Sources views;  ///< Of a job on several cameras.
    std::optional<std::int64_t> frame{};
    Raster raster{};
  };

  const Raster& pictures_of(const jobs::Frame& frame);
  FrameResult show(const jobs::Frame& frame, const Checkpoint::Layers& accumulated);

  jobs::Definition job_;
  jobs::GraphDriver graph_driver_{job_};
  jobs::Driver& driver_;
  SessionInfo info_;
  std::vector<const jobs::Output*> shown_;
  Checkpoint::Layers accumulated_;
  Pictures* pictures_ = nullptr;
};

}  // namespace marey::viewer
