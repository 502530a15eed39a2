// A job's options as a user changes them, and the files that keep them.
#pragma once

#include "io/temporary_folder.hpp"
#include "viewer/playback/player_status.hpp"

namespace marey::viewer {

class Setup {
 public:
  /// Throws for what the command line would refuse before it opens an input.
  explicit Setup(const JobRequest& request);

  [[nodiscard]] std::string job_name() const { return job_->about().name; }

  /// With their present values: the job's own rows, and those that all jobs share.
  [[nodiscard]] std::span<const Parameter> own_rows() const { return std::span(rows_).first(own_count_); }
  [[nodiscard]] const Parameters& rows() const { return rows_; }
  [[nodiscard]] const Parameter* find(const std::string& name) const;
  [[nodiscard]] const RunOptions& options() const { return options_; }

  /// False for a job that makes its own footage.
  [[nodiscard]] bool needs_input() const {
    return std::ranges::any_of(
        own_rows(), [](const Parameter& row) { return row.is_required() && !row.has(Parameter::output); });
  }

  [[nodiscard]] const Words& default_of(const std::string& name) const { return defaults_.at(name); }
  [[nodiscard]] bool is_default(const Parameter& row) const { return row.words() == default_of(row.name); }

  /// No words leave a file out. Throws, and changes nothing, if they are not allowed.
  void set(const std::string& name, const Words& words);

  /// All that differs from the defaults.
  [[nodiscard]] JobRequest request() const;

  /// The same without the pins of tasks that the job no longer has, and with a box, as the command line needs
  /// it.
  [[nodiscard]] JobRequest runnable_request() const;

  /// The same with the user's own files in place of drafts; drafts that are not saved are left out.
  [[nodiscard]] JobRequest lasting_request() const;

  /// Takes what only the running job can tell.
  void learn(const PlayerStatus& status);

  /// Settings that the file does not name go back to their defaults, but the device and a box stay. A bad
  /// file changes nothing.
  void load(const Path& path);

  /// Writes the settings, and beside them any corrections and drawings. Gives the command that repeats the
  /// run.
  std::string save(const Path& path);

  /// All that `save` would write.
  [[nodiscard]] Words files_of_save(const Path& path) const;

  /// Takes the corrections and drawings that `save` put beside these settings, unless there are others.
  /// Returns their files.
  Words load_files_beside(const Path& settings);

  /// The command that repeats the run with no settings file.
  [[nodiscard]] std::string command() const;

  /// Gives a parameter a temporary file, until `save` makes a lasting copy of it.
  void set_draft(const std::string& name, const std::string& ending, std::string_view bytes);
  [[nodiscard]] bool has_unsaved_work() const;

  /// Null if the job takes none.
  [[nodiscard]] const Parameter* corrections_row() const {
    return jobs::find_parameter(rows_, Parameter::corrections);
  }
  void set_corrections(const Words& file) { set(corrections_row()->name, file); }
  [[nodiscard]] const std::map<std::int64_t, Joints>& corrections() const { return corrections_; }

  /// With no joints, takes that frame's correction back.
  void correct(std::int64_t frame, const std::optional<Joints>& joints);

 private:
  [[nodiscard]] Words box() const;
  [[nodiscard]] std::string corrections_as_csv() const;
  [[nodiscard]] std::map<std::string, Path> files_beside(const Path& settings) const;  ///< By parameter.
  [[nodiscard]] std::string free_out_name(const Parameter& out) const;
  [[nodiscard]] std::string command_of(std::map<std::string, Words> given) const;

  std::unique_ptr<Job> job_;
  RunOptions options_;
  Parameters rows_;
  std::size_t own_count_;
  std::map<std::string, Words> defaults_;

  std::map<std::int64_t, Joints> corrections_;
  std::optional<io::TemporaryFolder> draft_folder_;
  std::map<std::string, std::string> drafts_;  ///< Each with its lasting copy, if it has one.
  Words lasting_box_;                          ///< As it was given or saved.
  Words chosen_box_;                           ///< What the job takes while there is none.
  std::string usual_out_;
  std::optional<std::set<std::string>> tasks_;
};

}  // namespace marey::viewer
