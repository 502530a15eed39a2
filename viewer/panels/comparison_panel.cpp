#include <fmt/format.h>
#include <fmt/ranges.h>

#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {

void show_comparison(Session& session) {
  if (!session.now().result || session.now().result->pictures.planes.empty() || !section(session, "Compare"))
    return;
  if (button("Keep as A", "Play these settings beside whatever you change next (K)")) session.keep();
  if (session.kept() == nullptr) return;
  const JobRequest& kept = session.kept()->request();
  ImGui::SameLine(0, px(3));
  if (button("Back to A", "Return to A's settings")) session.go_back_to(kept);
  ImGui::SameLine(0, px(3));
  if (icon_button("forget A", Icon::close, "Forget A")) return session.forget_kept();

  const Words ways{"side by side", "wipe", "B alone"};
  ImGui::SetNextItemWidth(-1);
  if (const auto way = choose("comparison", ways.at(static_cast<std::size_t>(session.comparison)), ways))
    session.comparison = static_cast<Comparison>(*way);

  const Setup& setup = *session.setup();
  for (const Parameter& row : setup.rows()) {
    const Words& before =
        kept.given.contains(row.name) ? kept.given.at(row.name) : setup.default_of(row.name);
    if (row.has(Parameter::output) || before == row.words()) continue;
    wrapped_label(row.has(Parameter::path) ? row.name + ": changed"
                                           : fmt::format("{}: {} → {}", row.name, fmt::join(before, " "),
                                                         fmt::join(row.words(), " ")),
                  colour::yellow);
  }
  if (session.comparison == Comparison::wipe && !session.kept()->why_none().empty())
    wrapped_label(session.kept()->why_none(), colour::orange);
}

}  // namespace marey::viewer
