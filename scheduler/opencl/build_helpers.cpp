#include "scheduler/opencl/build_helpers.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "scheduler/opencl/opencl_device.hpp"

namespace marey::detail {
namespace {

std::filesystem::path& build_helper() {
  static std::filesystem::path program;
  return program;
}

}  // namespace

void offer_build_helper(std::filesystem::path program) { build_helper() = std::move(program); }

int run_build_helper() try {
  const auto request = nlohmann::json::from_cbor(stdin);
  std::vector<Program> programs;
  for (const auto& one : request.at("programs")) programs.push_back({one.at(0), one.at(1), one.at(2), true});
  std::vector<std::string> notes;
  const int index = request.at("device");
  OpenClDevice(describe(all_devices(notes).at(index), index), request.at("cache").get<std::string>())
      .fill_cache(programs);
  return 0;
} catch (const std::exception&) {
  return 1;
}

BuildHelpers::BuildHelpers(const DeviceInfo& device, const std::filesystem::path& cache,
                           const std::vector<Program>& programs, int count) {
  if (build_helper().empty() || count <= 0) return;
  nlohmann::json request{{"device", device.index}, {"cache", cache.string()}};
  for (const Program& program : programs)
    request["programs"].push_back({program.name, program.source, program.options});
  std::string bytes;
  nlohmann::json::to_cbor(request, bytes);
  for (int i = 0; i < count; ++i) start(bytes);
}

void BuildHelpers::start(const std::string& request) {
  std::FILE* const input = std::tmpfile();
  if (input == nullptr) return;
  std::fwrite(request.data(), 1, request.size(), input);
  std::rewind(input);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, fileno(input), STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, output, "/dev/null", O_WRONLY, 0);
  const std::array<const char*, 3> words{build_helper().c_str(), build_helper_option, nullptr};
  if (pid_t child = 0;
      posix_spawn(&child, words[0], &files, nullptr, const_cast<char* const*>(words.data()), environ) == 0)
    children_.push_back(child);
  posix_spawn_file_actions_destroy(&files);
  std::fclose(input);
}

BuildHelpers::~BuildHelpers() {
  for (const pid_t child : children_) kill(child, SIGKILL);
  for (const pid_t child : children_) waitpid(child, nullptr, 0);
}

}  // namespace marey::detail
