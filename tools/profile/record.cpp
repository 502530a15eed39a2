#include "tools/profile/record.hpp"

namespace marey::tools {
namespace {

class RecordingListener final : public jobs::JobListener {
 public:
  explicit RecordingListener(jobs::JobListener& user) : user_(user) {}

  void warn(const std::string& text) override { user_.warn(text); }
  [[nodiscard]] bool wants_stop() const override { return user_.wants_stop(); }

  void compiled(const std::string& name, Pipeline& pipeline) override {
    const std::lock_guard lock(mutex_);
    Versions& versions = by_name_[name];
    if (versions.latest && versions.latest->frame_count() > 0) {
      versions.submitted_to_earlier += versions.latest->submitted();
      versions.earlier = versions.latest;
    }
    versions.latest = detail::Recording::attach_to(pipeline);
  }

  void progress(std::int64_t done, std::optional<std::int64_t> total) override {
    user_.progress(done, total);
    const std::lock_guard lock(mutex_);
    for (auto& [name, versions] : by_name_) {
      if (done == 1) versions.submitted_at_start = versions.submitted();
    }
  }

  /// What a job does before its first result, such as looking for a subject, is not work of every frame.
  [[nodiscard]] std::vector<RecordedPipeline> pipelines(std::int64_t frames) const {
    std::vector<RecordedPipeline> all;
    for (auto entry = by_name_.rbegin(); entry != by_name_.rend(); ++entry) {
      const auto& [name, versions] = *entry;
      const auto recording = versions.latest->frame_count() > 0 ? versions.latest : versions.earlier;
      const std::int64_t later = frames > 1 ? versions.submitted() - versions.submitted_at_start : 0;
      const double runs = later > 0 ? static_cast<double>(later) / static_cast<double>(frames - 1)
                                    : static_cast<double>(versions.submitted()) / static_cast<double>(frames);
      if (recording)
        all.push_back({recording, name.empty() ? 1 : runs, !name.empty() && later == 0 && runs >= 1});
    }
    return all;
  }

 private:
  /// A job may compile a pipeline anew, as when more people appear.
  struct Versions {
    std::shared_ptr<detail::Recording> earlier, latest;
    std::int64_t submitted_to_earlier = 0, submitted_at_start = 0;
    [[nodiscard]] std::int64_t submitted() const { return submitted_to_earlier + latest->submitted(); }
  };

  jobs::JobListener& user_;
  std::mutex mutex_;
  std::map<std::string, Versions> by_name_;
};

}  // namespace

RecordedJob record_job(const jobs::JobRequest& request, const std::string& ending,
                       jobs::JobListener& listener) {
  RecordingListener recorder(listener);
  RecordedJob job{.run = run_whole(request, ending, recorder)};
  job.pipelines = recorder.pipelines(job.run.frames);
  if (job.pipelines.empty()) throw Error("no frame reached the job's pipeline, so there is nothing to time");
  return job;
}

}  // namespace marey::tools
