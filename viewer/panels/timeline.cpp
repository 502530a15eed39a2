#include "viewer/panels/timeline.hpp"

#include <fmt/format.h>

#include "io/text.hpp"
#include "scheduler/trace_writer.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/playback/span_log.hpp"

namespace marey::viewer {
namespace {

constexpr double kept_us = 5e6;
constexpr std::size_t max_bars_in_a_lane = 8000;

bool is_host_thread(const std::string& lane) { return lane.starts_with("host"); }

std::string describe_bar(const std::string& name, Span::Kind kind, double us, std::size_t bytes) {
  const char* what = kind == Span::Kind::worker   ? "a share of "
                     : kind == Span::Kind::launch ? "the launch of "
                     : kind == Span::Kind::kernel ? "kernel "
                                                  : "";
  return fmt::format("{}{}\n{}{}", what, name, io::time_text(us / 1e3),
                     bytes > 0 ? ", " + io::bytes_text(static_cast<double>(bytes)) : "");
}

ImU32 bar_colour(Span::Kind kind, Activity activity) {
  if (kind == Span::Kind::decoding || kind == Span::Kind::other) return colour::dim;
  if (kind == Span::Kind::launch) return colour::yellow;
  return colour::faded(colour_of(activity), kind == Span::Kind::worker ? 0.75F : 1);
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
      const auto later =
          std::ranges::upper_bound(lanes_, detail::lane_order(span.lane), {},
                                   [](const Lane& other) { return detail::lane_order(other.name); });
      lane = lanes_.insert(later, {span.lane});
    }
    const bool is_frame = span.lane == SpanLog::frames_lane;
    if (lane->bars.size() == max_bars_in_a_lane) lane->bars.pop_front();
    lane->bars.push_back({span.begin_us, span.end_us, is_frame ? nullptr : &*names_.insert(span.name).first,
                          span.frame, span.bytes, span.kind, span.activity});
    if (span.kind == Span::Kind::task || span.kind == Span::Kind::step || span.kind == Span::Kind::transfer)
      latest_us_ = std::max(latest_us_, span.end_us);
    if (span.kind == Span::Kind::kernel) latest_kernel_us_ = span.end_us;
    if (span.kind == Span::Kind::step) latest_step_us_ = span.end_us;
  }
  // Remove the lanes of threads that have ended, and of a device that is no longer used.
  if (follows_)
    std::erase_if(lanes_, [&](const Lane& lane) { return lane.bars.back().end_us < latest_us_ - kept_us; });
}

std::vector<std::pair<std::string, int>> Timeline::lanes() const {
  std::vector<std::pair<std::string, int>> all;
  for (const Lane& lane : lanes_) all.emplace_back(lane.name, lane.in_sight);
  return all;
}

float Timeline::x_of(double time_us, ImRect area) const {
  return area.Max.x -
         static_cast<float>(std::clamp((end_us_ - time_us) / width_us_, -1.0, 2.0)) * area.GetWidth();
}

void Timeline::show(double frame_ms, bool is_playing) {
  // While playing, scroll only a few times a second, or the timeline would be unreadable.
  constexpr double standing_time_us = 3e5;
  if (follows_ && (!is_playing || trace_clock_us() - moved_us_ > standing_time_us)) {
    if (!has_own_width_) width_us_ = std::max((is_playing ? 4e3 : 1.6e3) * frame_ms, 500.0);
    // A fast device has its kernels timed in only some frames, and those are the ones to show.
    const bool has_kernels = latest_kernel_us_ && latest_step_us_ > latest_us_ - 2e3 * frame_ms;
    end_us_ = std::min(latest_us_, has_kernels ? *latest_kernel_us_ + 1e3 * frame_ms : latest_us_) +
              0.02 * width_us_;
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
  draw_lanes(corner.x, {area.Min + ImVec2(0, ruler + px(2)), area.Max}, is_hovered);
}

/// However many host threads there are, they take the room of four lanes.
void Timeline::draw_lanes(float left, ImRect area, bool is_hovered) {
  const auto threads = static_cast<float>(std::ranges::count_if(lanes_, is_host_thread, &Lane::name));
  const float rows = static_cast<float>(lanes_.size()) - threads + std::min(threads, 4.0F);
  const float row_height = std::min(area.GetHeight() / std::max(rows, 1.0F), px(24));
  const float letters = std::min(ImGui::GetFontSize(), row_height + px(1));
  float top = area.Min.y, named_to = top;
  for (Lane& lane : lanes_) {
    const bool is_thin = is_host_thread(lane.name) && threads > 4;
    const float height = is_thin ? row_height * 4 / threads : row_height;
    if (!is_thin || top >= named_to - 0.5F) {
      ImGui::GetWindowDrawList()->AddText(nullptr, letters,
                                          ImFloor(ImVec2(left, top + (row_height - letters) / 2)),
                                          colour::dim, lane.name.c_str());
      named_to = top + (is_thin ? 2.0F : 1.0F) * row_height;
    }
    ImGui::PushClipRect(area.Min, area.Max, true);
    draw_lane(
        lane,
        {area.Min.x, std::floor(top), area.Max.x, std::floor(top + height - std::min(px(2), height / 6))},
        is_hovered);
    ImGui::PopClipRect();
    top += height;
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
                   i == 0 ? "0" : io::time_text(i * step_us / 1e3).c_str());
  }
}

/// Draws bars from right to left, and skips those that fall on a pixel that is already drawn.
void Timeline::draw_lane(Lane& lane, ImRect area, bool is_hovered) const {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  float drawn_to = INFINITY;
  lane.in_sight = 0;
  for (auto latest = lane.bars.rbegin(); latest != lane.bars.rend(); ++latest) {
    const Bar& bar = *latest;
    if (bar.end_us < end_us_ - 2 * width_us_) break;
    if (bar.begin_us > end_us_ || bar.end_us < end_us_ - width_us_) continue;
    ++lane.in_sight;
    const float left = std::floor(x_of(bar.begin_us, area));
    const float right = std::max(std::floor(x_of(bar.end_us, area)) - 1, left + 1);
    if (std::exchange(drawn_to, left) == left) continue;

    const ImRect place(std::max(left, area.Min.x), area.Min.y, right, area.Max.y);
    draw.AddRectFilled(place.Min, place.Max,
                       bar.name == nullptr ? colour::line : bar_colour(bar.kind, bar.activity));
    const auto name = [&] { return bar.name != nullptr ? *bar.name : fmt::format("frame {}", bar.frame); };
    if (place.GetWidth() > px(26) && place.GetHeight() > px(9)) {
      const ImVec4 clip(place.Min.x, place.Min.y, place.Max.x - px(2), place.Max.y);
      const float letters = std::min(0.88F * ImGui::GetFontSize(), place.GetHeight() + px(1));
      draw.AddText(nullptr, letters, ImFloor(ImVec2(place.Min.x + px(3), place.GetCenter().y - letters / 2)),
                   bar.name != nullptr ? colour::backdrop : colour::text, name().c_str(), nullptr, 0, &clip);
    }
    if (is_hovered && place.Contains(ImGui::GetMousePos())) {
      draw.AddRect(place.Min, place.Max, colour::white);
      ImGui::SetTooltip("%s", describe_bar(name(), bar.kind, bar.end_us - bar.begin_us, bar.bytes).c_str());
    }
  }
}

}  // namespace marey::viewer
