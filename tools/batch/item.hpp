// One clip or trial of a batch, the record that its folder keeps of it, and its row in the summary.
#pragma once

#include <optional>

#include "jobs/request.hpp"

namespace marey::tools {

inline constexpr auto summary_name = "summary.csv";

struct BatchItem {
  enum class Status { unfinished, failed, done };
  using Options = std::map<std::string, std::vector<std::string>>;

  std::string job;
  std::string input;  ///< From the batch's folder, so that an archive can move along with its results.
  std::string
      basis;  ///< The settings and the files' sizes and times. When it changes, the item is done again.

  /// Of the names of the images that its folders and patterns hold, since those give the frames their order.
  /// Records of version 1 have none.
  std::optional<std::string> names_digest{};

  // Not stored.
  Path folder{};
  Options options{};  ///< Paths are absolute.

  Status status = Status::unfinished;
  std::string message{};  ///< The error, if any, and the warnings.
  std::string device{};
  std::int64_t frames = 0;
  double seconds = 0;
  std::map<std::string, double> figures{};
  std::vector<std::string>
      files{};  ///< That it left in its folder. A folder's record stands for its numbered files.
};

/// Thrown for a record that a later Marey wrote.
struct LaterRecord : Error {
  using Error::Error;
};

/// Nothing if the folder holds no record. Throws if it cannot be read.
std::optional<BatchItem> read_item(const Path& folder);
void write_item(const BatchItem& item);

/// For `BatchItem::files`.
std::vector<std::string> list_results(const Path& folder);

/// Whether all files that the item left are still there.
bool has_all_results(const BatchItem& item);

/// All of it, as one line for another process.
std::string item_as_line(const BatchItem& item);
BatchItem item_of_line(std::string_view line);

/// A row for each item, and a column for each figure that any of them has.
std::string summary_as_csv(const std::vector<BatchItem>& items);

/// For a terminal.
std::string summary_as_table(const std::vector<BatchItem>& items);

}  // namespace marey::tools
