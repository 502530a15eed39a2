// The jobs of the command line, by the same names and options. docs/results.md lists what each gives.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "marey/tensor.hpp"

namespace marey {

std::string version();

struct JobOptions {
  /// As they are typed, by the names in `marey JOB --help`: {"max-corners", {"500"}}, {"input", {"a.mp4"}}.
  std::map<std::string, std::vector<std::string>> words{};

  /// In place of files of images or of points. An image is height x width, with a last axis for RGB or RGBA,
  /// and a clip has one more axis in front.
  std::map<std::string, std::vector<Tensor>> tensors{};

  // These are called only on the thread that calls the job.
  std::function<void(const std::string&)> note{};
  std::function<void(const std::string&)> warn{};
  std::function<bool()> wants_stop{};  ///< True ends the job with `Interrupted`.
};

struct JobResult {
  std::int64_t frame = 0;
  double time_s = 0;
  std::map<std::string, Tensor> values{};
};

/// From files to files. Returns what the command line would print on standard output.
std::string run_job(const std::string& job, const JobOptions& options);

/// A job that works through its inputs a few frames ahead of the caller.
class JobStream {
 public:
  JobStream(const std::string& job, const JobOptions& options);
  JobStream(JobStream&& other) noexcept;
  JobStream& operator=(JobStream&& other) noexcept;
  ~JobStream();  ///< Stops the job.

  /// Nothing after the last frame. If the input breaks off, the frames before come first, and then the error.
  std::optional<JobResult> next();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// A job that is handed its frames, all of one size. It suits every job but those that take a rig or a board.
/// One thread at a time may call it.
class JobProcessor {
 public:
  JobProcessor(const std::string& job, const JobOptions& options);
  JobProcessor(JobProcessor&& other) noexcept;
  JobProcessor& operator=(JobProcessor&& other) noexcept;
  ~JobProcessor();

  /// For images of more than 8 bits: scales the frames that are pushed from now on by the range that these
  /// use together. Without this call or the option "value-range", a clip has the range of its first frame.
  /// Unless `is_whole_clip`, the range has room to spare, and is widened with a warning if a frame leaves it.
  void scale_to(const std::vector<Tensor>& images, bool is_whole_clip = true);

  /// Copies a frame, an image for each of the job's inputs, and starts on it.
  void push(const std::vector<Tensor>& images);

  /// Whether to `pop` before the next `push`: a result is ready, or no more frames can be in flight.
  [[nodiscard]] bool is_due() const;

  /// Waits for the oldest frame in flight; nothing if there is none.
  std::optional<JobResult> pop();

  /// Finishes the frames in flight, drops their results, and writes the files of "report" and "trace".
  void finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace marey
