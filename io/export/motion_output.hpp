// Tracked poses as files for other programs. docs/exports.md describes the formats.
#pragma once

#include <memory>

#include "engine/body/body.hpp"
#include "engine/body/pose_row.hpp"
#include "io/outputs.hpp"

namespace marey::io {

struct ExportOptions {
  double frame_rate = 30;
  bool angles = false;           ///< In CSV only.
  bool limb_confidence = false;  ///< In CSV only.
  bool fills_gaps = false;       ///< Then the formats that can do so mark the filled rows.
};

class MotionOutput : public TextOutput {
 public:
  using TextOutput::TextOutput;

  /// Once, before the first row.
  virtual void begin(const body::Ground& ground) = 0;

  /// Rows come in order, and all have the same shape.
  virtual void write(const body::PoseRow& row) = 0;

 protected:
  void append(std::string_view bytes) { TextOutput::write(bytes); }

  /// Puts a header that knows the counts over the first one, which must be as long.
  void close_with_header(std::string_view header);
};

std::unique_ptr<MotionOutput> open_csv(const Path& path, const body::Body& body,
                                       const ExportOptions& options);
std::unique_ptr<MotionOutput> open_trc(const Path& path, const body::Body& body, double frame_rate);
std::unique_ptr<MotionOutput> open_bvh(const Path& path, const body::Body& body, double frame_rate);
std::unique_ptr<MotionOutput> open_c3d(const Path& path, const body::Body& body,
                                       const ExportOptions& options);
std::unique_ptr<MotionOutput> open_mot(const Path& path, const body::Body& body,
                                       const ExportOptions& options);
std::unique_ptr<MotionOutput> open_trial_report(const Path& path, const body::Body& body, double frame_rate);

/// The ending picks the format. A pipe or a device gets CSV.
std::unique_ptr<MotionOutput> open_motion_output(const Path& path, const body::Body& body,
                                                 const ExportOptions& options);

}  // namespace marey::io
