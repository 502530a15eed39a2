#include "io/frame_folder.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>
#include <libavutil/murmur3.h>
}

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/opencv_views.hpp"
#include "io/image_files.hpp"

namespace marey::io {
namespace {

namespace fs = std::filesystem;

constexpr int frame_record_version = 1;

/// The frame number in a file's name. Empty unless the name has the form that Marey writes.
std::optional<std::int64_t> frame_number_of(const Path& file) {
  const std::string stem = file.stem();
  const std::int64_t number = std::atoll(stem.substr(0, 15).c_str());
  return number >= 0 && stem == fmt::format("{:06}", number) ? std::optional(number) : std::nullopt;
}

/// "000000.png, 000001.png, 000002.png and 7 more, up to 000009.png".
std::string describe_files(const std::vector<Path>& files) {
  constexpr std::size_t max_shown = 4;
  const std::size_t shown = files.size() <= max_shown ? files.size() : max_shown - 1;
  std::vector<std::string> names;
  for (const Path& file : std::span(files).first(shown)) names.push_back(file.filename());
  const std::string first = fmt::format("{}", fmt::join(names, ", "));
  if (shown == files.size()) return first;
  return fmt::format("{} and {} more, up to {}", first, files.size() - shown,
                     files.back().filename().string());
}

std::vector<Path> numbered_files(const Path& folder, const FrameFolderPlan& plan, const FrameRecord& record) {
  // Users' own files are often named by date or time, such as 240101.png. Those do not begin with 0, and
  // conflict only with a frame of exactly their name.
  constexpr std::int64_t first_without_zero = 100000;
  std::vector<Path> files;
  for (std::error_code ignored; const auto& entry : fs::directory_iterator(folder, ignored)) {
    const Path& file = entry.path();
    const auto number = frame_number_of(file);
    if (!number) continue;
    const bool has_our_ending = std::ranges::count(plan.endings, ending_of(file)) > 0;
    if (record.files.contains(file.filename()) || (has_our_ending && *number < first_without_zero))
      files.push_back(file);
  }
  return in_natural_order(std::move(files));
}

void write_frame_record(const Path& folder, const FrameRecord& record) {
  nlohmann::json files = nlohmann::json::array();
  for (const auto& [name, stamp] : record.files) files.push_back({name, stamp.bytes, stamp.checksum});
  const nlohmann::json json{
      {"version", frame_record_version}, {"kind", record.kind}, {"files", std::move(files)}};
  const bool is_among_json =
      std::ranges::any_of(record.files, [](const auto& file) { return ending_of(file.first) == ".json"; });
  write_file(folder / (is_among_json ? plain_frame_record_name : frame_record_name), json.dump() + "\n");
  fs::remove(folder / (is_among_json ? frame_record_name : plain_frame_record_name));
}

}  // namespace

std::uint64_t checksum_of(std::string_view bytes) {
  const std::unique_ptr<AVMurMur3, decltype(&av_free)> hash(av_murmur3_alloc(), av_free);
  std::array<std::uint8_t, 16> digest{};
  av_murmur3_init_seeded(hash.get(), 0);
  av_murmur3_update(hash.get(), reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  av_murmur3_final(hash.get(), digest.data());
  return AV_RL64(digest.data());
}

bool FileStamp::fits(const Path& file) const {
  std::error_code ignored;
  if (!is_regular_file(symlink_status(file, ignored)) || file_size(file, ignored) != bytes) return false;
  return bytes == 0 || checksum_of(MappedFile(file, bytes).bytes()) == checksum;
}

bool FrameRecord::has_unchanged(const Path& file) const {
  const auto [first, last] = files.equal_range(file.filename());
  return std::any_of(first, last, [&](const auto& entry) { return entry.second.fits(file); });
}

Path frame_record_in(const Path& folder) {
  std::error_code ignored;
  return folder / (fs::exists(folder / plain_frame_record_name, ignored) ? plain_frame_record_name
                                                                         : frame_record_name);
}

std::optional<FrameRecord> read_frame_record(const Path& folder) {
  const Path path = frame_record_in(folder);
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const auto json = nlohmann::json::parse(std::ifstream(path));
    if (json.at("version") != frame_record_version) return std::nullopt;
    FrameRecord record{json.at("kind").get<std::string>()};
    for (const auto& file : json.at("files")) {
      if (!file.at(1).is_number_integer() || !file.at(2).is_number_integer()) return std::nullopt;
      record.files.emplace(file.at(0).get<std::string>(),
                           FileStamp{file.at(1).get<std::uintmax_t>(), file.at(2).get<std::uint64_t>()});
    }
    return record;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::vector<Path> numbered_files_in(const Path& folder, const FrameFolderPlan& plan) {
  return numbered_files(folder, plan, read_frame_record(folder).value_or(FrameRecord()));
}

FrameFolderOutput::FrameFolderOutput(const Path& path, FrameFolderPlan plan)
    : Output(path), plan_(std::move(plan)), written_{plan_.kind} {
  if (fs::exists(target()) && !fs::is_directory(target()))
    throw file_error(path, "this is a file, but a folder is to be written");
  check_folder();
  std::error_code error;
  fs::create_directory(draft(), error);
  if (error) throw file_error(path, "cannot write: " + error.message());
}

Error FrameFolderOutput::in_the_way(const std::vector<Path>& files) const {
  return file_error(
      path(), fmt::format("Marey removes or replaces only numbered files that it has recorded writing, "
                          "and these are in the way: {}; move or delete them, or write into another folder",
                          describe_files(files)));
}

void FrameFolderOutput::check_folder() {
  const FrameRecord record = read_frame_record(target()).value_or(FrameRecord());
  earlier_ = {record.kind};
  std::vector<Path> foreign, needs_overwrite;
  for (const Path& file : numbered_files(target(), plan_, record)) {
    std::error_code ignored;
    const std::pair state(file, fs::last_write_time(file, ignored));
    if (!verified_.contains(state) && !record.has_unchanged(file)) {
      foreign.push_back(file);
      continue;
    }
    verified_.insert(state);
    const auto [first, last] = record.files.equal_range(file.filename());
    earlier_.files.insert(first, last);
    const std::int64_t number = *frame_number_of(file);
    if (record.kind != plan_.kind || number < plan_.begin || number >= plan_.end)
      needs_overwrite.push_back(file);
  }
  if (!foreign.empty()) throw in_the_way(foreign);
  if (needs_overwrite.empty() || plan_.overwrites) return;
  throw file_error(
      path(),
      fmt::format(
          "it holds {} ({}); write into another folder, or give --overwrite to have them removed",
          record.kind != plan_.kind ? "another job's results" : "an earlier run's frames outside --frames",
          describe_files(needs_overwrite)));
}

void FrameFolderOutput::write(std::int64_t frame, ImageView<const std::uint8_t> image) {
  write(frame, ".png", encode_image(path() / "frame.png", as_mat(image)));
}

void FrameFolderOutput::write(std::int64_t frame, const std::string& ending, std::string_view bytes) {
  const std::string name = fmt::format("{:06}{}", frame, ending);
  if (!earlier_.files.contains(name) && fs::exists(fs::symlink_status(target() / name)))
    throw in_the_way({name});
  std::ofstream file(draft() / name, std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  failed_ = !file;
  if (failed_) throw write_error();
  written_.files.emplace(name, FileStamp::of(bytes));
}

void FrameFolderOutput::close() {
  if (failed_) throw file_error(path(), "a frame could not be written");
  check_folder();  // Another run, or the user, may have written here meanwhile.
}

void FrameFolderOutput::publish() {
  if (written_.files.empty() && !plan_.only_clears) return;

  // Record both runs' files first, so that the record covers every file even if publishing is interrupted.
  FrameRecord both = written_;
  both.files.insert(earlier_.files.begin(), earlier_.files.end());
  write_frame_record(target(), both);
  for (const auto& [name, stamp] : earlier_.files) {
    if (!written_.files.contains(name)) fs::remove(target() / name);
  }
  for (const auto& [name, stamp] : written_.files) replace_file(draft() / name, target() / name);
  if (written_.files.empty()) {
    fs::remove(frame_record_in(target()));
  } else if (!earlier_.files.empty()) {
    write_frame_record(target(), written_);
  }
  remove_draft();
  if (std::error_code not_empty; plan_.only_clears && !fs::is_symlink(path()))
    fs::remove(target(), not_empty);
}

}  // namespace marey::io
