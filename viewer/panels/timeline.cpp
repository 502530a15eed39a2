#include "viewer/panels/timeline.hpp"

#include <fmt/format.h>

#include "io/text.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/playback/span_log.hpp"

namespace marey::viewer {
namespace {

constexpr double kept_us = 5e6;
constexpr std::size_t max_bars_in_a_lane = 8000;

/// A sort key that orders lanes as a frame passes through them.
std::pair<int, std::string> rank_of(const std::string& lane) {
  constexpr std::array marks{"frames", "reader", "host", "upload", "compute", "tasks", "download"};
  const auto* mark =
      std::ranges::find_if(marks, [&](const char* word) { return lane.find(word) != std::string::npos; });
  return {static_cast<int>(mark - marks.begin()), io::natural_key(lane)};
}

std::string in_units(double time_us) {
  return time_us < 1e3 ? fmt::format("{:.3g} µs", time_us)
                       : fmt::format("{} ms", short_number(time_us / 1e3));
}

}  // namespace

ImU32 colour_of(Activity activity) {
  constexpr std::array colours{colour::rgb(0x5b9cf0), colour::rgb(0xf0a848), colour::rgb(0x5fcf86),
                               colour::rgb(0xc98cf0)};
  return colours.at(static_cast<std::size_t>(activity));
}

void Timeline::add(const std::vector<Span>& spans) {
  for (const Span& span : spans) {
    auto lane = std::ranges::find(lanes_, span.lane, &Lane::name);
    if (lane == lanes_.end()) {
      const auto later = std::ranges::upper_bound(lanes_, rank_of(span.lane), {},
                                                  [](const Lane& other) { return rank_of(other.name); });
      lane = lanes_.insert(later, {span.lane});
    }
    const bool is_frame = span.lane == SpanLog::frames_lane;
    if (lane->bars.size() == max_bars_in_a_lane) lane->bars.pop_front();
    lane->bars.push_back({span.begin_us, span.end_us, is_frame ? nullptr : &*names_.insert(span.name).first,
                          span.frame, span.bytes, span.activity});
    if (!is_frame && !span.lane.starts_with("reader")) latest_us_ = std::max(latest_us_, span.end_us);
  }
  // Remove the lanes of threads that have ended, and of a device that is no longer used.
  if (follows_)
    std::erase_if(lanes_, [&](const Lane& lane) { return lane.bars.back().end_us < latest_us_ - kept_us; });
}

std::vector<std::string> Timeline::lane_names() const {
  std::vector<std::string> names;
  for (const Lane& lane : lanes_) names.push_back(lane.name);
  return names;
}

float Timeline::x_of(double time_us, ImRect area) const {
  return area.Max.x -
         static_cast<float>(std::clamp((end_us_ - time_us) / width_us_, -1.0, 2.0)) * area.GetWidth();
}

void Timeline::show(double frame_ms, bool is_playing) {
  // While playing, scroll only a few times a second, or the timeline would be unreadable.
  constexpr double standing_time_us = 3e5;
  if (follows_ && (!is_playing || trace_clock_us() - moved_us_ > standing_time_us)) {
    if (!has_own_width_) width_us_ = std::max(4e3 * frame_ms, 500.0);
    end_us_ = latest_us_ + 0.02 * width_us_;
    moved_us_ = trace_clock_us();
  }

  const ImVec2 corner = ImGui::GetCursorScreenPos(), room = ImGui::GetContentRegionAvail();
  const float ruler = ImGui::GetFrameHeight(), names = px(112);
  if (room.x < names + 8 || room.y < ruler + 8) return;
  if (ImGui::Checkbox("live", &follows_)) has_own_width_ = false;
  name_item("live");
  tooltip("Follow the latest work. Drag the timeline to hold it, and scroll to zoom.");

  const ImRect area(corner + ImVec2(names, 0), corner + room);
  invisible_button("lanes", area.Min, area.GetSize());
  const bool is_hovered = ImGui::IsItemHovered() && !ImGui::IsItemActive();
  steer(area);

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(area.Min + ImVec2(0, ruler), area.Max, colour::well, px(3));
  draw_ruler(area);
  const float height = std::min(
      (room.y - ruler - px(2)) / static_cast<float>(std::max<std::size_t>(lanes_.size(), 1)), px(24));
  const float letters = std::min(ImGui::GetFontSize(), height + px(1));
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const float top = area.Min.y + ruler + px(2) + height * static_cast<float>(i);
    draw.AddText(nullptr, letters, ImFloor(ImVec2(corner.x, top + (height - letters) / 2)), colour::dim,
                 lanes_[i].name.c_str());
    ImGui::PushClipRect(area.Min, area.Max, true);
    draw_lane(
        lanes_[i],
        {area.Min.x, std::floor(top), area.Max.x, std::floor(top + height - std::min(px(2), height / 6))},
        is_hovered);
    ImGui::PopClipRect();
  }
}

void Timeline::steer(ImRect area) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemActive() && io.MouseDelta.x != 0) {
    end_us_ -= io.MouseDelta.x / area.GetWidth() * width_us_;
    follows_ = false;
  }
  if (!ImGui::IsItemHovered() || io.MouseWheel == 0) return;
  const double before_us =
      std::exchange(width_us_, std::clamp(width_us_ * std::pow(0.75, io.MouseWheel), 20.0, kept_us));
  end_us_ += (area.Max.x - io.MousePos.x) / area.GetWidth() * (width_us_ - before_us);
  has_own_width_ = true;
}

void Timeline::draw_ruler(ImRect area) const {
  double step_us = 1;
  for (int i = 0; step_us / width_us_ * area.GetWidth() < px(90); ++i) step_us *= i % 3 == 1 ? 2.5 : 2;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  for (int i = 0; i * step_us < width_us_; ++i) {
    const float x = std::floor(x_of(end_us_ - width_us_ + i * step_us, area));
    draw.AddLine({x, area.Min.y + px(10)}, {x, area.Max.y}, colour::faded(colour::line, 0.6F));
    if (x + px(56) < area.Max.x)
      draw.AddText({x + px(4), area.Min.y + px(3)}, colour::dim,
                   i == 0 ? "0" : in_units(i * step_us).c_str());
  }
}

/// Draws bars from right to left, and skips those that fall on a pixel that is already drawn.
void Timeline::draw_lane(const Lane& lane, ImRect area, bool is_hovered) const {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  float drawn_to = INFINITY;
  for (auto latest = lane.bars.rbegin(); latest != lane.bars.rend(); ++latest) {
    const Bar& bar = *latest;
    if (bar.end_us < end_us_ - 2 * width_us_) break;
    if (bar.begin_us > end_us_ || bar.end_us < end_us_ - width_us_) continue;
    const float left = std::floor(x_of(bar.begin_us, area));
    const float right = std::max(std::floor(x_of(bar.end_us, area)) - 1, left + 1);
    if (std::exchange(drawn_to, left) == left) continue;

    const ImRect place(std::max(left, area.Min.x), area.Min.y, right, area.Max.y);
    const bool is_decoding = lane.name.starts_with("reader");
    const ImU32 tint = bar.name == nullptr ? colour::line
                       : is_decoding       ? colour::dim
                                           : colour_of(bar.activity);
    draw.AddRectFilled(place.Min, place.Max, tint);
    const auto name = [&] { return bar.name != nullptr ? *bar.name : fmt::format("frame {}", bar.frame); };
    if (place.GetWidth() > px(26) && place.GetHeight() > px(9)) {
      const ImVec4 clip(place.Min.x, place.Min.y, place.Max.x - px(2), place.Max.y);
      const float letters = std::min(0.88F * ImGui::GetFontSize(), place.GetHeight() + px(1));
      draw.AddText(nullptr, letters, ImFloor(ImVec2(place.Min.x + px(3), place.GetCenter().y - letters / 2)),
                   bar.name != nullptr ? colour::backdrop : colour::text, name().c_str(), nullptr, 0, &clip);
    }
    if (is_hovered && place.Contains(ImGui::GetMousePos())) {
      draw.AddRect(place.Min, place.Max, colour::white);
      ImGui::SetTooltip("%s\n%s%s", name().c_str(), in_units(bar.end_us - bar.begin_us).c_str(),
                        bar.bytes > 0
                            ? fmt::format(", {} bytes", short_number(static_cast<double>(bar.bytes))).c_str()
                            : "");
    }
  }
}

}  // namespace marey::viewer
