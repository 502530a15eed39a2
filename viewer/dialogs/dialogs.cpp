#include "viewer/dialogs/dialogs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "viewer/frame/widgets.hpp"

namespace marey::viewer {

void Dialogs::begin(std::string title, std::function<void()> contents) {
  if (export_) return;
  title_ = std::move(title);
  contents_ = std::move(contents);
  error_.clear();
  consented_.clear();
}

void Dialogs::show() {
  if (!is_open()) return;
  const std::string title = title_, id = title + "##dialog";
  if (!ImGui::IsPopupOpen(id.c_str())) ImGui::OpenPopup(id.c_str());
  ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSizeConstraints({px(400), 0}, ImGui::GetIO().DisplaySize * 0.95F);
  if (!ImGui::BeginPopupModal(id.c_str(), nullptr, ImGuiWindowFlags_AlwaysAutoResize)) return;
  ImGui::PushTextWrapPos(px(620));
  std::function{contents_}();  // A copy, since it may begin another dialog.
  ImGui::PopTextWrapPos();
  if (title_ != title) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void Dialogs::conclude(const std::string& verb, bool is_entered, const std::function<void()>& confirm) {
  if (!error_.empty()) label(error_, colour::red);
  ImGui::Separator();
  const auto missing = form_.missing();
  // The first Enter has taken the keyboard from its field.
  is_entered |= !error_.empty() && ImGui::IsWindowFocused() &&
                ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter), false);
  if (button(verb, missing ? "Fill in " + *missing : "", !missing) || (is_entered && !missing)) {
    const std::string title = std::exchange(title_, "");
    try {
      confirm();
    } catch (const std::exception& thrown) {
      title_ = title;
      error_ = thrown.what();
    }
  }
  ImGui::SameLine();
  const bool escapes = ImGui::IsWindowFocused() && ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape));
  if (button("Cancel") || escapes) title_.clear();
}

void Dialogs::require_consent_to_replace(const std::map<std::string, Words>& outputs) {
  if (std::exchange(consented_, outputs) == outputs) return;
  Words existing;
  for (const auto& [name, paths] : outputs) {
    std::error_code ignored;
    std::ranges::copy_if(paths, std::back_inserter(existing),
                         [&](const Path& path) { return exists(path, ignored); });
  }
  if (!existing.empty())
    throw Error(fmt::format("Confirm again to replace {}.", fmt::join(existing, " and ")));
}

void Dialogs::fill_form(const JobRequest& request, bool with_outputs) {
  request_ = request;
  form_.clear();
  const auto job = request.make();
  Parameters rows = job->parameters();
  RunOptions shared;
  for (Parameter& row : shared.parameters()) {
    if (row.has(Parameter::output) || row.has(Parameter::frame_range)) rows.push_back(std::move(row));
  }
  for (const Parameter& row : rows) {
    if (row.role == Parameter::Role::setting || row.has(Parameter::output) != with_outputs) continue;
    const auto given = request_.given.extract(row.name);
    form_.add(row, given ? given.mapped() : Words());
  }
}

/// Empty if the job has none, or several.
static std::string only_operand_of(const JobRequest& request) {
  Parameters rows = request.make()->parameters();
  std::erase_if(rows, [](const Parameter& row) { return row.role != Parameter::Role::operand; });
  return rows.size() == 1 ? rows.front().name : "";
}

void Dialogs::show_job_choice() {
  constexpr int per_row = 8;
  for (int count = 0; const jobs::KnownJob& job : jobs::known_jobs()) {
    const Job::About& about = job.about;
    if (count++ % per_row != 0) ImGui::SameLine(0, px(3));
    ImGui::PushStyleColor(
        ImGuiCol_Button,
        ImGui::GetColorU32(about.name == request_.job ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    const bool is_chosen = button(about.name, about.summary);
    ImGui::PopStyleColor();
    if (!is_chosen || about.name == request_.job) continue;

    // Keep the chosen files, under the name that the other job has for them.
    JobRequest other{about.name, form_.given()};
    const std::string from = only_operand_of(request_), to = only_operand_of(other);
    if (from != to && !to.empty() && other.given.contains(from))
      other.given[to] = {other.given[from].front()};
    fill_form(other, false);
    request_.given.clear();
  }
  label(request_.make()->about().summary, colour::dim);
  ImGui::Separator();
}

void Dialogs::open_job(const JobRequest& request) {
  if (export_) return;
  fill_form(request, false);
  begin("Open a job", [this] {
    show_job_choice();
    conclude("Open", form_.show(), [this] {
      JobRequest filled = request_;
      filled.given.merge(form_.given());
      // The device, placement and threads are choices for the machine, so they carry over to the new job.
      if (const Setup* setup = session_.setup()) {
        for (const char* name : {"device", "placement", "threads"}) {
          if (!setup->is_default(*setup->find(name))) filled.given[name] = setup->find(name)->words();
        }
      }
      after_asking([this, filled] { session_.open(filled, true); });
    });
  });
}

void Dialogs::ask_for_file(const std::string& title, const std::string& verb, const std::string& usual,
                           const std::function<void(const Path&)>& use) {
  if (export_) return;
  std::string unused;
  form_.clear();
  form_.add(option::file("file", unused, Parameter::Role::required_file, "F", ""), {usual});
  begin(title, [=, this] { conclude(verb, form_.show(), [&] { use(form_.given().at("file").front()); }); });
}

void Dialogs::load_settings() {
  ask_for_file("Load settings", "Load", settings_path_, [this](const Path& path) {
    session_.load_settings(path);
    settings_path_ = path;
  });
}

void Dialogs::save_settings() {
  const std::string usual = settings_path_.empty() ? session_.setup()->job_name() + ".toml" : settings_path_;
  ask_for_file("Save settings", "Save", usual, [this](const Path& path) {
    require_consent_to_replace({{"settings", session_.setup()->files_of_save(path)}});
    session_.save_settings(path);
    settings_path_ = path;
  });
}

void Dialogs::save_screenshot() {
  ask_for_file("Save a screenshot", "Save", "marey.png", [this](const Path& path) {
    require_consent_to_replace(form_.given());
    screenshot_ = path;
  });
}

void Dialogs::export_results() {
  if (export_ || !session_.now().info) return;
  if (!session_.now().info->can_seek)
    return session_.attempt(
        [] { throw Error("a pipe can be read only once, so it cannot be exported from here"); });
  JobRequest request = session_.setup()->runnable_request();
  request.default_out(Words{session_.now().info->usual_out});
  fill_form(request, true);
  begin("Export results", [this] {
    if (export_) return show_export_progress();
    label("The job runs over all frames with the present settings, as on the command line.", colour::dim);
    conclude("Export", form_.show(), [this] {
      require_consent_to_replace(form_.given());
      JobRequest filled = request_;
      filled.given.merge(form_.given());
      session_.play(false);
      export_ = std::make_unique<BackgroundRun>(filled);
      title_ = "Export results";
    });
  });
}

void Dialogs::show_export_progress() {
  const BackgroundRun::Status status = export_->status();
  const float share = static_cast<float>(status.done) /
                      static_cast<float>(std::max<std::int64_t>(status.total.value_or(INT64_MAX), 1));
  ImGui::ProgressBar(share, {px(480), 0}, fmt::format("{} frames", status.done).c_str());
  if (!status.notes.empty()) label(status.notes, colour::dim);
  if (button("Stop", "The frames so far are kept")) export_->stop();
  if (!status.has_ended) return;

  export_.reset();
  error_ = status.error;
  if (!error_.empty()) return;
  Words written;
  for (const auto& [name, paths] : form_.given()) written.insert(written.end(), paths.begin(), paths.end());
  session_.notice = fmt::format("Exported {}", fmt::join(written, ", "));
  title_.clear();
}

void Dialogs::after_asking(const std::function<void()>& action) {
  if (export_) return export_->stop();
  if (session_.setup() == nullptr || !session_.setup()->has_unsaved_work()) return action();
  const bool has_corrections = !session_.setup()->corrections().empty();
  begin(has_corrections ? "Corrections are not saved" : "Drawings are not saved", [this, action] {
    label("Saving the settings keeps them in files beside those.");
    if (button("Save settings…")) save_settings();
    ImGui::SameLine();
    if (button("Discard them")) {
      title_.clear();
      action();
    }
    ImGui::SameLine();
    if (button("Cancel")) title_.clear();
  });
}

}  // namespace marey::viewer
