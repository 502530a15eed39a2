#include "tools/batch/item_runner.hpp"

#include <mutex>

#include "jobs/request.hpp"

namespace marey::tools {
namespace {

class ItemListener final : public jobs::JobListener {
 public:
  ItemListener(BatchItem& item, jobs::JobListener& user, std::optional<Engine>& engine)
      : item_(item), user_(user), engine_(engine) {}

  void warn(const std::string& text) override {
    const std::lock_guard lock(mutex_);
    item_.message += (item_.message.empty() ? "" : "; ") + text;
  }
  void started(const Engine& engine, const std::string& /*description*/) override {
    item_.device = engine.device() ? engine.device()->name : "host";
    if (engine.device()) engine_ = engine;
  }
  void figure(const std::string& name, double value) override { item_.figures[name] = value; }
  void progress(std::int64_t done, std::optional<std::int64_t> total) override {
    user_.progress(item_.frames = done, total);
  }
  [[nodiscard]] bool wants_stop() const override { return user_.wants_stop(); }

 private:
  BatchItem& item_;
  jobs::JobListener& user_;
  std::optional<Engine>& engine_;
  std::mutex mutex_;
};

}  // namespace

BatchItem ItemRunner::run(BatchItem item, jobs::JobListener& listener) {
  const double begin_us = trace_clock_us();
  try {
    if (const Path out = item.folder.parent_path(); !std::filesystem::exists(out / summary_name))
      throw io::file_error(out, "this machine does not see the batch's folder; workers need the same paths");
    write_item(item);  // What lies in the folder is no result from here on.
    ItemListener own(item, listener, last_engine_);
    jobs::JobRequest{item.job, item.options}.run(own);
    item.files = list_results(item.folder);
    item.status = BatchItem::Status::done;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    item.status = BatchItem::Status::failed;
    const std::string cause =
        dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    item.message = item.message.empty() ? cause : cause + "; " + item.message;
  }
  item.seconds = (trace_clock_us() - begin_us) / 1e6;
  return item;
}

}  // namespace marey::tools
