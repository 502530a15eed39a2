#include "engine/io/outputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <random>

#include "engine/io/image_files.hpp"
#include "engine/io/opencv_views.hpp"

namespace marey {

namespace fs = std::filesystem;

Output::Output(const Path& path) : path_(path), target_(path), draft_(path) {
  std::error_code error;
  if (fs::is_other(path, error)) return;  // A pipe or /dev/null is written to, never replaced.
  target_ = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target_.parent_path(), error);
  if (error) throw file_error(path, "cannot create its folder: " + error.message());
  draft_ = target_.parent_path() / fmt::format(".marey-{:08x}.part", std::random_device{}());
}

Output::~Output() {
  std::error_code ignored;
  if (draft_ != target_) fs::remove_all(draft_, ignored);
}

void Output::publish() {
  std::error_code error;
  if (draft_ != target_) fs::rename(draft_, target_, error);
  if (error) throw file_error(path_, "cannot write: " + error.message());
}

void Output::require_not_folder() const {
  if (fs::is_directory(target_)) throw file_error(path_, "this is a folder, but a file is to be written");
}

Error Output::write_error() const {
  return file_error(path_, fmt::format("cannot write: {}", std::strerror(errno)));
}

TextOutput::TextOutput(const Path& path, std::string_view first_text) : Output(path) {
  require_not_folder();
  file_.open(draft(), std::ios::binary);
  write(first_text);
}

void TextOutput::write(std::string_view text) {
  if (!file_.write(text.data(), std::ssize(text))) throw write_error();
}

void TextOutput::close() {
  if (file_.is_open()) file_.close();
  if (!file_) throw write_error();
}

void write_file(const Path& path, std::string_view bytes) {
  TextOutput file(path, bytes);
  file.close();
  file.publish();
}

void remove_drafts(const Path& folder) {
  std::error_code ignored;
  for (const Path& path : std::vector<Path>(fs::recursive_directory_iterator(folder, ignored), {})) {
    if (path.filename().string().starts_with(".marey-") && path.extension() == ".part")
      fs::remove_all(path, ignored);
  }
}

FrameFolderOutput::FrameFolderOutput(const Path& path) : Output(path) {
  if (fs::exists(target()) && !fs::is_directory(target()))
    throw file_error(path, "this is a file, but a folder is to be written");
  std::error_code error;
  fs::create_directory(draft(), error);
  if (error) throw file_error(path, "cannot write: " + error.message());
}

void FrameFolderOutput::write(std::int64_t frame, ImageView<const std::uint8_t> image) {
  write(frame, ".png", encode_image(path() / "frame.png", as_mat(image)));
}

void FrameFolderOutput::write(std::int64_t frame, const std::string& ending, std::string_view bytes) {
  endings_.insert(ending);
  std::ofstream file(draft() / fmt::format("{:06}{}", frame, ending), std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  failed_ = !file;
  if (failed_) throw write_error();
}

void FrameFolderOutput::close() {
  if (failed_) throw file_error(path(), "a frame could not be written");
}

void FrameFolderOutput::publish() {
  const auto files_in = [](const Path& folder) {
    return std::vector<Path>(fs::directory_iterator(folder), {});
  };
  fs::create_directory(target());
  // People's own files are often named by dates and times, but those neither begin with 0 nor carry on a
  // series.
  std::map<std::int64_t, std::vector<Path>> numbered;
  for (const Path& old : files_in(target())) {
    const std::string stem = old.stem().string();
    const std::int64_t number = std::atoll(stem.substr(0, 12).c_str());
    if (stem == fmt::format("{:06}", number) && number >= 0 && endings_.contains(old.extension()))
      numbered[number].push_back(old);
  }
  for (std::int64_t reach = 100000; const auto& [number, files] : numbered) {
    if (number > reach) break;
    reach = std::max(reach, number + 1);
    for (const Path& old : files) fs::remove(old);
  }
  for (const Path& file : files_in(draft())) fs::rename(file, target() / file.filename());
}

}  // namespace marey
