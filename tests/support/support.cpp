#include "tests/support/support.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <fstream>

namespace marey::test {

namespace fs = std::filesystem;

std::string device_name() {
  const char* name = std::getenv("MAREY_TEST_DEVICE");
  return name != nullptr ? name : "auto";
}

const Engine& device_engine() {
  static const Engine engine({.device = device_name(), .placement = Placement::device});
  if (!engine.device()) throw Error("the tests need an OpenCL device, but run on " + engine.description());
  return engine;
}

const Engine& host_engine() {
  static const Engine engine({.device = "none"});
  return engine;
}

bool lacks_data() { return std::getenv("MAREY_DATA") == nullptr; }

Path data(const std::string& relative) {
  const char* root = std::getenv("MAREY_DATA");
  return fs::absolute(root != nullptr ? root : ".") / relative;
}

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "marey-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make a temporary folder");
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Path Folder::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string contents(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

Outcome shell(const Folder& folder, const std::string& command) {
  const Folder log;
  const std::string line =
      fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >'{}' 2>&1 </dev/null", folder.path().string(),
                  fs::canonical("/proc/self/exe").parent_path().string(), command, (log / "out").string());
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(log / "out")};
}

}  // namespace marey::test
