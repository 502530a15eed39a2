// Reading back a trial's .mot file and report, for the tests and the benchmarks.
#pragma once

#include <map>
#include <regex>
#include <span>

#include "engine/body/joints.hpp"
#include "io/number_table.hpp"
#include "io/text.hpp"

namespace marey::test {

using MotColumns = std::map<std::string, std::vector<double>>;

inline MotColumns read_mot(const Path& path) {
  const std::string text = io::read_text_file(path);
  const auto lines = io::split_lines(std::string_view(text).substr(text.find("endheader")));
  const auto names = io::split_words(lines.at(1));
  MotColumns columns;
  for (const std::string_view line : std::span(lines).subspan(2)) {
    for (std::size_t i = 0; const std::string_view word : io::split_words(line))
      columns[std::string(names.at(i++))].push_back(std::stod(std::string(word)));
  }
  return columns;
}

/// In degrees RMS, by the reference's column, such as "left_knee_flexion_deg". Its frames that the .mot lacks
/// count as 90 degrees.
inline std::map<std::string, double> leg_angle_errors(const MotColumns& mot, const Path& reference) {
  std::map<std::string, double> errors;
  const std::vector<double>& times = mot.at("time");
  for (const std::string side : {"left", "right"}) {
    for (const auto& [own, theirs] : {std::pair{"hip_flexion_", "_hip_flexion_deg"},
                                      {"knee_angle_", "_knee_flexion_deg"},
                                      {"ankle_angle_", "_ankle_dorsiflexion_deg"}}) {
      const auto rows = io::read_text_table(reference, {"time_s", side + theirs}, 2).numbers();
      double squares = 0;
      for (const auto& [line, cells] : rows) {
        const auto time = std::ranges::lower_bound(times, *cells[0] - 0.004);
        const bool is_there = time != times.end() && *time < *cells[0] + 0.004;
        squares +=
            std::pow(is_there ? mot.at(own + side.substr(0, 1))[time - times.begin()] - *cells[1] : 90, 2);
      }
      errors[side + theirs] = std::sqrt(squares / static_cast<double>(rows.size()));
    }
  }
  return errors;
}

struct ReportedStep {
  bool is_left;
  int strike_frame;
  std::optional<int> toe_off_frame;
  double length_m;
};

inline std::vector<ReportedStep> read_reported_steps(const Path& path) {
  const std::string html = io::read_text_file(path);
  const std::regex row(
      R"(>(left|right)</td><td>(\d+)</td><td>[^<]*</td><td>(\d*)</td><td>[^<]*</td><td>([\d.]+)<)");
  std::vector<ReportedStep> steps;
  for (std::sregex_iterator match(html.begin(), html.end(), row), end; match != end; ++match) {
    steps.push_back({match->str(1) == "left", std::stoi(match->str(2)),
                     match->length(3) > 0 ? std::optional(std::stoi(match->str(3))) : std::nullopt,
                     std::stod(match->str(4))});
  }
  return steps;
}

/// Of a straight walk: the frames in which each ankle is furthest ahead of the pelvis, and whether it is the
/// left.
inline std::map<int, bool> true_heel_strikes(std::span<const body::JointsRow> truth) {
  constexpr int reach = 15, margin = 4;
  const Vec3 ahead = truth.back().joints->front() - truth.front().joints->front();
  std::map<int, bool> strikes;
  for (const int leg : {body::left_leg, body::right_leg}) {
    const auto lead = [&](const body::JointsRow& row) {
      return dot(row.joints->at(leg + 2) - row.joints->front(), ahead);
    };
    for (int i = margin; i + margin < std::ssize(truth); ++i) {
      const auto near =
          truth.first(std::min<std::size_t>(i + reach, truth.size())).subspan(std::max(i - reach, 0));
      if (std::ranges::max_element(near, {}, lead)->frame == truth[i].frame)
        strikes[static_cast<int>(truth[i].frame)] = leg == body::left_leg;
    }
  }
  return strikes;
}

}  // namespace marey::test
