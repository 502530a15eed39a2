#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "viewer/frame/widgets.hpp"
#include "viewer/panels/frame_axis.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {
namespace {

void toggle_loop(Session& session) {
  session.set_loop(session.loop() ? std::nullopt : std::optional(session.frames()));
}

void move_loop_end(Session& session, bool is_start, std::int64_t frame) {
  const io::FrameRange all = session.frames();
  io::FrameRange loop = session.loop().value_or(all);
  if (is_start) loop = {frame, frame < loop.end ? loop.end : all.end};
  if (!is_start) loop = {frame >= loop.begin ? loop.begin : all.begin, frame + 1};
  session.set_loop(loop);
}

void show_buttons(Session& session) {
  const bool is_playing = session.now().is_playing;
  const auto press = [](const char* name, Icon icon, const char* help, bool is_lit = false) {
    const bool is_pressed = icon_button(name, icon, help, is_lit);
    ImGui::SameLine(0, px(3));
    return is_pressed;
  };
  if (press("first", Icon::first, "First frame (Home)")) session.pause_at(session.frames().begin);
  if (press("back", Icon::back, "A frame back (←)")) session.step(-1);
  if (press("play", is_playing ? Icon::pause : Icon::play, "Play or pause (Space)", true))
    session.play(!is_playing);
  if (press("forth", Icon::forth, "A frame on (→)")) session.step(1);
  if (press("last", Icon::last, "Last frame (End)")) session.pause_at(session.frames().end);
  if (press("loop", Icon::loop, "Loop (L); I and O set where it begins and ends", session.loop().has_value()))
    toggle_loop(session);

  constexpr std::array speeds{0.1, 0.25, 0.5, 1.0, 2.0, 0.0};
  const Words names{"0.1×", "0.25×", "0.5×", "1×", "2×", "flat out"};
  ImGui::SetNextItemWidth(px(86));
  if (const auto speed =
          choose("speed", names.at(std::ranges::find(speeds, session.speed()) - speeds.begin()), names))
    session.set_speed(speeds.at(*speed));
}

void draw_ticks(const FrameAxis& axis, ImRect track) {
  std::int64_t step = 1;
  for (int i = 0; axis.x_of(step) - axis.x_of(0) < px(70) && step < axis.frames.end; ++i)
    step = i % 3 == 1 ? step * 5 / 2 : step * 2;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  for (std::int64_t frame = (axis.frames.begin + step - 1) / step * step; frame < axis.frames.end;
       frame += step) {
    const float x = std::floor(axis.x_of(frame));
    draw.AddLine({x, track.GetCenter().y}, {x, track.Max.y}, colour::line);
    if (x + px(36) < track.Max.x)
      draw.AddText({x + px(4), track.Min.y + px(3)}, colour::dim, std::to_string(frame).c_str());
  }
}

/// The frames so far in which the chosen person is to be distrusted.
void draw_doubts(const Session& session, const FrameAxis& axis, ImRect track) {
  std::vector<std::pair<std::size_t, float>> limits;
  for (std::size_t reading = session.first_reading(); const CurveInfo& curve : session.now().info->curves) {
    if (curve.doubtful_below) limits.emplace_back(reading, *curve.doubtful_below);
    ++reading;
  }
  if (limits.empty()) return;
  float drawn_to = axis.left;
  for (const auto& [frame, readings] : session.curves()) {
    const auto is_low = [&own = readings](const auto& limit) {
      return limit.first < own.size() && own[limit.first] < limit.second;
    };
    const float left = (axis.x_of(frame - 1) + axis.x_of(frame)) / 2,
                right = (axis.x_of(frame) + axis.x_of(frame + 1)) / 2;
    if (right <= drawn_to || std::ranges::none_of(limits, is_low)) continue;
    const float from = std::max(left, drawn_to);
    drawn_to = std::min(std::max(right, from + px(2)), axis.right);
    ImGui::GetWindowDrawList()->AddRectFilled({from, track.Max.y - px(4)}, {drawn_to, track.Max.y},
                                              colour::doubt);
  }
}

void show_loop(Session& session, const FrameAxis& axis, ImRect track) {
  const io::FrameRange loop = *session.loop();
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled({axis.x_of(loop.begin), track.Min.y}, {axis.x_of(loop.end - 1), track.Max.y},
                     colour::faded(colour::accent, 0.18F));
  for (const bool is_start : {true, false}) {
    const std::int64_t frame = is_start ? loop.begin : loop.end - 1;
    const ImVec2 corner{axis.x_of(frame) - (is_start ? px(7) : 0), track.Min.y},
        size{px(7), track.GetHeight()};
    draw.AddRectFilled(corner, corner + size, colour::accent, px(2));
    invisible_button(is_start ? "loop start" : "loop end", corner, size);
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    const std::int64_t pointed = axis.frame_at(ImGui::GetMousePos().x);
    const std::int64_t allowed = is_start ? std::min(pointed, loop.end - 1) : std::max(pointed, loop.begin);
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1) && allowed != frame)
      move_loop_end(session, is_start, allowed);
  }
}

void show_scrubber(Session& session) {
  const FrameAxis axis = FrameAxis::in_panel(session.frames());
  const float top = ImGui::GetItemRectMin().y;
  const ImRect track(axis.left, top, axis.right, top + ImGui::GetFrameHeight());
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(track.Min, track.Max, colour::well, px(3));
  draw_ticks(axis, track);
  draw_doubts(session, axis, track);
  if (session.loop()) show_loop(session, axis, track);

  invisible_button("scrubber", track.Min, track.GetSize());
  const std::int64_t pointed = axis.frame_at(ImGui::GetMousePos().x);
  if (ImGui::IsItemActive() && (pointed != session.playhead() || session.now().is_playing))
    session.pause_at(pointed);
  tooltip(session.now().info->can_seek ? fmt::format("frame {}", pointed) : "A pipe can only be played on");

  if (const auto passing = session.now().passing_frame)
    draw.AddRectFilled({track.Min.x, track.Max.y - px(3)}, {axis.x_of(*passing), track.Max.y},
                       colour::yellow);
  for (const auto& [frame, joints] : session.setup()->corrections())
    draw.AddCircleFilled({axis.x_of(frame), track.Max.y - px(4)}, px(3), colour::orange);
  const float x = std::floor(axis.x_of(session.playhead()));
  draw.AddRectFilled({x - px(1), track.Min.y - px(2)}, {x + px(2), track.Max.y + px(2)}, colour::white,
                     px(1));
}

}  // namespace

void show_transport(Session& session) {
  show_buttons(session);
  show_scrubber(session);
}

void press_transport_keys(Session& session, const Input& input) {
  if (!session.now().info) return;
  for (const auto& [code, has_control, has_shift] : input.keys) {
    if (has_control) continue;
    if (code == GLFW_KEY_SPACE) session.play(!session.now().is_playing);
    if (code == GLFW_KEY_LEFT) session.step(has_shift ? -10 : -1);
    if (code == GLFW_KEY_RIGHT) session.step(has_shift ? 10 : 1);
    if (code == GLFW_KEY_HOME) session.pause_at(session.frames().begin);
    if (code == GLFW_KEY_END) session.pause_at(session.frames().end);
    if (code == GLFW_KEY_L) toggle_loop(session);
    if (code == GLFW_KEY_I || code == GLFW_KEY_O)
      move_loop_end(session, code == GLFW_KEY_I, session.playhead());
  }
}

}  // namespace marey::viewer
