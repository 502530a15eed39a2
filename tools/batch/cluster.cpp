#include "tools/batch/cluster.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "io/temporary_folder.hpp"

namespace marey {
namespace {

/// A program whose standard output is read line by line.
class Child {
 public:
  explicit Child(std::vector<std::string> words) {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw io::file_error(words[0], std::strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int error = posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = ends[0];
    if (error != 0) close(output_), throw io::file_error(words[0], std::strerror(error));
  }

  ~Child() {
    kill(process_, SIGTERM);
    close(output_);
    waitpid(process_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  std::optional<std::string> next_line(const JobListener& listener) {
    constexpr int patience_ms = 50;
    for (std::array<char, 4096> bytes{}; unread_.find('\n') == std::string::npos;) {
      pollfd readable{output_, POLLIN, 0};
      const bool has_news = poll(&readable, 1, patience_ms) > 0;
      if (listener.wants_stop()) throw Interrupted();
      if (!has_news) continue;
      const auto count = read(output_, bytes.data(), bytes.size());
      if (count <= 0) return std::nullopt;
      unread_.append(bytes.data(), count);
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
  }

 private:
  pid_t process_ = 0;
  int output_ = -1;
  std::string unread_;
};

}  // namespace

void run_on_cluster(const std::string& scheduler, const std::vector<BatchItem>& items,
                    const JobListener& listener, const std::function<void(const BatchItem&)>& finish) {
  const io::TemporaryFolder folder;
  std::string lines;
  for (const BatchItem& item : items) lines += item_as_line(item) + "\n";
  io::write_file(folder / "items", lines);

  const char* python = std::getenv("MAREY_PYTHON");
  Child client({python != nullptr ? python : "python3", "-m", "marey._cluster", scheduler, folder / "items"});
  for (std::size_t done = 0; done < items.size(); ++done) {
    const auto line = client.next_line(listener);
    if (!line) {
      throw Error(
          fmt::format("{}: {} of {} items came back; --scheduler takes a running Dask scheduler, and "
                      "Marey's Python package with its extra 'cluster'",
                      scheduler, done, items.size()));
    }
    finish(item_of_line(*line));
  }
  client.next_line(listener);  // It takes leave of the scheduler.
}

}  // namespace marey
