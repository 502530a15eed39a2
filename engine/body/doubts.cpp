#include "engine/body/doubts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/body/thresholds.hpp"

namespace marey::body {
namespace {

constexpr std::array limb_names{"left arm", "right arm", "left leg", "right leg"};

}  // namespace

bool fits_poorly(const PoseRow& row) { return row.state && row.confidence < thresholds.poor_overlap; }

std::array<bool, judged_limbs> doubtful_limbs(const PoseRow& row) {
  std::array<bool, judged_limbs> doubts{};
  for (int limb = 0; row.state && !fits_poorly(row) && limb < judged_limbs; ++limb)
    doubts.at(limb) = row.limb_confidence.at(limb) < thresholds.poor_limb_confidence;
  return doubts;
}

std::string describe_doubt(const PoseRow& row) {
  if (!row.state) return "not found";
  if (fits_poorly(row)) return "the body fits poorly";
  std::vector<const char*> names;
  for (int limb = 0; limb < judged_limbs; ++limb) {
    if (doubtful_limbs(row).at(limb)) names.push_back(limb_names.at(limb));
  }
  return names.empty() ? "" : fmt::format("distrust the {}", fmt::join(names, ", "));
}

void Doubts::FrameRanges::add(std::int64_t frame) {
  constexpr std::size_t max_listed = 8;
  if (!listed.empty() && listed.back().second + 1 == frame) {
    listed.back().second = frame;
  } else if (listed.size() < max_listed) {
    listed.emplace_back(frame, frame);
  } else {
    ++unlisted;
  }
}

std::string Doubts::FrameRanges::describe() const {
  std::vector<std::string> parts;
  parts.reserve(listed.size());
  for (const auto& [first, last] : listed)
    parts.push_back(first == last ? fmt::format("{}", first) : fmt::format("{}-{}", first, last));
  const bool is_one = listed.front().first == listed.back().second;
  return fmt::format("frame{} {}{}", is_one ? "" : "s", fmt::join(parts, ", "),
                     unlisted > 0 ? fmt::format(" and {} more", unlisted) : "");
}

void Doubts::add(const PoseRow& row) {
  if (!row.state) return nobody_.add(row.frame);
  if (row.is_filled) return filled_.add(row.frame);
  if (fits_poorly(row)) return poor_fit_.add(row.frame);
  for (int limb = 0; limb < judged_limbs; ++limb) {
    if (doubtful_limbs(row).at(limb)) limbs_.at(limb).add(row.frame);
  }
}

std::vector<std::string> Doubts::describe() const {
  std::vector<std::string> lines;
  if (!nobody_.listed.empty()) lines.push_back("nobody was found in " + nobody_.describe());
  if (!filled_.listed.empty()) lines.push_back("the poses are interpolated in " + filled_.describe());
  if (!poor_fit_.listed.empty())
    lines.push_back(
        fmt::format("distrust {}, where the body fits poorly; check the overlay", poor_fit_.describe()));
  for (int limb = 0; limb < judged_limbs; ++limb) {
    if (!limbs_.at(limb).listed.empty())
      lines.push_back(fmt::format("distrust the {} in {}", limb_names.at(limb), limbs_.at(limb).describe()));
  }
  return lines;
}

}  // namespace marey::body
