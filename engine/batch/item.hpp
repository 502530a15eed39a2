// One clip or trial of a batch, and the record that its folder keeps of it.
#pragma once

#include <optional>

#include "engine/jobs/job_run.hpp"

namespace marey {

inline constexpr auto summary_name = "summary.csv";

struct BatchItem {
  enum class Status { unfinished, failed, done };
  using Options = std::map<std::string, std::vector<std::string>>;

  std::string job;
  std::string input;  ///< From the batch's folder, so that an archive can move along with its results.
  std::string
      basis;  ///< The settings and the files' sizes and times. When it changes, the item is done again.

  // Not stored.
  Path folder{};
  Options options{};  ///< Paths are absolute.

  Status status = Status::unfinished;
  std::string message{};  ///< The error, or else the warnings.
  std::string device{};
  std::int64_t frames = 0;
  double seconds = 0;
  std::map<std::string, double> figures{};
  std::vector<std::string> files{};  ///< That it left in its folder.
};

inline constexpr std::array item_status_names{"unfinished", "failed", "done"};

/// Nothing if the folder holds no record.
std::optional<BatchItem> read_item(const Path& folder);
void write_item(const BatchItem& item);

/// All of it, as one line for another process.
std::string item_as_line(const BatchItem& item);
BatchItem item_of_line(std::string_view line);

}  // namespace marey
