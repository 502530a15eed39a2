#include "tools/batch/local_run.hpp"

#include <condition_variable>
#include <future>
#include <set>

#include "io/files.hpp"

namespace marey::tools {
namespace {

/// Notes in the item what its job says.
class ItemListener final : public jobs::JobListener {
 public:
  ItemListener(BatchItem& item, jobs::JobListener& user, std::function<void(const Engine&)> keep_open)
      : item_(item), user_(user), keep_open_(std::move(keep_open)) {}

  void warn(const std::string& text) override {
    const std::lock_guard lock(mutex_);
    item_.message += (item_.message.empty() ? "" : "; ") + text;
  }
  void started(const Engine& engine, const std::string& description) override {
    item_.device = engine.device() ? engine.device()->name : "host";
    if (engine.device()) keep_open_(engine);
    user_.started(engine, description);
  }
  void compiled(const std::string& name, Pipeline& pipeline) override { user_.compiled(name, pipeline); }
  void building(const std::string& text) override { user_.building(text); }
  void figure(const std::string& name, double value) override { item_.figures[name] = value; }
  void progress(std::int64_t done, std::optional<std::int64_t> total) override {
    user_.progress(item_.frames = done, total);
  }
  [[nodiscard]] bool wants_stop() const override { return user_.wants_stop(); }

 private:
  BatchItem& item_;
  jobs::JobListener& user_;
  std::function<void(const Engine&)> keep_open_;
  std::mutex mutex_;
};

/// Starts each item on a thread of its own when there is room for it.
class LocalRun {
 public:
  LocalRun(int in_flight, jobs::JobListener& user)
      : user_(user), finds_limit_(in_flight == 0), limit_(std::max(in_flight, 1)) {}
  LocalRun(const LocalRun&) = delete;
  LocalRun& operator=(const LocalRun&) = delete;
  ~LocalRun() {
    has_ended_ = true;
    for (const auto& item : running_) item.second.wait();
  }

  void run(const std::vector<BatchItem>& items, const std::function<void(const BatchItem&)>& finish) {
    std::unique_lock lock(mutex_);
    for (std::size_t next = 0;;) {
      while (next < items.size() && has_room() && !user_.wants_stop()) {
        start(next, items[next]);
        ++next;
      }
      if (running_.empty()) return next < items.size() || is_interrupted_ ? throw Interrupted() : void();
      changed_.wait(lock, [&] {
        return !ended_.empty() || (next < items.size() && has_room() && !user_.wants_stop());
      });
      while (!ended_.empty()) {
        auto outcome = running_.extract(ended_.extract(ended_.begin()).value());
        lock.unlock();
        try {
          finish(outcome.mapped().get());
        } catch (const Interrupted&) {
          is_interrupted_ = true;
        }
        lock.lock();
      }
    }
  }

 private:
  class Watcher final : public jobs::JobListener {
   public:
    Watcher(LocalRun& run, std::size_t index) : run_(run), index_(index) {}
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;
    ~Watcher() override {
      const std::lock_guard lock(run_.mutex_);
      run_.unmeasured_.erase(index_);
      run_.ended_.insert(index_);
      run_.changed_.notify_one();
    }

    void started(const Engine& engine, const std::string& /*description*/) override { engine_ = engine; }
    void building(const std::string& text) override { run_.user_.building(text); }
    void compiled(const std::string& name, Pipeline& pipeline) override {
      const std::lock_guard lock(run_.mutex_);
      device_bytes_[name] = pipeline.report().device_memory_bytes;
    }
    void progress(std::int64_t done, std::optional<std::int64_t> total) override {
      const std::lock_guard lock(run_.mutex_);
      if (done > 0 && engine_ && run_.unmeasured_.erase(index_) > 0) {
        std::size_t bytes = 0;
        for (const auto& pipeline : device_bytes_) bytes += pipeline.second;
        run_.max_device_bytes_ = std::max(run_.max_device_bytes_, bytes);
        run_.limit_ = items_in_flight(*engine_, run_.max_device_bytes_);
        run_.changed_.notify_one();
      }
      if (run_.running_.begin()->first == index_) run_.user_.progress(done, total);
    }
    [[nodiscard]] bool wants_stop() const override { return run_.has_ended_ || run_.user_.wants_stop(); }

   private:
    LocalRun& run_;
    std::size_t index_;
    std::optional<Engine> engine_;
    std::map<std::string, std::size_t> device_bytes_;  ///< By pipeline.
  };

  /// An item's need of memory shows only with its first frame, so few may be short of that at once.
  [[nodiscard]] bool has_room() const { return std::ssize(running_) < limit_ && unmeasured_.size() < 2; }

  void start(std::size_t index, const BatchItem& item) {
    if (finds_limit_) unmeasured_.insert(index);
    running_[index] = std::async(std::launch::async, [this, index, &item] {
      Watcher watcher(*this, index);
      return runner_.run(item, watcher);
    });
  }

  jobs::JobListener& user_;
  bool finds_limit_;
  ItemRunner runner_;
  std::atomic<bool> has_ended_ = false;
  bool is_interrupted_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  int limit_;
  std::size_t max_device_bytes_ = 0;
  std::set<std::size_t> ended_, unmeasured_;
  std::map<std::size_t, std::future<BatchItem>> running_;
};

}  // namespace

BatchItem ItemRunner::run(BatchItem item, jobs::JobListener& listener) {
  const double begin_us = trace_clock_us();
  try {
    if (const Path out = item.folder.parent_path(); !std::filesystem::exists(out / summary_name))
      throw io::file_error(out, "this machine does not see the batch's folder; workers need the same paths");
    write_item(item);  // What lies in the folder is no result from here on.
    ItemListener own(item, listener, [this](const Engine& engine) {
      const std::lock_guard lock(mutex_);
      last_engine_ = engine;
    });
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

int items_in_flight(const Engine& engine, std::size_t device_bytes) {
  // A video engine needs about six streams to be busy. The host's threads need only fill each other's gaps.
  constexpr int most = 8;
  const auto device = engine.device();
  if (!device || device->type != DeviceType::gpu) return std::clamp(engine.threads() / 4, 1, most);
  const std::size_t fitting = device->memory_bytes / 4 / std::max<std::size_t>(device_bytes, 1);
  return std::clamp(static_cast<int>(std::min<std::size_t>(fitting, engine.threads())), 1, most);
}

void run_locally(const std::vector<BatchItem>& items, int in_flight, jobs::JobListener& listener,
                 const std::function<void(const BatchItem&)>& finish) {
  LocalRun(in_flight, listener).run(items, finish);
}

}  // namespace marey::tools
