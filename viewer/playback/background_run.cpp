#include "viewer/playback/background_run.hpp"

#include "io/text.hpp"

namespace marey::viewer {

BackgroundRun::BackgroundRun(JobRequest request)
    : thread_([this, request = std::move(request)] {
        std::string error;
        try {
          request.run(*this);
        } catch (const std::exception& thrown) {
          error = thrown.what();
        }
        const std::lock_guard lock(mutex_);
        status_.error = error;
        status_.has_ended = true;
      }) {}

BackgroundRun::Status BackgroundRun::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void BackgroundRun::note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  status_.notes.append(io::trimmed(text)).append("\n");
}

void BackgroundRun::progress(std::int64_t done, std::optional<std::int64_t> total) {
  const std::lock_guard lock(mutex_);
  status_.done = done;
  status_.total = total;
}

}  // namespace marey::viewer
