// Which frames of a job to compute, and from where, so that the user sees what they asked for.
//
// A frame that depends on earlier ones is first shown as a quick approximation: from a checkpoint of older
// settings, or from a start just before it. Once the user pauses, it is computed from the last exact
// checkpoint, and replaced.
#pragma once

#include "viewer/playback/checkpoints.hpp"
#include "viewer/playback/open_job.hpp"
#include "viewer/playback/span_log.hpp"

namespace marey::viewer {

/// One thread uses it.
class Playback {
 public:
  class Listener : public JobListener {
   public:
    virtual void set_status(const PlayerStatus& status) = 0;
    virtual void add_readings(std::int64_t frame, std::vector<float> readings) = 0;
    virtual void drop_readings_from(std::int64_t frame) = 0;
    /// Whether the user waits for something else than the present frame.
    [[nodiscard]] virtual bool is_asked() const { return false; }

    [[nodiscard]] std::shared_ptr<Observer> observer() const final { return log; }
    const std::shared_ptr<SpanLog> log = std::make_shared<SpanLog>();
  };

  explicit Playback(Listener& listener) : listener_(listener), log_(listener.log) {}

  /// `count` is the number of requests so far.
  void receive(const PlayerRequest& request, std::int64_t count);

  /// When there is something to do, on the clock of `trace_clock_us`.
  [[nodiscard]] std::optional<double> due_us() const;

  /// Computes at most one frame.
  void work();

 private:
  enum class Reason { retune, seek, catch_up };

  struct Target {
    std::int64_t frame;
    Reason reason;
  };

  /// A run over consecutive frames, since the last seek.
  struct Pass {
    std::int64_t next;
    bool is_exact;
  };

  void attempt(const std::function<void()>& action);
  void open(const JobRequest& request);
  void update();
  void set_target(std::int64_t frame, Reason reason);
  void start_pass(Target target);
  bool start_pass_at(std::int64_t frame, const std::optional<Checkpoints::Entry>& entry);
  void advance();
  void arrive(JobSession::Step step);
  void reach_end();
  void show();
  void measure();

  Listener& listener_;
  std::shared_ptr<SpanLog> log_;
  std::optional<JobRequest> request_;
  LayerChoices layers_;
  std::unique_ptr<OpenJob> job_;
  bool is_built_ = false;
  SessionInfo info_;
  Checkpoints checkpoints_;
  std::int64_t exact_readings_end_ = 0;

  std::optional<Target> target_;
  std::optional<Pass> pass_;
  std::int64_t playhead_ = 0;
  std::optional<JobSession::Step> unshown_;  ///< The playhead's, when frames come faster than screens change.
  bool is_settled_ = true;                   ///< Nothing better can be had for the playhead.
  std::optional<io::FrameRange> loop_;
  double speed_ = 1;
  FrameSupplier beside_;

  PlayerStatus status_;
  double received_us_ = 0;
  double next_frame_us_ = 0;
  double shown_us_ = 0;
  double measured_us_ = 0;
  int frames_unmeasured_ = 0;
  bool ran_ahead_ = false;  ///< In this pass.
  double step_us_ = 0;      ///< A running mean, with the wait for the decoder.
};

}  // namespace marey::viewer
