#include "tests/support/support.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <fstream>

namespace marey::test {

namespace fs = std::filesystem;

std::string device_name() {
  const char* name = std::getenv("MAREY_TEST_DEVICE");
  return name != nullptr ? name : "auto";
}

const Engine& device_engine() {
  // It is never destroyed, because Oclgrind takes itself down before a static would be.
  static const Engine& engine =
      *new Engine({.devices = {device_name()}, .placement = Placement::device, .falls_back = false});
  if (!engine.device()) throw Error("the tests need an OpenCL device, but run on " + engine.description());
  return engine;
}

EngineOptions on_test_device(Placement placement) {
  return {.devices = {std::to_string(device_engine().device()->index)},
          .placement = placement,
          .falls_back = false};
}

std::optional<std::int64_t> max_device_dop() {
  const char* most = std::getenv("MAREY_TEST_MOST_DOP");
  return most != nullptr ? std::optional<std::int64_t>(std::stoll(most)) : std::nullopt;
}

const Engine& host_engine() {
  static const Engine engine({.devices = {"none"}});
  return engine;
}

bool lacks_data() { return std::getenv("MAREY_DATA") == nullptr; }

Path data(const std::string& relative) {
  const char* root = std::getenv("MAREY_DATA");
  return fs::absolute(root != nullptr ? root : ".") / relative;
}

Path Folder::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((path() / name).parent_path());
  std::ofstream(path() / name, std::ios::binary) << bytes;
  return path() / name;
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
