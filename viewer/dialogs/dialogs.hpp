// The popups that open jobs and read or write files. One is open at a time.
#pragma once

#include "viewer/dialogs/file_form.hpp"
#include "viewer/playback/background_run.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

class Dialogs {
 public:
  explicit Dialogs(Session& session) : session_(session) {}

  /// Opens the job dialog, filled in with the request's inputs.
  void open_job(const JobRequest& request);
  void load_settings();
  void save_settings();
  void export_results();
  void save_screenshot();

  /// Runs `action`, but asks first if it would lose unsaved corrections or drawings. During an export, it
  /// only stops that.
  void after_asking(const std::function<void()>& action);

  void show();
  void drop(const Words& paths) { form_.drop(paths); }

  [[nodiscard]] bool is_open() const { return !title_.empty(); }
  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] bool is_exporting() const { return export_ != nullptr; }

  /// The path for a requested screenshot, returned once. Take the screenshot after the dialog has closed.
  std::optional<Path> take_screenshot_path() { return std::exchange(screenshot_, std::nullopt); }

 private:
  void begin(std::string title, std::function<void()> contents);
  void ask_for_file(const std::string& title, const std::string& verb, const std::string& usual,
                    const std::function<void(const Path&)>& use);
  void fill_form(const JobRequest& request, bool with_outputs);
  void show_job_choice();
  void show_export_progress();

  /// Shows the two buttons. Confirming calls `confirm`, and closes the dialog unless that throws.
  void conclude(const std::string& verb, bool is_entered, const std::function<void()>& confirm);

  /// Throws the first time that it is called for files that exist, so that the user must confirm twice.
  void require_consent_to_replace(const std::map<std::string, Words>& outputs);

  Session& session_;
  std::string title_;
  std::function<void()> contents_;
  std::string error_;
  FileForm form_;
  JobRequest request_{};
  std::map<std::string, Words> consented_;
  std::string settings_path_;
  std::unique_ptr<BackgroundRun> export_;
  std::optional<Path> screenshot_;
};

}  // namespace marey::viewer
