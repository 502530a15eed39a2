// COLMAP's text and binary models. A COLMAP image is one of our cameras, and a COLMAP camera is its lens.
// Each image holds its own pose, so the rigs and frames files of newer versions are not needed.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "engine/geometry/rodrigues.hpp"
#include "io/rigs/formats.hpp"

namespace marey::io {
namespace {

/// Its parameters are the focal lengths, the principal point, and distortions.
struct Model {
  /// Those that we can represent have their distortions in OpenCV's order.
  enum Kind { ordinary, fisheye, unsupported };

  std::string_view name;
  int focal_lengths, distortions;
  Kind kind;

  [[nodiscard]] int parameters() const { return focal_lengths + 2 + distortions; }
};

/// In the order of their numbers in a binary model.
constexpr std::array<Model, 18> models{{{"SIMPLE_PINHOLE", 1, 0, Model::ordinary},
                                        {"PINHOLE", 2, 0, Model::ordinary},
                                        {"SIMPLE_RADIAL", 1, 1, Model::ordinary},
                                        {"RADIAL", 1, 2, Model::ordinary},
                                        {"OPENCV", 2, 4, Model::ordinary},
                                        {"OPENCV_FISHEYE", 2, 4, Model::fisheye},
                                        {"FULL_OPENCV", 2, 8, Model::ordinary},
                                        {"FOV", 2, 1, Model::unsupported},
                                        {"SIMPLE_RADIAL_FISHEYE", 1, 1, Model::fisheye},
                                        {"RADIAL_FISHEYE", 1, 2, Model::fisheye},
                                        {"THIN_PRISM_FISHEYE", 2, 8, Model::unsupported},
                                        {"RAD_TAN_THIN_PRISM_FISHEYE", 2, 12, Model::unsupported},
                                        {"SIMPLE_DIVISION", 1, 1, Model::unsupported},
                                        {"DIVISION", 2, 1, Model::unsupported},
                                        {"SIMPLE_FISHEYE", 1, 0, Model::fisheye},
                                        {"FISHEYE", 2, 0, Model::fisheye},
                                        {"EUCM", 2, 2, Model::unsupported},
                                        {"EQUIRECTANGULAR", 0, 0, Model::unsupported}}};

struct ColmapLens {
  int line;  ///< 0 in a binary file.
  std::string model;
  std::vector<double> numbers;  ///< Width, height and parameters.
};

std::map<double, ColmapLens> read_lens_lines(const Path& path) {
  std::map<double, ColmapLens> lenses;
  for_each_data_line(path, [&](const FileLocation& place, std::string_view line) {
    const auto words = split_words(line);
    if (words.size() < 4) throw place.fault("it must be CAMERA_ID MODEL WIDTH HEIGHT PARAMS...");
    const ColmapLens lens{place.line, std::string(words[1]),
                          place.numbers("it", std::span(words).subspan(2))};
    if (!lenses.emplace(place.number("CAMERA_ID", words[0]), lens).second) {
      throw place.fault(fmt::format("CAMERA_ID {} is given twice", words[0]));
    }
  });
  return lenses;
}

Intrinsics intrinsics_of(const Path& path, const ColmapLens& lens) {
  const FileLocation place{path, "", lens.line};
  const auto* model = std::ranges::find(models, lower_case(lens.model),
                                        [](const Model& one) { return lower_case(std::string(one.name)); });
  if (model == models.end() || model->kind == Model::unsupported) {
    throw place.fault(
        fmt::format("the camera model {} is not supported; use OPENCV or OPENCV_FISHEYE, or run "
                    "colmap image_undistorter",
                    lens.model));
  }
  const auto p = std::span(lens.numbers).subspan(2);
  const int f = model->focal_lengths;
  if (const int count = model->parameters(); std::ssize(p) != count) {
    throw place.fault(fmt::format("{} has {} parameters, but must have {}", lens.model, p.size(), count));
  }
  constexpr double first_pixel_centre = 0.5;
  return {place,
          {lens.numbers[0], lens.numbers[1]},
          {p[0], 0, p[f] - first_pixel_centre, 0, p[f - 1], p[f + 1] - first_pixel_centre, 0, 0, 1},
          {p.begin() + f + 2, p.end()},
          model->kind == Model::fisheye};
}

Extrinsics extrinsics_of(const FileLocation& place, const std::vector<double>& pose) {
  const cv::Quatd turn(pose[0], pose[1], pose[2], pose[3]);
  if (std::abs(turn.norm() - 1) > 0.01) {
    throw place.fault(
        fmt::format("the quaternion is not a rotation: its length is {:.3g}, not 1", turn.norm()));
  }
  const auto rotation = rotation_vector(turn);
  return {place, {rotation.begin(), rotation.end()}, {pose[4], pose[5], pose[6]}};
}

/// Recognises a POINTS2D line by its content, not its position, because editors and scripts drop empty ones.
bool is_points_line(std::string_view line) {
  const auto words = split_words(line, 12);
  if (words.size() % 3 != 0 || words[2].find_first_of(".,") != std::string_view::npos) return false;
  return words.size() < 12 || parse_number(std::string(words[9]), true).has_value();
}

/// Takes a model's images, and gives them as cameras in natural order.
class ColmapImages {
 public:
  ColmapImages(Path lenses_path, std::map<double, ColmapLens> lenses)
      : lenses_path_(std::move(lenses_path)), lenses_(std::move(lenses)) {}

  /// `place` has the image's name.
  void add(const FileLocation& place, double camera_id, const std::vector<double>& pose) {
    if (in_order_.size() == max_rig_cameras)
      throw place.fault(fmt::format("a rig may have at most {} cameras", max_rig_cameras));
    const auto lens = lenses_.find(camera_id);
    if (lens == lenses_.end())
      throw place.fault(fmt::format("CAMERA_ID {} is not in {}", camera_id, lenses_path_.string()));
    in_order_.emplace(
        natural_key(place.camera),
        CameraEntry{place.camera, intrinsics_of(lenses_path_, lens->second), extrinsics_of(place, pose)});
  }

  [[nodiscard]] RigEntries rig(const char* format) const {
    RigEntries rig{format};
    for (const auto& [key, camera] : in_order_) rig.cameras.push_back(camera);
    return rig;
  }

 private:
  Path lenses_path_;
  std::map<double, ColmapLens> lenses_;
  std::multimap<std::string, CameraEntry> in_order_;
};

/// Reads a binary file from front to back.
class ColmapBytes {
 public:
  ColmapBytes(const Path& path, std::uintmax_t max_bytes)
      : path_(path), file_(path, max_bytes), rest_(file_.bytes()) {}

  std::string_view take(std::uint64_t count, std::size_t item_bytes = 1) {
    if (count > rest_.size() / item_bytes)
      throw file_error(path_, "the file is cut short, or is not of a binary COLMAP model");
    const std::string_view taken = rest_.substr(0, count * item_bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Number>
  Number next() {
    static_assert(std::endian::native == std::endian::little);
    Number number{};
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  /// Reads doubles, with the same checks as for numbers in a text file.
  std::vector<double> numbers(int count) {
    std::vector<double> values(count);
    for (double& value : values) value = FileLocation{path_}.number("it", fmt::format("{}", next<double>()));
    return values;
  }

  std::string name() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return std::string(text);
  }

  void require_end() const {
    if (!rest_.empty()) throw file_error(path_, "the file holds more than it announces, so it is damaged");
  }

 private:
  Path path_;
  MappedFile file_;
  std::string_view rest_;
};

std::map<double, ColmapLens> read_binary_lenses(const Path& path) {
  ColmapBytes bytes(path, max_text_file_bytes);
  std::map<double, ColmapLens> lenses;
  for (auto left = bytes.next<std::uint64_t>(); left > 0; --left) {
    const auto id = bytes.next<std::uint32_t>();
    const auto number = bytes.next<std::uint32_t>();
    if (number >= models.size())
      throw file_error(path, fmt::format("the camera model number {} is not known", number));
    ColmapLens lens{0, std::string(models.at(number).name), std::vector<double>(2)};
    for (double& side : lens.numbers) side = static_cast<double>(bytes.next<std::uint64_t>());
    std::ranges::copy(bytes.numbers(models.at(number).parameters()), std::back_inserter(lens.numbers));
    if (!lenses.emplace(id, lens).second)
      throw file_error(path, fmt::format("CAMERA_ID {} is given twice", id));
  }
  bytes.require_end();
  return lenses;
}

}  // namespace

RigEntries read_colmap(const Path& cameras_path, const Path& images_path) {
  ColmapImages images(cameras_path, read_lens_lines(cameras_path));
  bool follows_image = false;
  const auto add_image = [&](const FileLocation& line_place, std::string_view line) {
    follows_image = !(follows_image && is_points_line(line));
    if (!follows_image) return;
    const auto words = split_words(line, 10);
    if (words.size() < 10) throw line_place.fault("it must be IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME");
    const FileLocation place{images_path, std::string(words[9]), line_place.line};
    images.add(place, place.number("CAMERA_ID", words[8]),
               place.numbers("its pose", std::span(words).subspan(1, 7)));
  };
  for_each_data_line(images_path, add_image, max_colmap_images_bytes);
  return images.rig("COLMAP text");
}

RigEntries read_colmap_binary(const Path& cameras_path, const Path& images_path) {
  // The points make up nearly all of the file, and are passed over unread.
  constexpr std::uintmax_t max_bytes = std::uintmax_t{16} << 30;
  constexpr std::size_t point_bytes = 2 * sizeof(double) + sizeof(std::uint64_t);
  ColmapImages images(cameras_path, read_binary_lenses(cameras_path));
  ColmapBytes bytes(images_path, max_bytes);
  for (auto left = bytes.next<std::uint64_t>(); left > 0; --left) {
    bytes.take(sizeof(std::uint32_t));  // The image's id.
    const std::vector<double> pose = bytes.numbers(7);
    const auto camera_id = bytes.next<std::uint32_t>();
    images.add({images_path, bytes.name()}, camera_id, pose);
    bytes.take(bytes.next<std::uint64_t>(), point_bytes);
  }
  bytes.require_end();
  return images.rig("COLMAP binary");
}

}  // namespace marey::io
