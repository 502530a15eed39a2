// Which frames of a take to compute, and from where, so that the user sees what they asked for.
//
// A frame that depends on earlier ones is first shown as quickly as it can be had: from a memory that older
// settings left, or from a start just before it. Once the user rests, it is worked out from the last exact
// memory, and replaced.
#pragma once

#include "viewer/playback/bookmarks.hpp"
#include "viewer/playback/open_job.hpp"
#include "viewer/playback/span_log.hpp"

namespace marey {

/// One thread uses it.
class Playback {
 public:
  class Audience : public JobListener {
   public:
    virtual void stands(const PlayerStatus& standing) = 0;
    virtual void reads(std::int64_t frame, std::vector<float> readings) = 0;
    virtual void forgets_readings_from(std::int64_t frame) = 0;
  };

  Playback(Audience& audience, std::shared_ptr<SpanLog> log) : audience_(audience), log_(std::move(log)) {}

  /// `count` is of all wishes so far.
  void hear(const PlayerRequest& wishes, std::int64_t count);

  /// When there is something to do, on the clock of `trace_clock_us`.
  [[nodiscard]] std::optional<double> due_us() const;

  /// Computes at most one frame.
  void work();

 private:
  enum class Way { retune, seek, catch_up };

  struct Goal {
    std::int64_t frame;
    Way way;
  };

  /// The frames that the take is cued for.
  struct Pass {
    std::int64_t next;
    bool is_exact;
  };

  void attempt(const std::function<void()>& action);
  void open(const JobRequest& request);
  void update();
  void aim_at(std::int64_t frame, Way way);
  void cue(Goal goal);
  bool cue_from(std::int64_t frame, const std::optional<Bookmarks::Mark>& mark);
  void advance();
  void arrive(JobSession::Step step);
  void reach_end();
  void show();
  void measure();
  [[nodiscard]] bool wants_to_catch_up() const;
  void publish();

  Audience& audience_;
  std::shared_ptr<SpanLog> log_;
  std::optional<JobRequest> request_;
  LayerChoices layers_;
  std::unique_ptr<OpenJob> job_;
  bool is_built_ = false;
  SessionInfo outline_;
  Bookmarks marks_;
  std::int64_t exact_readings_end_ = 0;

  std::optional<Goal> goal_;
  std::optional<Pass> pass_;
  std::int64_t playhead_ = 0;
  std::optional<JobSession::Step> unshown_;  ///< The playhead's, when frames come faster than screens change.
  bool is_settled_ = true;                   ///< Nothing better can be had for the playhead.
  std::optional<io::FrameRange> loop_;
  double speed_ = 1;

  PlayerStatus standing_;
  double heard_us_ = 0;
  double next_frame_us_ = 0;
  double shown_us_ = 0;
  double measured_us_ = 0;
  int frames_unmeasured_ = 0;
  bool ran_ahead_ = false;  ///< In this pass.
  double step_us_ = 0;      ///< Of late, with the wait for the decoder.
};

}  // namespace marey
