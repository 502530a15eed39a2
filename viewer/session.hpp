// All that the panels show and change.
#pragma once

#include "viewer/draw/layer_style.hpp"
#include "viewer/layout.hpp"
#include "viewer/playback/reference.hpp"
#include "viewer/playback/setup.hpp"
#include "viewer/statistics.hpp"

namespace marey::viewer {

enum class Comparison { side_by_side, wipe, off };

class Session {
 public:
  Session(Layout& window_layout, const std::function<void()>& on_news)
      : layout(window_layout), on_news_(on_news), player_(on_news) {}

  /// Takes the engine's news. `input_us` is when the input that this frame answers came.
  void begin_frame(double input_us);

  /// Once the frame is on the screen.
  void end_frame();

  /// What fails in these shows as `error`.
  void attempt(const std::function<void()>& action);
  void open(const JobRequest& request, bool plays);
  void set(const std::string& name, const Words& words);
  void change(const std::function<void(Setup&)>& edit);

  /// Corrections are the user's work, and stay as they are.
  void go_back_to(const JobRequest& request);

  /// With the corrections and drawings beside them. These two throw what goes wrong.
  void load_settings(const Path& path);
  void save_settings(const Path& path);

  void show_layer(const std::string& name, bool is_shown);
  [[nodiscard]] bool shows(const LayerInfo& layer) const;

  void pause_at(std::int64_t frame);
  void step(std::int64_t frames) { pause_at(playhead() + frames); }
  void play(bool plays) { ask({.play = plays}); }
  void set_loop(std::optional<io::FrameRange> range) { ask({.loop = loop_ = range}); }
  void set_speed(double factor) { ask({.speed = speed_ = factor}); }

  /// Makes the present settings side A, which from now on plays beside the later ones.
  void keep();
  void forget_kept();
  /// Null if there is none.
  [[nodiscard]] const Reference* kept() const { return kept_.get(); }
  [[nodiscard]] bool compares() const { return kept_ && comparison != Comparison::off; }

  /// A notice that ends in a command, which a click then copies.
  void offer_command(const std::string& words, const std::string& command);
  [[nodiscard]] const std::string& offered_command() const { return offered_command_; }

  [[nodiscard]] Setup* setup() const { return setup_.get(); }
  /// It changes when another job is opened.
  [[nodiscard]] std::int64_t job_number() const { return opened_; }
  [[nodiscard]] const PlayerStatus& now() const { return now_; }
  [[nodiscard]] const Curves& curves() const { return curves_; }
  [[nodiscard]] const std::optional<io::FrameRange>& loop() const { return loop_; }
  [[nodiscard]] double speed() const { return speed_; }
  [[nodiscard]] bool is_answered() const { return now_.answered >= asked_; }
  [[nodiscard]] bool is_idle() const { return is_answered() && now_.is_idle && (!kept_ || kept_->is_idle()); }
  std::vector<Span> take_spans() { return player_.take_spans(); }

  /// For how long a paused frame has been waiting for a change; nothing if none has.
  [[nodiscard]] std::optional<double> change_pending_us() const;

  /// The frame on show, or the one that has been asked for.
  [[nodiscard]] std::int64_t playhead() const;

  /// As far as they are known.
  [[nodiscard]] io::FrameRange frames() const;

  /// Empty if there is none, or it has been dismissed.
  [[nodiscard]] std::string error() const;
  [[nodiscard]] std::string warning() const;
  void dismiss();

  /// If the last change has failed: how things were before.
  [[nodiscard]] std::optional<JobRequest> undoable() const;

  /// Where the chosen person's readings begin among those of a frame.
  [[nodiscard]] std::size_t first_reading() const {
    return now_.info ? (person - 1) * now_.info->curves.size() : 0;
  }

  Layout& layout;
  LayerStyles styles;
  Comparison comparison = Comparison::side_by_side;
  int person = 1;      ///< Whom the plots and the 3D view follow.
  std::string notice;  ///< Of what the user last did.
  Statistics statistics;

 private:
  void ask(const PlayerRequest& request);

  std::function<void()> on_news_;
  Player player_;
  std::shared_ptr<Reference> kept_;
  std::string offered_command_;
  std::unique_ptr<Setup> setup_;
  PlayerStatus now_;
  Curves curves_;
  LayerChoices layers_;
  std::optional<io::FrameRange> loop_;
  double speed_ = 1;

  std::int64_t asked_ = 0;
  std::int64_t opened_ = 0;                         ///< The wish that opened this job.
  std::pair<std::int64_t, std::int64_t> sought_{};  ///< A wish, and its frame.
  double input_us_ = 0;
  std::deque<std::pair<std::int64_t, double>> changes_;  ///< Wishes for a paused frame, and their times.

  std::optional<JobRequest> working_;  ///< The last request that was answered without an error.
  std::int64_t working_request_ = 0;
  std::string own_error_;
  std::string dismissed_error_;
  std::set<std::string> dismissed_warnings_;
};

}  // namespace marey::viewer
