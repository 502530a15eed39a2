#include "tools/batch/item.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "io/frame_folder.hpp"
#include "io/text.hpp"
#include "marey/jobs.hpp"

namespace marey::tools {
namespace {

using Json = nlohmann::ordered_json;

constexpr int record_version = 2;
constexpr auto record_name = "batch.json";

/// A file's name need not be UTF-8, and JSON's strings must.
Json exactly(const std::string& text) {
  const Json json = text;
  const auto dumped = [&](Json::error_handler_t handler) { return json.dump(-1, ' ', false, handler); };
  return dumped(Json::error_handler_t::ignore) == dumped(Json::error_handler_t::replace)
             ? json
             : Json(std::vector<std::uint8_t>(text.begin(), text.end()));
}

std::int64_t count_of(const Json& json) {
  return json.is_number_integer() ? json.get<std::int64_t>()
                                  : throw Error("it has something else in place of a count");
}

std::string text_of(const Json& json) {
  if (!json.is_array()) return json.get<std::string>();
  std::string text;
  for (const Json& byte : json) text += static_cast<char>(count_of(byte));
  return text;
}

Json list_exactly(const std::vector<std::string>& texts) {
  Json list = Json::array();
  for (const std::string& text : texts) list.push_back(exactly(text));
  return list;
}

std::vector<std::string> texts_of(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& text : list) texts.push_back(text_of(text));
  return texts;
}

constexpr std::array item_status_names{"unfinished", "failed", "done"};

const char* status_of(const BatchItem& item) {
  return item_status_names.at(static_cast<std::size_t>(item.status));
}

Json record_of(const BatchItem& item) {
  return {{"version", record_version},
          {"marey", version()},
          {"job", item.job},
          {"input", exactly(item.input)},
          {"basis", exactly(item.basis)},
          {"names", item.names_digest.value_or("")},
          {"status", status_of(item)},
          {"message", item.message},
          {"device", item.device},
          {"frames", item.frames},
          {"seconds", item.seconds},
          {"figures", item.figures},
          {"files", list_exactly(item.files)}};
}

BatchItem item_of(const Json& json) {
  const std::int64_t version = count_of(json.at("version"));
  if (version > record_version)
    throw LaterRecord(
        fmt::format("its version is {}, and this Marey reads up to {}", version, record_version));
  if (version < 1) throw Error("its version is unknown");
  std::ignore = jobs::find_job(json.at("job"));
  const auto* const status = std::ranges::find(item_status_names, json.at("status").get<std::string>());
  if (status == item_status_names.end()) throw Error("its status is unknown");
  BatchItem item{.job = json.at("job"),
                 .input = text_of(json.at("input")),
                 .basis = text_of(json.at("basis")),
                 .status = static_cast<BatchItem::Status>(status - item_status_names.begin()),
                 .message = json.at("message"),
                 .device = json.at("device"),
                 .frames = count_of(json.at("frames")),
                 .seconds = json.at("seconds"),
                 .files = texts_of(json.at("files"))};
  if (version > 1) item.names_digest = json.at("names").get<std::string>();
  for (const auto& [name, value] : json.at("figures").items()) {
    if (value.is_number()) item.figures[name] = value;
  }
  return item;
}

}  // namespace

std::optional<BatchItem> read_item(const Path& folder) {
  const Path path = folder / record_name;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return std::nullopt;
  const std::string text = io::read_text_file(path);
  const auto refuse_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    return depth < 8 ? true : throw Error("it is nested too deeply");
  };
  try {
    BatchItem item = item_of(Json::parse(text, refuse_depth));
    item.folder = folder;
    return item;
  } catch (const LaterRecord& error) {
    throw LaterRecord(io::file_error(path, error.what()).what());
  } catch (const std::exception& error) {
    throw io::file_error(path, fmt::format("the record is damaged: {}", error.what()));
  }
}

void write_item(const BatchItem& item) {
  io::write_file(item.folder / record_name,
                 record_of(item).dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

std::vector<std::string> list_results(const Path& folder) {
  std::vector<std::string> files;
  const std::optional<io::FrameRecord> frames = io::read_frame_record(folder);
  if (frames) files.push_back(io::frame_record_in(folder).filename());
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || (frames && frames->files.contains(name))) continue;
    if (!entry.is_directory() || entry.is_symlink()) {
      files.push_back(name);
      continue;
    }
    for (const std::string& within : list_results(entry)) files.push_back(Path(name) / within);
  }
  std::ranges::sort(files);
  return files;
}

bool has_all_results(const BatchItem& item) {
  return std::ranges::all_of(item.files, [&](const std::string& name) {
    std::error_code ignored;
    const Path path = item.folder / name;
    const bool is_record =
        path.filename() == io::frame_record_name || path.filename() == io::plain_frame_record_name;
    if (const auto frames = is_record ? io::read_frame_record(path.parent_path()) : std::nullopt) {
      return std::ranges::all_of(
          frames->files, [&](const auto& file) { return exists(path.parent_path() / file.first, ignored); });
    }
    // A copy may have left hidden files behind, and version 1 names a folder of masks, but not what is in it.
    if (is_record || (name == "masks" && !item.names_digest)) {
      const auto is_numbered = [](const Path& file) {
        return std::isdigit(static_cast<unsigned char>(file.filename().string()[0])) != 0;
      };
      const std::filesystem::directory_iterator files(is_record ? path.parent_path() : path, ignored);
      return std::count_if(begin(files), end(files), is_numbered) >= item.frames;
    }
    return exists(path, ignored);
  });
}

std::string item_as_line(const BatchItem& item) {
  Json json = record_of(item);
  json["folder"] = exactly(item.folder);
  for (const auto& [name, words] : item.options) json["options"][name] = list_exactly(words);
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

BatchItem item_of_line(std::string_view line) {
  const Json json = Json::parse(line);
  BatchItem item = item_of(json);
  item.folder = text_of(json.at("folder"));
  for (const auto& [name, words] : json.at("options").items()) item.options[name] = texts_of(words);
  return item;
}

std::string summary_as_csv(const std::vector<BatchItem>& items) {
  std::set<std::string> figures;
  for (const BatchItem& item : items) {
    for (const auto& figure : item.figures) figures.insert(figure.first);
  }
  std::string text = "name,input,status,frames,seconds,device,message";
  for (const std::string& name : figures) text += "," + io::text_cell(name);
  for (const BatchItem& item : items) {
    text += fmt::format("\n{},{},{},{},{:.3f},{},{}", io::text_cell(item.folder.filename()),
                        io::text_cell(item.input), status_of(item), item.frames, item.seconds,
                        io::text_cell(item.device), io::text_cell(item.message));
    for (const std::string& name : figures)
      text += item.figures.contains(name) ? fmt::format(",{:.9g}", item.figures.at(name)) : ",";
  }
  return text + "\n";
}

std::string summary_as_table(const std::vector<BatchItem>& items) {
  std::size_t width = 4;
  for (const BatchItem& item : items) width = std::max(width, item.folder.filename().string().size());
  std::string text =
      fmt::format("{:{}}  {:10}  {:>8}  {:>8}\n", "name", width, "status", "frames", "seconds");
  for (const BatchItem& item : items) {
    text += fmt::format("{:{}}  {:10}  {:8}  {:8.1f}{}{}\n", item.folder.filename().string(), width,
                        status_of(item), item.frames, item.seconds, item.message.empty() ? "" : "  ",
                        item.message);
  }
  return text;
}

}  // namespace marey::tools
