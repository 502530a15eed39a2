#include "io/export/motion_output.hpp"

namespace marey::io {

void MotionOutput::close_with_header(std::string_view header) {
  stream().seekp(0);
  append(header);
  TextOutput::close();
}

std::unique_ptr<MotionOutput> open_motion_output(const Path& path, const body::Body& body,
                                                 const ExportOptions& options) {
  std::error_code ignored;
  const std::string ending = ending_of(path);
  if (ending == ".csv" || std::filesystem::is_other(path, ignored)) return open_csv(path, body, options);
  if (ending == ".trc") return open_trc(path, body, options.frame_rate);
  if (ending == ".bvh") return open_bvh(path, body, options.frame_rate);
  if (ending == ".c3d") return open_c3d(path, body, options);
  if (ending == ".mot") return open_mot(path, body, options);
  if (ending == ".html") return open_trial_report(path, body, options.frame_rate);
  throw UsageError(path.string() + ": the ending must be .csv, .trc, .bvh, .c3d, .mot or .html");
}

}  // namespace marey::io
