#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {
namespace {

void show_table_row(Session& session, const FactTable& table, const FactTable::Row& row) {
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const bool is_chosen = table.rows.size() > 1 && row.person == session.person;
  if (ImGui::Selectable("##row", is_chosen, ImGuiSelectableFlags_SpanAllColumns)) {
    session.person = row.person.value_or(session.person);
    if (row.frame) session.pause_at(*row.frame);
  }
  name_item(table.headings.front() + " " + row.cells.front());
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    if (column == 0) ImGui::SetCursorScreenPos(corner);
    if (column > 0) ImGui::TableNextColumn();
    label(row.cells[column], column == 0 && row.person ? colour::of_person(*row.person)
                             : row.doubt.empty()       ? colour::text
                                                       : colour::doubt);
  }
}

void show_table(Session& session, const FactTable& table) {
  if (ImGui::BeginTable(table.title.c_str(), static_cast<int>(table.headings.size()),
                        ImGuiTableFlags_SizingStretchProp)) {
    for (const std::string& heading : table.headings) {
      ImGui::TableNextColumn();
      label(heading, colour::dim);
    }
    for (const FactTable::Row& row : table.rows) {
      ImGui::PushID(row.cells.front().c_str());
      show_table_row(session, table, row);
      ImGui::PopID();
    }
    ImGui::EndTable();
  }
  for (const FactTable::Row& row : table.rows) {
    if (!row.doubt.empty())
      wrapped_label(table.headings.front() + " " + row.cells.front() + ": " + row.doubt, colour::doubt);
  }
  if (!table.note.empty()) wrapped_label(table.note, colour::dim);
}

}  // namespace

void show_tables(Session& session) {
  const auto result = session.now().result;
  if (!result) return;
  for (const FactTable& table : result->tables) {
    if (section(session, table.title)) show_table(session, table);
  }
}

}  // namespace marey::viewer
