// What the takes of `body` and `hull` both show: the views, the silhouettes and the hull.
#pragma once

#include "engine/multiview/box.hpp"
#include "jobs/footage_files.hpp"
#include "jobs/job_session.hpp"

namespace marey {

class FootageStills {
 public:
  static inline const std::string silhouettes_layer = "silhouettes";
  static inline const std::string hull_layer = "hull";

  FootageStills(JobRun& run, const FootageFiles& files, const io::Footage& footage, bool with_greys);

  /// The layer of the silhouettes, and that of the hull.
  static std::vector<LayerInfo> layers(bool shows_hull);

  /// Once the footage's lags are settled.
  void set_room(float metres_per_unit, const body::Ground& ground);
  [[nodiscard]] const Room& room() const { return *room_; }

  void build(const SessionInfo& outline, GridCounts counts, FusionRule rule);

  /// Starts on the layers of one frame; `place` is in the rig's unit. Nothing if they take no work.
  std::optional<Pending> submit(const io::Frames& frames, const GridPlace& place);

  /// With the pictures alone.
  FrameResult still_of(std::int64_t frame, double time_s);

  void add_layers(FrameResult& still, const io::Frames& frames, const GridPlace& place,
                  const std::optional<Pending>& result, bool outlines_hull) const;

  [[nodiscard]] PipelineReport report() const { return pipeline_ ? pipeline_->report() : PipelineReport(); }

 private:
  JobRun& run_;
  const io::Footage& footage_;
  bool with_greys_;
  io::Sources pictures_;
  std::shared_ptr<const Room> room_;
  float metres_per_unit_ = 1;
  FrameResult bare_;

  std::optional<Engine> engine_;
  std::optional<Pipeline> pipeline_;
  std::optional<Value<GreySet>> silhouettes_;  ///< If they are shown.
  std::optional<Value<Voxels>> grid_;          ///< Likewise.
  GridCounts counts_{};
};

}  // namespace marey
