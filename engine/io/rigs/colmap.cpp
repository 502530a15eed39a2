// COLMAP's text model. Its images are our cameras, and its cameras are their lenses.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/geometry/rodrigues.hpp"
#include "engine/io/rigs/data_lines.hpp"
#include "engine/io/rigs/formats.hpp"

namespace marey {
namespace {

/// Its parameters are the focal lengths, the principal point, and distortions in OpenCV's order.
struct Model {
  std::string_view name;
  int focal_lengths, distortions;
  bool fisheye;
};

constexpr std::array<Model, 11> models{{{"simple_pinhole", 1, 0, false},
                                        {"pinhole", 2, 0, false},
                                        {"simple_radial", 1, 1, false},
                                        {"radial", 1, 2, false},
                                        {"opencv", 2, 4, false},
                                        {"full_opencv", 2, 8, false},
                                        {"simple_fisheye", 1, 0, true},
                                        {"fisheye", 2, 0, true},
                                        {"simple_radial_fisheye", 1, 1, true},
                                        {"radial_fisheye", 1, 2, true},
                                        {"opencv_fisheye", 2, 4, true}}};

struct LensLine {
  int line;
  std::string model;
  std::vector<double> numbers;  ///< Width, height and parameters.
};

std::map<double, LensLine> read_lens_lines(const Path& path) {
  std::map<double, LensLine> lenses;
  for_each_data_line(path, [&](const Place& place, std::string_view line) {
    const auto words = split_words(line);
    if (words.size() < 4) throw place.fault("it must be CAMERA_ID MODEL WIDTH HEIGHT PARAMS...");
    const LensLine lens{place.line, std::string(words[1]), place.numbers("it", std::span(words).subspan(2))};
    if (!lenses.emplace(place.number("CAMERA_ID", words[0]), lens).second) {
      throw place.fault(fmt::format("CAMERA_ID {} is given twice", words[0]));
    }
  });
  return lenses;
}

Intrinsics intrinsics_of(const Path& path, const LensLine& lens) {
  const Place place{path, "", lens.line};
  const auto* model = std::ranges::find(models, lower_case(lens.model), &Model::name);
  if (model == models.end()) {
    throw place.fault(
        fmt::format("the camera model {} is not supported; use OPENCV or OPENCV_FISHEYE, or run "
                    "colmap image_undistorter",
                    lens.model));
  }
  const auto p = std::span(lens.numbers).subspan(2);
  const int f = model->focal_lengths;
  if (const int count = f + 2 + model->distortions; std::ssize(p) != count) {
    throw place.fault(fmt::format("{} has {} parameters, but must have {}", lens.model, p.size(), count));
  }
  constexpr double first_pixel_centre = 0.5;
  return {place,
          {lens.numbers[0], lens.numbers[1]},
          {p[0], 0, p[f] - first_pixel_centre, 0, p[f - 1], p[f + 1] - first_pixel_centre, 0, 0, 1},
          {p.begin() + f + 2, p.end()},
          model->fisheye};
}

Extrinsics extrinsics_of(const Place& place, const std::vector<double>& pose) {
  const cv::Quatd turn(pose[0], pose[1], pose[2], pose[3]);
  if (std::abs(turn.norm() - 1) > 0.01) {
    throw place.fault(
        fmt::format("the quaternion is not a rotation: its length is {:.3g}, not 1", turn.norm()));
  }
  const auto rotation = rotation_vector(turn);
  return {place, {rotation.begin(), rotation.end()}, {pose[4], pose[5], pose[6]}};
}

/// Told by its look, not its position, because editors and scripts drop the empty ones.
bool is_points_line(std::string_view line) {
  const auto words = split_words(line, 12);
  if (words.size() % 3 != 0 || words[2].find_first_of(".,") != std::string_view::npos) return false;
  return words.size() < 12 || parse_number(std::string(words[9]), true).has_value();
}

}  // namespace

RigEntries read_colmap(const Path& cameras_path, const Path& images_path) {
  const auto lenses = read_lens_lines(cameras_path);
  std::multimap<std::string, CameraEntry> in_order;
  bool follows_image = false;
  const auto add_image = [&](const Place& line_place, std::string_view line) {
    follows_image = !(follows_image && is_points_line(line));
    if (!follows_image) return;
    const auto words = split_words(line, 10);
    if (words.size() < 10) throw line_place.fault("it must be IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME");
    if (in_order.size() == most_rig_cameras) {
      throw line_place.fault(fmt::format("a rig may have at most {} cameras", most_rig_cameras));
    }
    const Place place{images_path, std::string(words[9]), line_place.line};
    const auto lens = lenses.find(place.number("CAMERA_ID", words[8]));
    if (lens == lenses.end()) {
      throw place.fault(fmt::format("CAMERA_ID {} is not in {}", words[8], cameras_path.string()));
    }
    in_order.emplace(
        natural_key(place.camera),
        CameraEntry{place.camera, intrinsics_of(cameras_path, lens->second),
                    extrinsics_of(place, place.numbers("its pose", std::span(words).subspan(1, 7)))});
  };
  for_each_data_line(images_path, add_image, most_colmap_images_bytes);
  RigEntries rig{"COLMAP text"};
  for (auto& [key, camera] : in_order) rig.cameras.push_back(std::move(camera));
  return rig;
}

}  // namespace marey
