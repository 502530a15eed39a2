#include "scheduler/opencl/driver_trial.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "scheduler/opencl/binary_cache.hpp"

namespace marey::detail {
namespace {

/// Waking several sleeping GPUs takes a few seconds.
constexpr std::chrono::seconds driver_patience{15};
constexpr std::string_view child_is_done{"\0done", 5};

/// The files in which the loader looks for drivers.
std::set<std::filesystem::path> driver_files() {
  const char* chosen = std::getenv("OCL_ICD_VENDORS");
  std::error_code ignored;
  return {std::filesystem::directory_iterator(chosen != nullptr ? chosen : "/etc/OpenCL/vendors", ignored),
          {}};
}

/// If so, the program has been using OpenCL, and a child would inherit drivers without their threads.
bool is_a_driver_loaded() {
  return std::ranges::any_of(driver_files(), [](const std::filesystem::path& file) {
    std::string library;
    std::getline(std::ifstream(file), library);
    void* handle = library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    return handle != nullptr && dlclose(handle) == 0;
  });
}

/// A digest of what decides whether the drivers load.
std::string surroundings() {
  std::set<std::string> facts;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("PWD=") && !text.starts_with("OLDPWD=") && !text.starts_with("_="))
      facts.emplace(text);
  }
  std::set<std::filesystem::path> paths = driver_files();
  paths.insert({"/etc/ld.so.cache", "/sys/devices/system/cpu", "/dev/dri"});
  for (const std::filesystem::path& path : paths) {
    std::error_code ignored;
    facts.insert(
        fmt::format("{} {}", path.string(), last_write_time(path, ignored).time_since_epoch().count()));
  }
  std::string boot;
  std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), boot);
  return fmt::format("{:016x}", digest(fmt::format("{}\n{}", boot, fmt::join(facts, "\n"))));
}

[[noreturn]] void be_the_child(const std::function<void()>& work, int pipe, std::chrono::seconds patience) {
  // Nothing of the parent's may run here: not its signal handlers, nor its destructors if a driver calls
  // `exit`.
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  std::atexit([] { _exit(1); });
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  alarm(static_cast<unsigned>(patience.count()) + 5);  // In case the parent is killed.
  dup2(pipe, STDOUT_FILENO);
  dup2(pipe, STDERR_FILENO);
  try {
    work();
  } catch (...) {
    // The parent meets the same error, and can handle it.
  }
  _exit(write(pipe, child_is_done.data(), child_is_done.size()) > 0 ? 0 : 1);
}

/// Reads until the child is done or has ended. Returns false if time runs out first.
bool listen_to_child(int pipe, std::chrono::seconds patience, std::string& heard) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (heard.find(child_is_done) == std::string::npos) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    pollfd waiting{pipe, POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(left.count())) <= 0) continue;
    std::array<char, 4096> bytes{};
    const ssize_t count = read(pipe, bytes.data(), bytes.size());
    if (count == 0) break;
    heard.append(bytes.data(), std::max<ssize_t>(count, 0));
  }
  return true;
}

std::string last_line(std::string text) {
  text.erase(text.find_last_not_of("\r\n ") + 1);
  return text.substr(text.rfind('\n') + 1, 200);
}

}  // namespace

std::string try_in_child(const std::function<void()>& work, std::chrono::seconds patience) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return "";
  const pid_t child = fork();
  if (child == 0) be_the_child(work, ends[1], patience);
  close(ends[1]);
  std::string heard;
  const bool is_in_time = child < 0 || listen_to_child(ends[0], patience, heard);
  close(ends[0]);
  if (child < 0) return "";

  if (!is_in_time) {
    kill(child, SIGKILL);
    std::thread([child] {
      waitpid(child, nullptr, 0);
    }).detach();  // One that is stuck in the kernel may never end.
    return fmt::format("did not answer for {} seconds", patience.count());
  }
  waitpid(child, nullptr, 0);
  if (heard.find(child_is_done) != std::string::npos) return "";
  const std::string last_words = last_line(heard);
  return last_words.empty() ? "crashed" : fmt::format("crashed, saying \"{}\"", last_words);
}

std::string load_drivers_safely(const std::function<void()>& load_drivers,
                                const std::filesystem::path& cache) {
  const BinaryCache files(cache_folder(cache, "devices"), ".loaded");
  const std::string name = "drivers", identity = "version 1", now = surroundings();
  if (files.load_text(name, identity) != now && !is_a_driver_loaded()) {
    if (std::string failure = try_in_child(load_drivers, driver_patience); !failure.empty()) return failure;
  }
  files.erase(name, identity);  // If a driver does take this run with it, the next one is careful again.
  load_drivers();
  files.store_text(name, identity, now);
  return "";
}

}  // namespace marey::detail
