#include "tools/profile/record.hpp"

#include "io/temporary_folder.hpp"

namespace marey::tools {
namespace {

class RecordingListener final : public jobs::JobListener {
 public:
  explicit RecordingListener(jobs::JobListener& user) : user_(user) {}

  void warn(const std::string& text) override { user_.warn(text); }
  void compiled(Pipeline& pipeline) override { job.recording = detail::Recording::attach_to(pipeline); }
  void progress(std::int64_t done, std::optional<std::int64_t> total) override {
    user_.progress(job.frames = done, total);
  }
  [[nodiscard]] bool wants_stop() const override { return user_.wants_stop(); }

  RecordedJob job;

 private:
  jobs::JobListener& user_;
};

}  // namespace

RecordedJob record_job(jobs::JobRequest request, const std::string& ending, jobs::JobListener& listener) {
  const io::TemporaryFolder folder;
  request.default_out({folder / ("result" + ending)});
  request.given.try_emplace("frames", std::vector<std::string>{"0:100"});
  RecordingListener recorder(listener);
  const double begin_us = trace_clock_us();
  request.run(recorder);
  recorder.job.seconds = (trace_clock_us() - begin_us) / 1e6;
  if (!recorder.job.recording || recorder.job.recording->frame_count() == 0)
    throw Error("no frame reached the job's pipeline, so there is nothing to time");
  return recorder.job;
}

}  // namespace marey::tools
