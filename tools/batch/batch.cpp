#include "tools/batch/batch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/outputs.hpp"
#include "io/text.hpp"
#include "jobs/request.hpp"
#include "tools/batch/item.hpp"
#include "tools/batch/local_run.hpp"
#include "tools/batch/plan.hpp"

namespace marey::tools {
namespace {

namespace fs = std::filesystem;

/// Keeps a second batch out of a folder, where the file system can.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw io::file_error(folder, "cannot create this folder: " + error.message());
    descriptor_ = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    close(descriptor_);
    throw io::file_error(folder, "another batch is writing here");
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

/// All items of a batch's folder, those of earlier runs too.
class Ledger {
 public:
  Ledger(const Path& out, jobs::JobListener& listener) : out_(out) {
    for (const auto& entry : fs::directory_iterator(out)) {
      try {
        if (const auto item = read_item(entry.path())) enter(*item);
      } catch (const Error& error) {
        // With no job and no input, it stands for whichever item has its name.
        const bool is_later = dynamic_cast<const LaterRecord*>(&error) != nullptr;
        enter({.folder = entry.path(),
               .status = is_later ? BatchItem::Status::failed : BatchItem::Status::unfinished,
               .message = error.what()});
        if (!is_later) listener.warn(error.what());
      }
    }
  }

  void enter(const BatchItem& item) { items_[key_of(item)] = item; }

  [[nodiscard]] const BatchItem& entry_of(const BatchItem& item) const { return items_.at(key_of(item)); }

  [[nodiscard]] bool is_to_do(const BatchItem& item) const {
    if (!items_.contains(key_of(item))) return true;
    const BatchItem& known = entry_of(item);
    if (known.job.empty())
      return known.status != BatchItem::Status::failed;  // A later Marey's stays as it is.
    return known.status != BatchItem::Status::done || known.basis != item.basis ||
           (known.names_digest && known.names_digest != item.names_digest) || !has_all_results(known);
  }

  [[nodiscard]] std::vector<BatchItem> items() const {
    std::vector<BatchItem> all;
    for (const auto& entry : items_) all.push_back(entry.second);
    return all;
  }

  void write_summary() const { io::write_file(out_ / summary_name, summary_as_csv(items())); }

 private:
  using Key = std::pair<std::string, std::string>;
  static Key key_of(const BatchItem& item) {
    return {io::natural_key(item.folder.filename()), item.folder.filename()};
  }

  Path out_;
  std::map<Key, BatchItem> items_;
};

void do_items(const std::vector<BatchItem>& items, const BatchOptions& options, Ledger& ledger,
              jobs::JobListener& listener, const Cluster& cluster) {
  const double begin_us = trace_clock_us();
  double finished = 0;
  const auto finish = [&](const BatchItem& item) {
    write_item(item);
    ledger.enter(item);
    const double left = static_cast<double>(items.size()) - ++finished;
    const std::string name = item.folder.filename();
    if (!item.message.empty()) listener.warn(name + ": " + item.message);
    listener.note(fmt::format(
        "{} of {}: {} {}{}", finished, items.size(), name,
        item.status == BatchItem::Status::done ? "is done" : "failed",
        left > 0 ? ", " + io::duration_text((trace_clock_us() - begin_us) / 1e6 * left / finished) + " left"
                 : ""));
  };
  if (cluster) return cluster(options.scheduler, items, listener, finish);
  run_locally(items, options.in_flight, listener, finish);
}

}  // namespace

Parameters BatchOptions::parameters() {
  using enum Parameter::Role;
  return {option::file("items", items, operand, "ITEM...",
                       "clips, or trials' folders; in other options, {} is the item and {name} its name"),
          option::out(out, "DIR", "for summary.csv, and a folder for each item"),
          option::text("write", writes, optional_file, "NAME",
                       "the job's own --out, within an item's folder; may repeat where that does"),
          option::number("in-flight", in_flight, 0, 256, "",
                         "items at work at once; 0 suits the cores and the device's memory"),
          option::text("scheduler", scheduler, optional_file, "ADDRESS",
                       "of a Dask cluster, such as tcp://head:8786")};
}

Parameters parameters_in_batch(Parameters parameters) {
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.has(Parameter::main_output); });
  const bool has_one_operand =
      std::ranges::count(parameters, Parameter::Role::operand, &Parameter::role) == 1;
  for (Parameter& parameter : parameters) {
    if (parameter.role != Parameter::Role::operand) continue;
    parameter.role = has_one_operand ? Parameter::Role::optional_file : Parameter::Role::required_file;
    if (has_one_operand) parameter.help += "; default {}";
  }
  return parameters;
}

void run_batch(const jobs::JobRequest& request, const BatchOptions& options, jobs::JobListener& listener,
               const Cluster& cluster) {
  const FolderLock lock(options.out);
  Ledger ledger(options.out, listener);
  const std::vector<BatchItem> items = plan_items(request, options, ledger.items());
  std::vector<BatchItem> missing;
  std::ranges::copy_if(items, std::back_inserter(missing),
                       [&](const BatchItem& item) { return ledger.is_to_do(item); });
  for (const BatchItem& item : missing) ledger.enter(item);
  const auto done = std::ranges::count(items, BatchItem::Status::done,
                                       [&](const BatchItem& item) { return ledger.entry_of(item).status; });
  if (done > 0) listener.note(fmt::format("{} of {} are done already", done, items.size()));
  ledger.write_summary();
  try {
    if (!missing.empty()) do_items(missing, options, ledger, listener, cluster);
  } catch (const Error&) {
    ledger.write_summary();
    throw;
  }
  ledger.write_summary();

  std::vector<BatchItem> outcomes;
  for (const BatchItem& item : items) outcomes.push_back(ledger.entry_of(item));
  listener.say(summary_as_table(outcomes));
  if (const auto failed = std::ranges::count(outcomes, BatchItem::Status::failed, &BatchItem::status);
      failed > 0)
    throw io::file_error(Path(options.out) / summary_name,
                         fmt::format("{} of {} failed", failed, items.size()));
}

}  // namespace marey::tools
