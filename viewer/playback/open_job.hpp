#pragma once

#include "io/frame_cache.hpp"
#include "viewer/playback/player_status.hpp"

namespace marey {

/// A job with its take, kept in step with a request that changes.
class OpenJob {
 public:
  OpenJob(JobRequest::Make make, JobListener& listener, std::shared_ptr<Observer> observer);

  /// Opens the files anew only if it has to. After a failure, nothing but this may be called.
  SessionInfo update(const JobRequest& request, const LayerChoices& layers);

  /// What the updates since the last call have done to earlier results.
  struct Effect {
    bool is_new_take = false;
    std::optional<std::int64_t> first_changed_frame{};
  };
  Effect take_effect() { return std::exchange(effect_, {}); }

  [[nodiscard]] JobSession& take() const { return *take_; }
  [[nodiscard]] const std::map<std::string, Words>& settings() const { return settings_; }
  [[nodiscard]] const std::string& runs_on() const { return run_->engine().description(); }
  void keep_frames_near(std::int64_t frame) { cache_.keep_near(frame); }

 private:
  void note_change(std::int64_t frame);
  void compare_corrections(const Parameters& rows);

  JobListener& listener_;
  std::shared_ptr<Observer> observer_;
  io::FrameCache cache_{std::size_t{384} << 20};
  std::unique_ptr<Job> job_;
  std::unique_ptr<JobRun> run_;
  std::unique_ptr<JobSession> take_;

  std::map<std::string, Words> inputs_;
  std::map<std::string, Words> settings_;
  std::map<std::int64_t, Joints> corrections_;
  Effect effect_;
};

}  // namespace marey
