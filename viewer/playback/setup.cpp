#include "viewer/playback/setup.hpp"
#include "jobs/settings_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/joints_csv.hpp"
#include "io/joints_reader.hpp"

namespace marey::viewer {
namespace {

std::string for_the_shell(const std::string& word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=:,./@%").find(c) != std::string::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

Setup::Setup(const JobRequest& request)
    : job_(request.make()), rows_(job_->parameters()), own_count_(rows_.size()) {
  std::ranges::move(options_.parameters(), std::back_inserter(rows_));
  for (const Parameter& row : rows_) defaults_[row.name] = row.words();
  if (!request.config.empty()) load(request.config);
  for (const auto& [name, words] : request.given) set(name, words);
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

void Setup::load(const Path& path) {
  auto [job, options] = JobRequest{job_name(), {}, path}.prepare();
  const Parameters loaded = jobs::all_parameters(*job, options);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].role == Parameter::Role::setting) rows_[i].set(loaded[i].get());
  }
}

Path Setup::corrections_beside(const Path& settings) {
  return settings.parent_path() / (settings.stem().string() + "-corrections.csv");
}

std::string Setup::save(const Path& path) {
  if (io::ending_of(path) != ".toml")
    throw UsageError(path.string() + ": settings are saved as a .toml file");
  std::map<std::string, Words> given = request().given;
  std::erase_if(given, [&](const auto& one) { return find(one.first)->role == Parameter::Role::setting; });
  for (const auto& [name, words] : given) {
    std::error_code ignored;
    for (const std::string& word : words) {
      if (!find(name)->has(Parameter::output) && std::filesystem::equivalent(word, path, ignored))
        throw UsageError(path.string() + " is an input, and would be overwritten");
    }
  }

  if (!corrections_.empty()) {
    const Path beside = corrections_beside(path);
    write_corrections(beside);
    given[corrections_row()->name] = {beside};
    set_corrections({beside});
  }
  io::write_file(path, jobs::settings_as_toml(rows_));
  has_unsaved_corrections_ = false;
  return command_of(given) + " --config " + for_the_shell(path);
}

std::string Setup::command() const { return command_of(request().given); }

std::string Setup::command_of(const std::map<std::string, Words>& given) const {
  std::string command = jobs::find_job(job_name()).command;
  for (const Parameter& row : rows_) {
    if (!given.contains(row.name)) continue;
    const std::string option = row.role == Parameter::Role::operand ? "" : " --" + row.name;
    const bool is_list = row.unit.ends_with("...");
    if (is_list || std::holds_alternative<bool>(row.get())) command += option;
    if (std::holds_alternative<bool>(row.get())) continue;
    for (const std::string& word : given.at(row.name))
      command += (is_list ? "" : option) + " " + for_the_shell(word);
  }
  return command;
}

void Setup::correct(std::int64_t frame, const std::optional<Joints>& joints) {
  corrections_.erase(frame);
  if (joints) corrections_[frame] = *joints;
  has_unsaved_corrections_ = !corrections_.empty();
  if (corrections_.empty()) return set_corrections({});
  // Each draft has its own name, since a playback or an export may still be about to read the last.
  if (!drafts_) drafts_.emplace();
  const Path draft = *drafts_ / fmt::format("corrections-{}.csv", ++draft_count_);
  write_corrections(draft);
  set_corrections({draft});
}

void Setup::write_corrections(const Path& path) const {
  std::string text = fmt::format("frame,{}\n", fmt::join(io::coordinate_columns(), ","));
  for (const auto& [frame, joints] : corrections_) {
    text += std::to_string(frame);
    for (const Vec3& joint : joints)
      text += body::is_known(joint) ? fmt::format(",{},{},{}", joint.x, joint.y, joint.z) : ",,,";
    text += '\n';
  }
  io::write_file(path, text);
}

}  // namespace marey::viewer
