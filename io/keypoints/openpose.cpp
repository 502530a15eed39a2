#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

#include "io/keypoints/keypoint_files.hpp"

namespace marey::io {
namespace {

using namespace keypoints;

constexpr int absent = -1;

/// Each layout's points in their order, by how many it has.
const std::map<std::size_t, std::vector<int>>& layouts() {
  static const auto all = [] {
    const std::vector<int> body_25{nose,          absent,      right_shoulder, right_elbow, right_wrist,
                                   left_shoulder, left_elbow,  left_wrist,     absent,      right_hip,
                                   right_knee,    right_ankle, left_hip,       left_knee,   left_ankle,
                                   right_eye,     left_eye,    right_ear,      left_ear,    left_toe,
                                   absent,        left_heel,   right_toe,      absent,      right_heel};
    const std::vector<int> coco_17{nose,          left_eye,       right_eye,  left_ear,    right_ear,
                                   left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist,
                                   right_wrist,   left_hip,       right_hip,  left_knee,   right_knee,
                                   left_ankle,    right_ankle};
    std::vector<int> halpe_26 = coco_17;
    halpe_26.insert(halpe_26.end(),
                    {absent, absent, absent, left_toe, right_toe, absent, absent, left_heel, right_heel});
    return std::map<std::size_t, std::vector<int>>{{25, body_25}, {17, coco_17}, {26, halpe_26}};
  }();
  return all;
}

/// Python writes a missing number as NaN, which JSON does not have.
nlohmann::json parse_json(const Path& path) {
  std::string text = read_text_file(path), strict;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find("NaN", copied)) != std::string::npos; copied = at + 3)
    strict.append(text, copied, at - copied).append("null");
  try {
    return nlohmann::json::parse(strict.append(text, copied));
  } catch (const nlohmann::json::parse_error& error) {
    throw file_error(path,
                     fmt::format("this is not JSON: it is damaged or cut short at byte {}", error.byte));
  } catch (const nlohmann::json::exception&) {
    throw file_error(path, "it holds a number that is too large");
  }
}

Pose2D pose_from(const Path& path, const nlohmann::json& numbers) {
  const auto layout = layouts().find(numbers.size() / 3);
  if (numbers.size() % 3 != 0 || layout == layouts().end()) {
    throw file_error(
        path, fmt::format("a person has {} numbers, which is no layout that Marey knows; have the detector "
                          "write BODY_25 (75), COCO-17 (51) or Halpe-26 (78)",
                          numbers.size()));
  }
  const auto number = [&](std::size_t index) {
    if (!numbers[index].is_number() && !numbers[index].is_null())
      throw file_error(path, "pose_keypoints_2d must hold only numbers");
    return numbers[index].is_null() ? double{NAN} : numbers[index].get<double>();
  };
  Pose2D pose;
  for (std::size_t i = 0; i < layout->second.size(); ++i) {
    if (layout->second[i] != absent)
      pose[layout->second[i]] = point_from_file(number(3 * i), number(3 * i + 1), number(3 * i + 2));
  }
  const auto is_tiny = [](const ImagePoint& point) {
    return std::max(std::abs(point.at.x), std::abs(point.at.y)) <= 1.5F;
  };
  if (apparent_stature(pose) > 0 && std::ranges::all_of(pose, is_tiny))
    throw file_error(path, "its keypoints are not in pixels; run OpenPose with --keypoint_scale 0");
  return pose;
}

/// The last number in a file's name.
std::optional<std::int64_t> number_in(const Path& path) {
  const std::string stem = path.stem().string();
  const std::size_t end = stem.find_last_of("0123456789") + 1;
  const std::size_t begin = end == 0 ? 0 : stem.find_last_not_of("0123456789", end - 1) + 1;
  std::int64_t number = 0;
  const bool is_read = std::from_chars(stem.data() + begin, stem.data() + end, number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

class OpenPoseFiles final : public KeypointFiles {
 public:
  explicit OpenPoseFiles(const Path& input) {
    std::vector<Path> found;
    if (std::filesystem::is_directory(input)) {
      std::error_code error;
      found.assign(std::filesystem::directory_iterator(input, error), {});
      if (error) throw file_error(input, error.message());
    } else {
      found = std::filesystem::exists(input) ? std::vector{input} : expand_glob(input);
      if (found.empty()) require_readable(input);
    }
    std::erase_if(found, [](const Path& path) {
      return ending_of(path) != ".json" || path.filename().string().starts_with('.') || !number_in(path);
    });
    if (found.empty())
      throw file_error(
          input,
          "there are no numbered .json files; give a folder of OpenPose's, or a CSV file of DeepLabCut's");

    for (const Path& path : in_natural_order(std::move(found))) {
      const std::int64_t number = *number_in(path);
      if (number >= max_keypoint_frames)
        throw file_error(path,
                         fmt::format("its name ends in {}, which is too large for a frame's number", number));
      if (const auto [other, is_new] = files_.emplace(number, path); !is_new) {
        throw file_error(
            input,
            fmt::format("{} and {} are both of frame {}; keep each camera's files in a folder of its own",
                        other->second.filename().string(), path.filename().string(), number));
      }
    }
  }

  [[nodiscard]] std::int64_t frame_count() const override { return files_.rbegin()->first + 1; }

  [[nodiscard]] std::vector<Pose2D> read(std::int64_t frame) const override {
    const auto file = files_.find(frame);
    return file != files_.end() ? read_openpose_file(file->second) : std::vector<Pose2D>();
  }

  [[nodiscard]] std::vector<Path> paths() const override {
    std::vector<Path> all;
    for (const auto& [number, path] : files_) all.emplace_back(path);
    return all;
  }

 private:
  std::map<std::int64_t, Path> files_;
};

}  // namespace

std::unique_ptr<KeypointFiles> open_openpose(const Path& input) {
  return std::make_unique<OpenPoseFiles>(input);
}

std::vector<Pose2D> read_openpose_file(const Path& path) {
  const nlohmann::json file = parse_json(path);
  const auto people = file.find("people");
  if (people == file.end() || !people->is_array())
    throw file_error(path, "it has no list of \"people\", so it is not in OpenPose's format");
  if (people->size() > max_people_in_file)
    throw file_error(
        path, fmt::format("it has {} people, and the limit is {}", people->size(), max_people_in_file));
  std::vector<Pose2D> poses;
  for (const nlohmann::json& person : *people) {
    // Pose2Sim leaves an empty entry for someone who is not in this frame.
    const auto numbers = person.find("pose_keypoints_2d");
    if (person.is_object() &&
        (person.empty() || (numbers != person.end() && numbers->is_array() && numbers->empty())))
      continue;
    if (numbers == person.end() || !numbers->is_array())
      throw file_error(path, "a person has no list pose_keypoints_2d");
    if (const Pose2D pose = pose_from(path, *numbers); apparent_stature(pose) > 0) poses.push_back(pose);
  }
  return poses;
}

std::array<ImagePoint, body_25_points> body_25_of(const Pose2D& pose) {
  constexpr int neck = 1, middle_hip = 8;
  std::array<ImagePoint, body_25_points> points;
  std::ranges::transform(layouts().at(body_25_points), points.begin(),
                         [&](int keypoint) { return keypoint != absent ? pose[keypoint] : ImagePoint{}; });
  const auto between = [&](int a, int b) {
    return ImagePoint{0.5F * (pose[a].at + pose[b].at), std::min(pose[a].confidence, pose[b].confidence)};
  };
  points[neck] = between(left_shoulder, right_shoulder);
  points[middle_hip] = between(left_hip, right_hip);
  std::ranges::replace(points, 0.0F, ImagePoint{}, &ImagePoint::confidence);
  return points;
}

std::string openpose_json(std::span<const NumberedPose> people) {
  std::vector<std::string> entries;
  for (const auto& [id, pose] : people) {
    std::vector<std::string> points;
    for (const auto& [at, confidence, depth] : body_25_of(pose))
      points.push_back(confidence > 0 ? fmt::format("{:.2f},{:.2f},{:.3f}", at.x, at.y, confidence)
                                      : "0,0,0");
    entries.push_back(
        fmt::format(R"({{"person_id":[{}],"pose_keypoints_2d":[{}]}})", id, fmt::join(points, ",")));
  }
  return fmt::format(R"({{"version":1.3,"people":[{}]}})"
                     "\n",
                     fmt::join(entries, ","));
}

}  // namespace marey::io
