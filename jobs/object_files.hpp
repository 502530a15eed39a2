// What `motion` and `background` both give: objects, masks and the overlay.
#pragma once

#include "engine/motion/objects.hpp"
#include "jobs/calls/routine.hpp"

namespace marey {

inline constexpr auto camera_header = "frame,time_s,h11,h12,h13,h21,h22,h23,h31,h32,h33,inliers,status\n";

Parameters clean_up_parameters(CleanUpOptions& options);

/// The objects in view, and the mask.
NamedTensors object_tensors(const Pending& result, const ObjectValues& values);

class ObjectFiles {
 public:
  ObjectFiles(JobRun& run, const Path& folder, bool saves_masks, const io::FrameSource& source,
              ObjectValues values);

  /// Only what is written is computed and read back.
  [[nodiscard]] std::vector<ValueId> wanted() const;
  [[nodiscard]] bool has_overlay() const { return overlay_ != nullptr; }

  /// The overlay is drawn on the frame's colours.
  void write(const io::Frames& frames, const Pending& result);

 private:
  JobRun& run_;
  ObjectValues values_;
  io::TextOutput& objects_;
  io::FrameFolderOutput* masks_;
  io::VideoOutput* overlay_;
  bool has_overflowed_ = false;
};

}  // namespace marey
