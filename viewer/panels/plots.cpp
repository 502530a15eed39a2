#include "viewer/panels/plots.hpp"

#include <fmt/format.h>

#include "viewer/frame/widgets.hpp"

namespace marey::viewer {
namespace {

/// Pairs of frame and value, with NaN at gaps. A long clip is thinned to one frame for each pixel column.
std::vector<std::pair<std::int64_t, float>> samples_of(const Curves& curves, std::size_t curve,
                                                       const FrameAxis& axis) {
  const auto step =
      std::max<std::int64_t>(static_cast<std::int64_t>(axis.steps() / (axis.right - axis.left)), 1);
  std::vector<std::pair<std::int64_t, float>> samples;
  for (auto at = curves.begin(); at != curves.end();
       at = step == 1 ? std::next(at) : curves.lower_bound(at->first + step)) {
    if (curve >= at->second.size()) continue;
    if (!samples.empty() && at->first > samples.back().first + 8 * step) samples.emplace_back(at->first, NAN);
    samples.emplace_back(at->first, at->second[curve]);
  }
  return samples;
}

ImU32 tint_of(const CurveInfo& curve, std::size_t place_in_lane) {
  if (place_in_lane < 2 && curve.name.starts_with("left")) return colour::orange;
  if (place_in_lane < 2 && curve.name.starts_with("right")) return colour::accent;
  return place_in_lane == 0 ? colour::teal : colour::of_id(static_cast<int>(place_in_lane));
}

}  // namespace

bool Plots::shows(const CurveInfo& curve) const {
  return chosen_.contains(curve.name) ? chosen_.at(curve.name) : curve.is_shown;
}

void Plots::jump_to_worst() {
  if (!session_.now().info) return;
  const auto& curves = session_.now().info->curves;
  const auto own = std::ranges::find(curves, true, &CurveInfo::is_quality);
  if (own == curves.end()) return;
  const std::size_t quality = session_.first_reading() + (own - curves.begin());
  if (visited_.empty() || visited_.back() != session_.playhead()) visited_.clear();

  constexpr int stretch = 10;
  std::optional<std::pair<float, std::int64_t>> worst;
  for (const auto& [frame, readings] : session_.curves()) {
    const auto is_near = [own = frame](std::int64_t other) { return std::abs(other - own) < stretch; };
    if (quality >= readings.size() || std::isnan(readings[quality]) || std::ranges::any_of(visited_, is_near))
      continue;
    if (!worst || readings[quality] < worst->first) worst = {readings[quality], frame};
  }
  if (!worst) return visited_.clear();
  session_.pause_at(visited_.emplace_back(worst->second));
}

void Plots::show_choice() {
  const auto& curves = session_.now().info->curves;
  if (curves.size() > 2) {
    if (button("Plots…", "Choose what is plotted")) ImGui::OpenPopup("curves");
    if (ImGui::BeginPopup("curves")) {
      for (const CurveInfo& curve : curves) {
        if (bool is_shown = shows(curve); ImGui::Checkbox(curve.name.c_str(), &is_shown))
          chosen_[curve.name] = is_shown;
        name_item("plot " + curve.name);
      }
      ImGui::EndPopup();
    }
  }
  if (std::ranges::any_of(curves, &CurveInfo::is_quality) &&
      button("Worst", "Jump to the frame of least confidence so far; again, to the next worst (W)",
             !session_.curves().empty()))
    jump_to_worst();
  const Skeletons* people = session_.now().result ? session_.now().result->first<Skeletons>() : nullptr;
  if (people != nullptr && people->are_numbered)
    label(fmt::format("person {}", session_.person), colour::of_person(session_.person));
}

void Plots::show() {
  show_choice();
  const auto& curves = session_.now().info->curves;
  std::vector<std::vector<std::size_t>> lanes;  // Adjacent curves with the same unit share a lane.
  for (std::size_t i = 0; i < curves.size(); ++i) {
    if (!shows(curves[i])) continue;
    const bool joins =
        !lanes.empty() && !curves[i].unit.empty() && curves[lanes.back().front()].unit == curves[i].unit;
    (joins ? lanes.back() : lanes.emplace_back()).push_back(i);
  }

  const FrameAxis axis = FrameAxis::in_panel(session_.frames());
  const float top = ImGui::GetWindowPos().y + px(6), height = ImGui::GetWindowHeight() - px(8);
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const float each = height / static_cast<float>(lanes.size()),
                from = std::floor(top + each * static_cast<float>(i));
    show_lane(lanes[i], axis, {axis.left, from, axis.right, from + each - px(4)});
  }

  const float x = std::floor(axis.x_of(session_.playhead()));
  ImGui::GetWindowDrawList()->AddLine({x, top}, {x, top + height - px(4)},
                                      colour::faded(colour::white, 0.7F));
  invisible_button("plot", {axis.left, top}, {axis.right - axis.left, std::max(height, 1.0F)});
  const std::int64_t pointed = axis.frame_at(ImGui::GetMousePos().x);
  if (ImGui::IsItemActive() && pointed != session_.playhead()) session_.pause_at(pointed);
}

void Plots::show_lane(const std::vector<std::size_t>& curves, const FrameAxis& axis, ImRect lane) {
  const auto& infos = session_.now().info->curves;
  struct Line {
    std::vector<std::pair<std::int64_t, float>> samples;
    ImU32 tint;
  };
  std::vector<Line> lines;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const ImU32 tint = tint_of(infos[curves[i]], i);
    const std::size_t reading = session_.first_reading() + curves[i];
    if (session_.compares())
      lines.push_back({samples_of(session_.kept()->curves(), reading, axis), colour::faded(tint, 0.35F)});
    lines.push_back({samples_of(session_.curves(), reading, axis), tint});
  }
  float low = INFINITY, high = -INFINITY;
  for (const Line& line : lines) {
    for (const auto& [frame, value] : line.samples) {
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
  }

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(lane.Min, lane.Max, colour::well, px(3));
  for (const auto& [samples, tint] : lines) {
    for (const auto& [frame, value] : samples) {
      const float share = high > low ? (value - low) / (high - low) : 0.5F;
      if (std::isnan(value)) {
        draw.PathStroke(tint, 0, px(1.5F));
      } else {
        draw.PathLineTo({axis.x_of(frame), ImLerp(lane.Max.y - px(3), lane.Min.y + px(3), share)});
      }
    }
    draw.PathStroke(tint, 0, px(1.5F));
  }

  const std::string& unit = infos[curves.front()].unit;
  const float small = 0.8F * ImGui::GetFontSize();
  if (high > low && lane.GetHeight() > 2.5F * small) {
    draw.AddText(nullptr, small, lane.Min + ImVec2(px(3), 0), colour::dim,
                 (short_number(high) + unit).c_str());
    draw.AddText(nullptr, small, {lane.Min.x + px(3), lane.Max.y - small}, colour::dim,
                 (short_number(low) + unit).c_str());
  }

  const auto here = session_.curves().find(session_.playhead());
  const float line_height =
      std::min(ImGui::GetFontSize(), lane.GetHeight() / static_cast<float>(curves.size()) + px(2));
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const std::size_t reading = session_.first_reading() + curves[i];
    const float value =
        here != session_.curves().end() && reading < here->second.size() ? here->second[reading] : NAN;
    const std::string figure = std::isnan(value) ? "–"
                               : unit.empty()    ? short_number(value)
                                                 : fmt::format("{:.0f}{}", value, unit);
    const float y =
        lane.GetCenter().y + line_height * (static_cast<float>(i) - 0.5F * static_cast<float>(curves.size()));
    const auto put = [&](const std::string& text, float right, ImU32 tint) {
      const float width = ImGui::CalcTextSize(text.c_str()).x * line_height / ImGui::GetFontSize();
      draw.AddText(nullptr, line_height, ImFloor(ImVec2(right - width, y)), tint, text.c_str());
    };
    put(infos[curves[i]].name, lane.Min.x - px(56), tint_of(infos[curves[i]], i));
    put(figure, lane.Min.x - px(8), colour::text);
  }
}

}  // namespace marey::viewer
