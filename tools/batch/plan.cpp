#include "tools/batch/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <fstream>
#include <map>
#include <set>

#include "io/frame_folder.hpp"
#include "io/image_files.hpp"
#include "io/rigs/rig_file.hpp"

namespace marey::tools {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// Links are not followed, since their names are the ones that people know.
Path absolute_name(const Path& path) {
  const Path name = fs::absolute(path).lexically_normal();
  return name.has_filename() ? name : name.parent_path();
}

std::string filled(std::string word, const std::string& item, const std::string& name) {
  for (std::size_t at = 0; (at = word.find('{', at)) != std::string::npos;) {
    const std::string_view rest = std::string_view(word).substr(at);
    const auto [length, text] = rest.starts_with("{}")       ? std::pair(2, item)
                                : rest.starts_with("{name}") ? std::pair(6, name)
                                                             : std::pair(1, std::string("{"));
    word.replace(at, length, text);
    at += text.size();
  }
  return word;
}

std::string as_pattern(const std::string& text) {
  std::string pattern;
  for (const char c : text)
    pattern +=
        std::string_view("*?[\\").find(c) == std::string::npos ? std::string(1, c) : std::string{'\\', c};
  return pattern;
}

std::string own_name(const Path& item) {
  std::error_code ignored;
  return fs::is_directory(item, ignored) ? item.filename() : item.stem();
}

/// A pattern of images is one input. In a list, any other stands for its matches, as it would in a shell.
Texts paths_for(const std::string& word, const Path& item, bool is_list) {
  const Path plain = absolute_name(filled(word, item, own_name(item)));
  if (std::error_code ignored; word.find_first_of("*?[") == std::string::npos || fs::exists(plain, ignored))
    return {plain};
  const Path pattern =
      Path(as_pattern(fs::current_path())) / filled(word, as_pattern(item), as_pattern(own_name(item)));
  const std::vector<Path> matches = io::in_natural_order(io::expand_glob(pattern));
  if (matches.empty() || std::ranges::any_of(matches, io::has_image_ending) ||
      (!is_list && matches.size() > 1))
    return {pattern};
  return {matches.begin(), matches.end()};
}

struct StampedFile {
  Path path;
  std::int64_t bytes;
  std::int64_t time_s;
};

std::vector<StampedFile> stamped_files(const Path& path) {
  std::error_code ignored;
  std::vector<Path> paths = exists(path, ignored) ? std::vector{path} : io::expand_glob(path);
  if (is_directory(path, ignored)) paths.assign(std::filesystem::directory_iterator(path, ignored), {});
  std::vector<StampedFile> files;
  for (const Path& file : io::in_natural_order(std::move(paths))) {
    struct stat status {};
    if (!file.filename().string().starts_with('.') && stat(file.c_str(), &status) == 0 &&
        S_ISREG(status.st_mode))
      files.push_back({file, status.st_size, status.st_mtime});
  }
  return files;
}

std::string middle_of(const StampedFile& file) {
  constexpr std::int64_t max_bytes = 16 << 10;
  std::string bytes(std::min(file.bytes, max_bytes), ' ');
  std::ifstream(file.path, std::ios::binary)
      .seekg((file.bytes - std::ssize(bytes)) / 2)
      .read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// Tells that an input has changed, without reading it: the size and the newest time of a file, a pattern's
/// matches or what lies in a folder.
std::string stamp_of(const Path& path) {
  std::int64_t bytes = 0, newest_s = 0;
  for (const StampedFile& file : stamped_files(path)) {
    bytes += file.bytes;
    newest_s = std::max(newest_s, file.time_s);
  }
  return fmt::format("{} bytes at {}", bytes, newest_s);
}

/// Changes when any of a pattern's matches or a folder's files is renamed. Empty for one file.
std::string digest_of_names(const Path& path) {
  if (std::error_code ignored; is_regular_file(path, ignored)) return "";
  const std::vector<StampedFile> files = stamped_files(path);
  std::map<std::pair<std::int64_t, std::int64_t>, int> counts;
  for (const StampedFile& file : files) ++counts[{file.bytes, file.time_s}];
  std::string text;
  for (const StampedFile& file : files) {
    // Uncompressed frames of one second could swap their names unseen, so those are looked into.
    const bool has_twin = counts[{file.bytes, file.time_s}] > 1;
    text += fmt::format("{} {} {} {}\n", file.path.filename().string(), file.bytes, file.time_s,
                        has_twin ? io::checksum_of(middle_of(file)) : 0);
  }
  return fmt::format("{:016x}", io::checksum_of(text));
}

/// A rig also reads files that were not named: a partner, or those in subfolders.
Texts rig_stamps(const Texts& named) {
  Texts stamps;
  try {
    for (const Path& file : io::rig_files({named.begin(), named.end()})) stamps.push_back(stamp_of(file));
  } catch (const Error&) {
    // The item's own run will say what is wrong.
  }
  return stamps;
}

/// The given options, with the settings that differ from the defaults in place of a settings file.
BatchItem::Options common_options(const jobs::JobRequest& request, const BatchOptions& options) {
  auto [job, shared] = request.prepare();
  // What is wrong is wrong once, and not for every item.
  std::ignore = std::tuple(shared.range(), shared.given_value_range(), shared.engine_options());
  auto [usual_job, usual_shared] = jobs::JobRequest{request.job}.prepare();
  const Parameters table = jobs::all_parameters(*job, shared),
                   usual = jobs::all_parameters(*usual_job, usual_shared);
  BatchItem::Options common;
  const Parameter* operand = nullptr;
  bool uses_item = false;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Texts words = table[i].words();
    if (words != usual[i].words()) common[table[i].name] = words;
    if (table[i].role == Parameter::Role::operand && words.empty()) operand = &table[i];
    for (const std::string& word : words)
      uses_item = uses_item || (!table[i].has(Parameter::output) && filled(word, "", "") != word);
  }
  if (operand != nullptr) common[operand->name] = {"{}"};
  if (operand == nullptr && !uses_item)
    throw UsageError("say where each item's files are, with {} for the item, as in --views '{}/cam*.mp4'");
  if (const Parameter* out = jobs::find_parameter(table, Parameter::main_output))
    common[out->name] = options.writes.empty() ? Texts{"."} : options.writes;
  common.try_emplace("report", Texts{"report.json"});
  for (const Parameter& parameter : table) {
    if (!parameter.has(Parameter::output) || !parameter.has(Parameter::path) ||
        !common.contains(parameter.name))
      continue;
    parameter.assign(common[parameter.name]);
    for (const std::string& word : common[parameter.name]) {
      const Path path = Path(word).lexically_normal();
      if (path.is_absolute() || *path.begin() == ".." || word.find("{}") != std::string::npos)
        throw UsageError(word + ": each item writes into its own folder, so give a name within that");
    }
  }
  return common;
}

void set_options(BatchItem& item, const Path& input, const BatchItem::Options& common,
                 const Parameters& table) {
  item.names_digest = "";
  for (const auto& [name, words] : common) {
    const Parameter& parameter = jobs::find_parameter(table, name, item.job);
    Texts& own = item.options[name];
    Texts described;
    for (const std::string& word : words) {
      if (parameter.has(Parameter::path) && !parameter.has(Parameter::output)) {
        for (const std::string& path : paths_for(word, input, parameter.is_list())) {
          described.push_back(
              fmt::format("{} ({})", Path(own.emplace_back(path)).filename().string(), stamp_of(path)));
          *item.names_digest += digest_of_names(path);
        }
      } else {
        described.push_back(filled(word, input, own_name(input)));
        own.push_back(parameter.has(Parameter::path)
                          ? (item.folder / described.back()).lexically_normal().string()
                          : described.back());
      }
    }
    if (parameter.has(Parameter::rig)) std::ranges::move(rig_stamps(own), std::back_inserter(described));
    if (!parameter.has(Parameter::keeps_results))
      item.basis += fmt::format("{}: {}; ", name, fmt::join(described, ", "));
  }
}

/// Its own name, and at each higher level more of its path: clip, day1-clip, day1-clip.mp4,
/// 2019-day1-clip.mp4.
std::string name_at(const Path& item, int level) {
  std::string name = level < 2 ? own_name(item) : item.filename().string();
  Path parent = item.parent_path();
  for (int i = 0; i < (level < 2 ? level : level - 1); ++i, parent = parent.parent_path())
    name = fmt::format("{}-{}", parent.filename().string(), name);
  return name;
}

/// A folder whose record cannot be read goes to the item that would have had its name. If several would, the
/// longest name is the surest, and none takes it in a tie.
void return_folders(const Path& out, std::set<std::string> ownerless,
                    std::vector<std::pair<Path, BatchItem*>>& unnamed) {
  int deepest = 0;
  for (const auto& [input, item] : unnamed)
    deepest = std::max(deepest, static_cast<int>(std::distance(input.begin(), input.end())));
  for (int level = deepest; level >= 0 && !ownerless.empty(); --level) {
    std::map<std::string, int> claims;
    for (const auto& [input, item] : unnamed) ++claims[name_at(input, level)];
    std::erase_if(unnamed, [&](const auto& one) {
      const std::string name = name_at(one.first, level);
      if (claims[name] != 1 || ownerless.erase(name) == 0) return false;
      one.second->folder = out / name;
      return true;
    });
  }
}

void name_folders(const Path& out, std::vector<std::pair<Path, BatchItem*>> unnamed) {
  std::set<std::string> taken{"", ".", "..", summary_name};
  for (std::error_code ignored; const auto& entry : fs::directory_iterator(out, ignored)) {
    if (!entry.is_directory() || !fs::is_empty(entry, ignored))
      taken.insert(io::lower_case(entry.path().filename()));
  }
  for (int level = 0; !unnamed.empty(); ++level) {
    // Some file systems do not tell letter case.
    std::map<std::string, int> claims;
    for (const auto& [input, item] : unnamed) ++claims[io::lower_case(name_at(input, level))];
    std::erase_if(unnamed, [&](const auto& one) {
      const std::string name = name_at(one.first, level);
      const bool is_clear =
          claims[io::lower_case(name)] == 1 || level > std::distance(one.first.begin(), one.first.end());
      if (!is_clear || !taken.insert(io::lower_case(name)).second) return false;
      one.second->folder = out / name;
      return true;
    });
  }
}

}  // namespace

std::vector<BatchItem> plan_items(const jobs::JobRequest& request, const BatchOptions& options,
                                  const std::vector<BatchItem>& known) {
  const BatchItem::Options common = common_options(request, options);
  auto [job, shared] = request.prepare();
  const Parameters table = jobs::all_parameters(*job, shared);
  const Path out = absolute_name(options.out);

  std::vector<Path> inputs;
  for (std::set<Path> seen{out}; const std::string& word : options.items) {
    std::error_code ignored;
    std::vector<Path> paths =
        fs::exists(word, ignored) ? std::vector<Path>() : io::in_natural_order(io::expand_glob(word));
    if (paths.empty()) paths = {word};
    for (const Path& path : paths) {
      if (seen.insert(absolute_name(path)).second) inputs.push_back(absolute_name(path));
    }
  }
  std::map<std::string, Path> folders;
  std::set<std::string> ownerless;
  for (const BatchItem& item : known) {
    if (item.job.empty()) {
      ownerless.insert(item.folder.filename());
      continue;
    }
    if (item.job != job->about().name)
      throw UsageError(
          fmt::format("{} holds results of {}; give each job its own --out", options.out, item.job));
    folders[item.input] = out / item.folder.filename();
  }

  std::vector<BatchItem> items(inputs.size(), {job->about().name});
  std::vector<std::pair<Path, BatchItem*>> unnamed;
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i].input = inputs[i].lexically_relative(out);
    items[i].folder = folders[items[i].input];
    if (items[i].folder.empty()) unnamed.emplace_back(inputs[i], &items[i]);
  }
  return_folders(out, ownerless, unnamed);
  name_folders(out, unnamed);
  for (std::size_t i = 0; i < items.size(); ++i) set_options(items[i], inputs[i], common, table);
  return items;
}

}  // namespace marey::tools
