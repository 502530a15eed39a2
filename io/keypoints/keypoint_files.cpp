#include "io/keypoints/keypoint_files.hpp"

#include <algorithm>

namespace marey::io {

std::unique_ptr<KeypointFiles> open_keypoints(const Path& input) {
  const std::string ending = ending_of(input);
  if (ending == ".h5" || ending == ".pickle")
    throw file_error(input,
                     "Marey reads DeepLabCut's CSV files; analyze_videos writes them with save_as_csv=True");
  const bool is_table = ending == ".csv" || ending == ".tsv" || ending == ".txt";
  return is_table && !std::filesystem::is_directory(input) ? open_deeplabcut(input) : open_openpose(input);
}

keypoints::ImagePoint point_from_file(double x, double y, double confidence) {
  constexpr double far_outside = 4.0 * max_image_side;
  if (!(std::abs(x) < far_outside && std::abs(y) < far_outside && confidence > 0) || (x == 0 && y == 0))
    return {};
  return {{static_cast<float>(x), static_cast<float>(y)}, static_cast<float>(std::min(confidence, 1.0))};
}

}  // namespace marey::io
