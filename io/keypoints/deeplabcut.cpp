// DeepLabCut's CSV: rows that begin with scorer, individuals (for several), bodyparts and coords, and then a
// row for each frame.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/keypoints/keypoint_files.hpp"
#include "io/text.hpp"

namespace marey::io {
namespace {

constexpr std::uintmax_t max_deeplabcut_bytes = std::uintmax_t{4} << 30;
constexpr std::size_t max_deeplabcut_line_bytes = 1 << 20;

/// Projects name their own parts, so the usual spellings are all taken: left_knee, LKnee, knee_l and so on.
/// DeepLabCut's own human model calls the right side 1, and the left 2.
std::optional<int> keypoint_named(std::string name) {
  using namespace keypoints;
  name = lower_case(std::move(name));
  std::erase_if(name, [](char c) { return c == '_' || c == ' ' || c == '-' || c == '.'; });
  if (name == "nose") return nose;
  const std::pair<std::string, int> parts[] = {
      {"shoulder", left_shoulder}, {"elbow", left_elbow},   {"wrist", left_wrist}, {"hip", left_hip},
      {"knee", left_knee},         {"ankle", left_ankle},   {"heel", left_heel},   {"toe", left_toe},
      {"bigtoe", left_toe},        {"footindex", left_toe}, {"ear", left_ear},     {"eye", left_eye}};
  const std::pair<std::string, bool> sides[] = {{"left", true},   {"l", true},  {"2", true},
                                                {"right", false}, {"r", false}, {"1", false}};
  for (const auto& [part, left] : parts) {
    for (const auto& [side, is_left] : sides) {
      if (name == side + part || name == part + side) return is_left ? left : opposite[left];
    }
  }
  return std::nullopt;
}

class DeepLabCutFile final : public KeypointFiles {
 public:
  explicit DeepLabCutFile(const Path& path) : path_(path), file_(path, max_deeplabcut_bytes) {
    std::string_view text = file_.bytes();
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (text.substr(0, 64).find('\0') != std::string_view::npos)
      throw file_error(path, "this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
    int line = 0;
    read_header(text, line);
    while (!text.empty()) {
      const std::string_view row = next_line(text, line);
      if (row.find_first_not_of(" \t,;\"") == std::string_view::npos) continue;
      const auto number =
          parse_number(split_cells(row.substr(0, row.find(separator_)), separator_).at(0), false);
      if (!number || !(*number >= 0 && *number < max_keypoint_frames) || *number != std::floor(*number))
        throw file_error(path, fmt::format("line {} does not begin with a frame's number", line));
      if (!rows_.emplace(static_cast<std::int64_t>(*number), std::pair(row, line)).second)
        throw file_error(path, fmt::format("line {}: frame {} comes twice", line, *number));
    }
    if (rows_.empty()) throw file_error(path, "it has no frames");
  }

  [[nodiscard]] std::int64_t frame_count() const override { return rows_.rbegin()->first + 1; }
  [[nodiscard]] std::vector<Path> paths() const override { return {path_}; }

  [[nodiscard]] std::vector<keypoints::Pose2D> read(std::int64_t frame) const override {
    const auto row = rows_.find(frame);
    if (row == rows_.end()) return {};
    const int line = row->second.second;
    const std::vector<std::string> cells = split_cells(row->second.first, separator_);
    if (cells.size() < width_ || std::any_of(cells.begin() + static_cast<std::ptrdiff_t>(width_), cells.end(),
                                             [](const std::string& cell) { return !cell.empty(); }))
      throw file_error(
          path_, fmt::format("line {} has {} cells, but the header has {}", line, cells.size(), width_));
    const auto number = [&](std::size_t column) -> double {
      if (cells[column].empty() || lower_case(cells[column]) == "nan") return NAN;
      if (const auto value = parse_number(cells[column], separator_ != ',')) return *value;
      throw file_error(path_, fmt::format("line {}: cell {} is not a number", line, column + 1));
    };
    std::vector<keypoints::Pose2D> poses;
    for (const auto& [name, columns] : people_) {
      keypoints::Pose2D pose;
      for (const auto& [keypoint, own] : columns)
        pose[keypoint] = point_from_file(number(own[0]), number(own[1]), own[2] > 0 ? number(own[2]) : 1);
      if (keypoints::apparent_stature(pose) > 0) poses.push_back(pose);
    }
    return poses;
  }

 private:
  std::string_view next_line(std::string_view& text, int& line) const {
    const std::string_view row = take_line(text);
    ++line;
    if (row.size() > max_deeplabcut_line_bytes)
      throw file_error(path_, fmt::format("line {} is too long", line));
    return row;
  }

  void read_header(std::string_view& text, int& line) {
    std::map<std::string, std::vector<std::string>> rows;
    while (!rows.contains("coords") && !text.empty() && line < 16) {
      const std::string_view row = next_line(text, line);
      const std::size_t first = row.find_first_of(",;\t");
      if (first == std::string_view::npos) continue;
      separator_ = row[first];
      const std::vector<std::string> cells = split_cells(row, separator_);
      rows[lower_case(cells.at(0))] = cells;
    }
    if (!rows.contains("coords") || !rows.contains("bodyparts"))
      throw file_error(path_,
                       "it lacks the rows 'bodyparts' and 'coords', so it is not a CSV file of DeepLabCut's");

    const auto cell = [&](const char* row, std::size_t column) {
      return column < rows[row].size() ? rows[row][column] : std::string();
    };
    for (std::size_t column = 1; column < rows["coords"].size(); ++column) {
      constexpr std::array coordinates{"x", "y", "likelihood"};
      const auto* coordinate = std::ranges::find(coordinates, lower_case(cell("coords", column)));
      if (!cell("coords", column).empty()) width_ = column + 1;
      const auto keypoint = keypoint_named(cell("bodyparts", column));
      if (keypoint && coordinate != coordinates.end())
        people_[cell("individuals", column)][*keypoint].at(coordinate - coordinates.begin()) = column;
    }
    for (auto& [name, columns] : people_)
      std::erase_if(columns,
                    [](const auto& entry) { return std::min(entry.second[0], entry.second[1]) == 0; });
    std::erase_if(people_, [](const auto& person) {
      return !std::ranges::all_of(keypoints::trunk_keypoints,
                                  [&](int keypoint) { return person.second.contains(keypoint); });
    });
    if (people_.empty()) {
      throw file_error(
          path_,
          "its body parts are no layout that Marey knows; name them left_shoulder, right_shoulder, "
          "left_hip and right_hip, and likewise any elbow, wrist, knee, ankle, heel and toe");
    }
    if (people_.size() > max_people_in_file)
      throw file_error(
          path_, fmt::format("it has {} people, and the limit is {}", people_.size(), max_people_in_file));
  }

  Path path_;
  MappedFile file_;
  char separator_ = ',';
  std::size_t width_ = 0;
  /// By name and keypoint: the columns of x, y and the likelihood, or 0.
  std::map<std::string, std::map<int, std::array<std::size_t, 3>>> people_;
  std::map<std::int64_t, std::pair<std::string_view, int>> rows_;  ///< By frame, with their lines' numbers.
};

}  // namespace

std::unique_ptr<KeypointFiles> open_deeplabcut(const Path& path) {
  return std::make_unique<DeepLabCutFile>(path);
}

}  // namespace marey::io
