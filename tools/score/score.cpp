#include "tools/score/score.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include <algorithm>

#include "engine/body/joint_error.hpp"
#include "engine/flow/flow_error.hpp"
#include "io/float_images.hpp"
#include "io/flow_files.hpp"
#include "io/image_files.hpp"
#include "io/joints_reader.hpp"
#include "tools/score/masks.hpp"

namespace marey::tools {
namespace {

std::vector<Path> flow_files_in(const Path& folder) {
  std::vector<Path> files(std::filesystem::directory_iterator(folder), {});
  std::erase_if(files, [](const Path& file) {
    return (io::ending_of(file) != ".flo" && io::ending_of(file) != ".png") ||
           file.filename().string().starts_with('.');
  });
  std::ranges::sort(files);
  return files;
}

bool holds_flow(const Path& path) {
  const auto is_flow = [](const Path& file) {
    return io::ending_of(file) == ".flo" || (io::ending_of(file) == ".png" && exists(file) &&
                                             io::read_unchanged_image(file).type() == CV_16UC3);
  };
  if (!std::filesystem::is_directory(path)) return is_flow(path);
  const auto files = flow_files_in(path);
  return !files.empty() && is_flow(files.front());
}

/// Folders are paired by their files' names.
std::string describe_flow(const Path& result, const Path& truth) {
  flow::FlowError error;
  for (const Path& file : std::filesystem::is_directory(truth) ? flow_files_in(truth) : std::vector{truth}) {
    Path own = result;
    if (std::filesystem::is_directory(result)) {
      own /= file.stem().string() + ".flo";
      if (!exists(own)) own.replace_extension(".png");
      if (!exists(own))
        throw io::file_error(result,
                             fmt::format("it has no flow for the truth's {}", file.filename().string()));
    }
    const io::StoredFlow found = io::read_flow(own), wanted = io::read_flow(file);
    if (found.size != wanted.size) {
      throw io::file_error(own, fmt::format("its flow is {}x{}, but the truth's is {}x{}", found.size.width,
                                            found.size.height, wanted.size.width, wanted.size.height));
    }
    error.add(found.view(), wanted.view());
  }
  if (error.pixels() == 0)
    throw io::file_error(truth, "no pixel's flow is known both here and in the result");
  return error.describe();
}

std::string describe_disparity(const Path& result, const Path& truth, const DisparityTruth& options) {
  const cv::Mat found = io::read_disparity(result), wanted = io::read_disparity(truth, options.scale);
  const auto require_size = [&](const Path& path, const cv::Mat& image) {
    if (image.size() == wanted.size()) return;
    throw io::file_error(path, fmt::format("it is {}x{}, but the truth is {}x{}", image.cols, image.rows,
                                           wanted.cols, wanted.rows));
  };
  require_size(result, found);
  cv::Mat mask;
  if (!options.mask.empty()) {
    cv::extractChannel(io::read_unchanged_image(options.mask), mask, 0);
    require_size(options.mask, mask = mask >= 255);
  }
  const io::DisparityError error = io::disparity_error(found, wanted, mask);
  if (error.pixels == 0) throw io::file_error(truth, "no pixel that counts has a disparity in it");
  return fmt::format(
      "{:.2f}% of {} pixels are over 1 px off; mean error {:.3f} px; {:.2f}% are over 3 px off",
      100 * error.bad_share, error.pixels, error.mean_px, 100 * error.far_share);
}

bool is_trc(const Path& path) { return io::ending_of(path) == ".trc"; }

std::string describe_joints(const Path& result, const Path& truth) {
  const bool by_time = is_trc(result) || is_trc(truth);
  const auto read = [&](const Path& path) {
    auto rows = io::read_joints(path);
    if (by_time &&
        !std::ranges::all_of(rows, [](const body::JointsRow& row) { return std::isfinite(row.time_s); }))
      throw io::file_error(path, "every row needs a time_s to be compared with a TRC file");
    return rows;
  };
  auto found = read(result);
  auto wanted = read(truth);
  if (by_time) body::pair_by_time(found, wanted);

  const body::JointError error = body::joint_error(found, wanted);
  if (error.frames == 0) throw io::file_error(truth, "it has no frame with joints");
  if (!by_time) return error.describe();
  const bool is_mixed = is_trc(result) != is_trc(truth);
  const body::TurnedError best =
      is_mixed ? body::error_under_best_turn(found, wanted) : body::TurnedError{error, ""};

  std::string text = best.error.describe();
  if (is_mixed) text += fmt::format("; with the result's (x, y, z) taken as {}", best.turn);

  // A TRC stands upright on its floor, so it is shifted or tilted against a rig that does not.
  const body::JointError aligned = body::error_after_alignment(found, wanted);
  if (best.error.all_mm < 100 || aligned.all_mm > best.error.all_mm / 3) return text;
  return fmt::format("{}\nthe two differ in origin or axes; after a rigid alignment: {}", text,
                     aligned.describe());
}

}  // namespace

std::string describe_score(const Path& result, const Path& truth, const DisparityTruth& disparity,
                           int offset) {
  if (io::ending_of(result) == ".pfm") return describe_disparity(result, truth, disparity);
  if (disparity.scale > 0 || !disparity.mask.empty())
    throw UsageError("--truth-scale and --mask are for disparity in a .pfm file");
  if (io::ending_of(result) == ".bvh" || io::ending_of(result) == ".c3d")
    throw io::file_error(result, "joints are scored from CSV or TRC");
  const bool has_joints = io::ending_of(result) == ".csv" || is_trc(result);
  if (has_joints) return describe_joints(result, truth);
  return holds_flow(result) || holds_flow(truth) ? describe_flow(result, truth)
                                                 : describe_masks(result, truth, offset);
}

}  // namespace marey::tools
