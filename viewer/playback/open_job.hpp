#pragma once

#include "viewer/playback/job_types.hpp"
#include "viewer/playback/player_status.hpp"

namespace marey::viewer {

/// A job with its open files, kept in step with a request that changes.
class OpenJob {
 public:
  OpenJob(const JobRequest& request, JobListener& listener) : listener_(listener), job_(request.make()) {}

  /// Opens the files anew only if it has to. After a failure, nothing but this may be called.
  void update(const JobRequest& request, const LayerChoices& layers);

  /// What the updates since the last call have done to earlier results.
  struct Effect {
    bool drops_checkpoints = false;
    std::optional<std::int64_t> first_changed_frame{};
  };
  Effect take_effect() { return std::exchange(effect_, {}); }

  [[nodiscard]] JobSession& session() const { return *session_; }
  [[nodiscard]] jobs::Run& run() const { return *run_; }
  [[nodiscard]] const std::map<std::string, Words>& settings() const { return settings_; }
  void keep_frames_near(std::int64_t frame) { frames_.keep_near(frame); }

 private:
  void note_change(std::int64_t frame);
  void compare_corrections(const Words& file);

  JobListener& listener_;
  io::FrameCache frames_{std::size_t{384} << 20};
  std::unique_ptr<Job> job_;
  std::unique_ptr<jobs::Run> run_;
  std::unique_ptr<jobs::DefinitionCache> cache_;
  std::unique_ptr<JobSession> session_;
  std::vector<Words> inputs_;
  std::map<std::string, Words> settings_;
  std::map<std::int64_t, Joints> corrections_;
  Effect effect_;
};

}  // namespace marey::viewer
