// What the viewer tells the user in words.
#include <fmt/format.h>

#include "io/text.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {
namespace {

void show_state(const Session& session) {
  const PlayerStatus& now = session.now();
  if (!now.result || now.result->pictures.planes.empty()) return;
  const io::FrameRange frames = now.info->frames;
  const std::string last = frames.end == io::FrameRange().end ? "" : fmt::format(" / {}", frames.end - 1);
  label(fmt::format("frame {}{}   {:.3f} s", now.result->frame, last, now.result->time_s));
  ImGui::SameLine(std::max(px(200), ImGui::GetItemRectSize().x + px(24)));
  if (now.is_exact && session.is_answered()) return;
  label(now.passing_frame
            ? fmt::format("{} frame {}", session.is_answered() ? "preview; catching up, at" : "working, at",
                          *now.passing_frame)
        : session.is_answered() ? "preview"
                                : "working",
        colour::yellow);
  tooltip(
      "This result goes on from older settings, or from a start just before it. While you pause, it is "
      "worked out from the first frame, as the command line would; a pipe's cannot be.");
  ImGui::SameLine(0, px(16));
}

void show_statistics(const Session& session, const std::string& renderer) {
  const Statistics& statistics = session.statistics;
  const double frame_ms = session.now().frame_ms;
  const std::string summary =
      fmt::format("{}UI {:.1f} ms   {:.0f} MB", frame_ms > 0 ? io::time_text(frame_ms) + " a frame   " : "",
                  statistics.build_ms.quantile(0.5), resident_megabytes());
  const float from = ImGui::GetWindowWidth() - ImGui::CalcTextSize(summary.c_str()).x - px(12);
  ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetWindowPos() + ImVec2(from - px(16), 0),
                                            ImGui::GetWindowPos() + ImGui::GetWindowSize(), colour::backdrop);
  ImGui::SameLine(from);
  label(summary, colour::dim);
  name_item("statistics");
  if (!ImGui::IsItemHovered()) return;
  const auto line = [](const char* what, const Samples& samples) {
    return samples.count() == 0
               ? ""
               : fmt::format("{}: {}, at most {}\n", what, io::time_text(samples.quantile(0.5)),
                             io::time_text(samples.quantile(1)));
  };
  tooltip(line("Building the UI", statistics.build_ms) + line("Drawing it", statistics.draw_ms) +
          line("A change, until it shows", statistics.change_ms) +
          line("Of that, beyond computing the frame", statistics.beyond_compute_ms) + "Drawn by " + renderer);
}

}  // namespace

void show_banner(Session& session, ImRect& area) {
  const bool is_error = !session.error().empty();
  const std::string text = is_error ? session.error() : session.warning();
  if (text.empty()) return;
  const bool can_undo = session.undoable().has_value();
  const float buttons = px(can_undo ? 100 : 44), width = std::max(area.GetWidth() - buttons - px(12), px(60));
  float height = std::max(ImGui::CalcTextSize(text.c_str(), nullptr, false, width).y / px(1) + 18, 34.0F);
  const ImRect strip = cut(area, ImGuiDir_Up, height);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(strip.Min, strip.Max, colour::rgb(is_error ? 0x6e2229 : 0x63501a));
  draw.AddText(nullptr, 0, strip.Min + ImVec2(px(12), px(9)), colour::white, text.c_str(), nullptr, width);
  named_places()["banner"] = strip;

  ImGui::SetCursorScreenPos({strip.Max.x - buttons + px(12), strip.Min.y + px(6)});
  if (can_undo) {
    if (button("Undo", "Back to the last settings that worked")) session.go_back_to(*session.undoable());
    ImGui::SameLine();
  }
  if (icon_button("dismiss", Icon::close, "Dismiss (Esc)")) session.dismiss();
}

void show_placeholder(const Session& session, ImRect area) {
  const PlayerStatus& now = session.now();
  std::string text = "Drop a video, images or a calibration here, or press Ctrl+O.";
  if (session.setup() != nullptr && !session.is_idle()) {
    const auto dots = static_cast<std::size_t>(ImGui::GetTime() * 2) % 4;
    text = (now.notes.empty() ? "opening" : now.notes.back().text) + std::string(dots, '.');
  }
  const float width = ImGui::CalcTextSize(text.c_str(), text.c_str() + text.find_last_not_of('.') + 1).x;
  ImGui::GetWindowDrawList()->AddText(ImFloor(area.GetCenter() - ImVec2(width / 2, 0)), colour::dim,
                                      text.c_str());
}

void show_status_line(Session& session, const std::string& renderer, ImRect area) {
  ImGui::SetCursorScreenPos(area.Min + ImVec2(px(10), px(6)));
  show_state(session);
  const auto& notes = session.now().notes;
  const std::string text = !session.notice.empty() ? session.notice : notes.empty() ? "" : notes.back().text;
  label(text.substr(0, text.find('\n')), colour::dim);
  const std::string& command = session.offered_command();
  if (ImGui::IsItemClicked())
    ImGui::SetClipboardText((!command.empty() && text.ends_with(command) ? command : text).c_str());
  if (ImGui::IsItemHovered()) {
    std::string all;
    for (const PlayerStatus::Note& note : notes) all += note.text + "\n";
    tooltip(all + (session.notice.empty() ? "" : session.notice + "\n") + "\nClick to copy the last line.");
  }
  show_statistics(session, renderer);
}

void show_keys() {
  constexpr std::array<std::array<const char*, 2>, 16> keys{
      {{"Space", "play or pause"},
       {"← →", "step; with Shift, ten frames"},
       {"Home, End", "first and last frame"},
       {"L, I, O", "loop, and where it begins and ends"},
       {"K", "keep the settings as A"},
       {"Tab", "the picture alone, or the panels again"},
       {"Ctrl+Z", "take a stroke back"},
       {"Esc", "put the drawing tool away"},
       {"W", "jump to the worst frame"},
       {"F", "fit all pictures"},
       {"Wheel", "zoom a picture, the 3D view or the timeline"},
       {"Drag", "pan a picture, orbit the 3D view, move a joint, or draw"},
       {"Shift+drag", "pan the 3D view"},
       {"Double click", "fit one picture"},
       {"Ctrl+click", "type a slider's number"},
       {"Drop files", "open them, or load settings"}}};
  for (const auto& [key, effect] : keys) {
    label(key, colour::accent);
    ImGui::SameLine(px(110));
    label(effect);
  }
}

}  // namespace marey::viewer
