#include "viewer/playback/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/joints_csv.hpp"
#include "io/joints_reader.hpp"
#include "io/text.hpp"
#include "jobs/settings_file.hpp"
#include "scheduler/pins.hpp"

namespace marey::viewer {
namespace {

/// take.toml has take-mask.png, take-corrections.csv and so on beside it.
Path path_beside(const Path& settings, const Parameter& row) {
  const bool is_image = row.has(Parameter::region_mask) || row.has(Parameter::scribbles);
  return settings.parent_path() /
         fmt::format("{}-{}.{}", settings.stem().string(), row.name, is_image ? "png" : "csv");
}

}  // namespace

Setup::Setup(const JobRequest& request)
    : job_(request.make()),
      rows_(job_->parameters()),
      own_count_(rows_.size()),
      usual_out_(job_->about().usual_out) {
  std::ranges::move(options_.parameters(), std::back_inserter(rows_));
  for (const Parameter& row : rows_) defaults_[row.name] = row.words();
  if (!request.config.empty()) load(request.config);
  for (const auto& [name, words] : request.given) set(name, words);
  if (!request.config.empty()) options_.pins = request.prepare().second.pins;
  lasting_box_ = box();
}

const Parameter* Setup::find(const std::string& name) const {
  const auto row = std::ranges::find(rows_, name, &Parameter::name);
  return row == rows_.end() ? nullptr : &*row;
}

void Setup::set(const std::string& name, const Words& words) {
  const Parameter* row = &jobs::find_parameter(rows_, name, job_name());
  if (row->has(Parameter::corrections))
    corrections_ = words.empty() ? decltype(corrections_)() : io::read_corrections(words.front());
  if (words.empty() && std::holds_alternative<std::string>(row->get())) return row->set(std::string());
  row->assign(words);
}

JobRequest Setup::request() const {
  JobRequest request{job_name()};
  for (const Parameter& row : rows_) {
    if (!is_default(row)) request.given[row.name] = row.words();
  }
  return request;
}

JobRequest Setup::runnable_request() const {
  JobRequest runnable = request();
  if (!chosen_box_.empty())
    runnable.given.try_emplace(jobs::find_parameter(rows_, Parameter::box)->name, chosen_box_);
  if (!tasks_ || !runnable.given.contains("pin")) return runnable;
  std::erase_if(runnable.given["pin"], [&](const std::string& pin) {
    const std::string name = pin.substr(0, pin.rfind('='));
    return std::ranges::none_of(*tasks_, [&](const std::string& task) { return pin_names_task(name, task); });
  });
  if (runnable.given["pin"].empty()) runnable.given.erase("pin");
  return runnable;
}

JobRequest Setup::lasting_request() const {
  JobRequest lasting = runnable_request();
  if (box().empty() && !chosen_box_.empty())
    lasting.given.erase(jobs::find_parameter(rows_, Parameter::box)->name);
  for (auto& [name, words] : lasting.given) {
    if (words.size() == 1 && drafts_.contains(words.front())) words = {drafts_.at(words.front())};
  }
  std::erase_if(lasting.given, [](const auto& one) { return one.second == Words{""}; });
  return lasting;
}

void Setup::learn(const PlayerStatus& status) {
  usual_out_ = status.info->usual_out;
  const Parameter* box_row = jobs::find_parameter(rows_, Parameter::box);
  if (box_row != nullptr && status.chosen) chosen_box_ = status.chosen->at(box_row->name);
  const PipelineReport* report = status.report.get();
  if (report == nullptr || report->tasks.empty()) return;
  tasks_.emplace(report->unused_tasks.begin(), report->unused_tasks.end());
  for (const TaskReport& task : report->tasks) tasks_->insert(task.name);
}

void Setup::load(const Path& path) {
  std::ignore = JobRequest{job_name(), {}, path}.prepare();  // It throws for a bad file.
  for (const Parameter& row : rows_) {
    if (row.role == Parameter::Role::setting) row.assign(default_of(row.name));
  }
  options_.pins.clear();
  const Words drawn_box = box();
  jobs::read_settings(path, rows_);
  if (box() != drawn_box) lasting_box_ = box();
}

Words Setup::load_files_beside(const Path& settings) {
  Words loaded;
  for (const Parameter& row : own_rows()) {
    const bool is_saved_beside =
        row.has(Parameter::path) && (can_be_drawn(row) || row.has(Parameter::corrections));
    const Path file = path_beside(settings, row);
    if (!is_saved_beside || !row.words().empty() || !exists(file)) continue;
    set(row.name, {file});
    loaded.push_back(file);
  }
  return loaded;
}

Words Setup::box() const {
  const Parameter* row = jobs::find_parameter(rows_, Parameter::box);
  return row != nullptr ? row->words() : Words();
}

std::map<std::string, Path> Setup::files_beside(const Path& settings) const {
  std::map<std::string, Path> files;
  for (const Parameter& row : own_rows()) {
    const bool is_draft = row.words().size() == 1 && drafts_.contains(row.words().front());
    if (row.has(Parameter::corrections) ? !corrections_.empty() : is_draft)
      files[row.name] = path_beside(settings, row);
  }
  return files;
}

Words Setup::files_of_save(const Path& path) const {
  Words files{path};
  for (const auto& [name, file] : files_beside(path)) files.push_back(file);
  return files;
}

std::string Setup::save(const Path& path) {
  if (io::ending_of(path) != ".toml")
    throw UsageError(path.string() + ": settings are saved as a .toml file");
  const std::map<std::string, Path> beside = files_beside(path);
  for (const Parameter& row : rows_) {
    if (!row.has(Parameter::path) || row.has(Parameter::output) || beside.contains(row.name)) continue;
    for (const std::string& input : row.words()) {
      for (const std::string& file : files_of_save(path)) {
        std::error_code ignored;
        if (std::filesystem::equivalent(input, file, ignored))
          throw UsageError(file + " is an input, and would be overwritten");
      }
    }
  }

  for (const auto& [name, file] : beside) {
    const std::string present = find(name)->words().front();
    const bool is_drawn = !find(name)->has(Parameter::corrections);
    io::write_file(
        file, is_drawn ? std::string(io::MappedFile(present, UINTMAX_MAX).bytes()) : corrections_as_csv());
    for (auto& [draft, copy] : drafts_) copy = draft == present ? file.string() : copy == file ? "" : copy;
  }

  JobRequest lasting = lasting_request();
  auto [job, shared] = lasting.prepare();
  io::write_file(path, jobs::settings_as_toml(jobs::all_parameters(*job, shared)));
  lasting_box_ = box();
  std::erase_if(lasting.given, [&](const auto& one) { return jobs::is_kept_in_settings(*find(one.first)); });
  for (const auto& [name, file] : beside) lasting.given[name] = {file};
  return command_of(lasting.given) + " --config " + io::shell_word(path);
}

std::string Setup::command() const { return command_of(lasting_request().given); }

/// Nobody has chosen this name, so it must not replace anything.
std::string Setup::free_out_name(const Parameter& out) const {
  const Path usual =
      !usual_out_.empty() ? usual_out_ : job_name() + "-out" + Path(out.unit).extension().string();
  Path name = usual;
  std::error_code ignored;
  for (int count = 2; exists(name, ignored); ++count)
    name.replace_filename(fmt::format("{}-{}{}", usual.stem().string(), count, usual.extension().string()));
  return name;
}

std::string Setup::command_of(std::map<std::string, Words> given) const {
  const Parameter* out = jobs::find_parameter(rows_, Parameter::main_output);
  if (box().empty() && !chosen_box_.empty())
    given[jobs::find_parameter(rows_, Parameter::box)->name] = chosen_box_;
  if (out != nullptr && out->is_required()) given.try_emplace(out->name, Words{free_out_name(*out)});

  std::string command = jobs::find_job(job_name()).command;
  for (const Parameter& row : rows_) {
    if (!given.contains(row.name)) continue;
    const Words& words = given.at(row.name);
    const std::string option = row.role == Parameter::Role::operand ? "" : " --" + row.name;
    if (std::holds_alternative<bool>(row.get())) {
      command += words == Words{"true"} ? option : option + "=false";
      continue;
    }
    const bool is_list = row.unit.ends_with("...");
    if (is_list) command += option;
    for (const std::string& word : words) command += (is_list ? "" : option) + " " + io::shell_word(word);
  }
  return command;
}

/// Each draft has its own name, since a playback or an export may still be about to read the last.
void Setup::set_draft(const std::string& name, const std::string& ending, std::string_view bytes) {
  if (!draft_folder_) draft_folder_.emplace();
  const Path draft = *draft_folder_ / fmt::format("{}-{}{}", name, drafts_.size() + 1, ending);
  io::write_file(draft, bytes);
  drafts_[draft] = "";
  set(name, {draft});
}

bool Setup::has_unsaved_work() const {
  if (!box().empty() && box() != lasting_box_) return true;
  return std::ranges::any_of(own_rows(), [&](const Parameter& row) {
    const Words words = row.words();
    return words.size() == 1 && drafts_.contains(words.front()) && drafts_.at(words.front()).empty();
  });
}

void Setup::correct(std::int64_t frame, const std::optional<Joints>& joints) {
  corrections_.erase(frame);
  if (joints) corrections_[frame] = *joints;
  if (corrections_.empty()) return set_corrections({});
  set_draft(corrections_row()->name, ".csv", corrections_as_csv());
}

std::string Setup::corrections_as_csv() const {
  std::string text = fmt::format("frame,{}\n", fmt::join(io::coordinate_columns(), ","));
  for (const auto& [frame, joints] : corrections_) {
    text += std::to_string(frame);
    for (const Vec3& joint : joints)
      text += body::is_known(joint) ? fmt::format(",{},{},{}", joint.x, joint.y, joint.z) : ",,,";
    text += '\n';
  }
  return text;
}

}  // namespace marey::viewer
