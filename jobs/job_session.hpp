// A job that is held open, so that its frames can be computed again and again under changing settings.
#pragma once

#include "io/frame_feed.hpp"
#include "jobs/frame_result.hpp"

namespace marey {

struct LayerInfo {
  std::string name;
  std::string help;
  bool is_shown = false;
};

/// Layers that the user has switched on or off. The others are as their job has them.
using LayerChoices = std::map<std::string, bool>;

/// A number that every frame has.
struct CurveInfo {
  std::string name;
  std::string unit{};
  bool is_quality = false;  ///< Its least value marks the worst frame.
  bool is_shown = true;
};

struct SessionInfo {
  io::FrameRange frames;  ///< The end is as far as the files tell.
  double frame_rate = 25;
  std::vector<LayerInfo> layers{};
  std::vector<CurveInfo> curves{};
  std::string usual_out{};  ///< A name to offer for `--out`.

  bool remembers = false;        ///< A frame's result depends on earlier frames.
  int foresight = 0;             ///< And on so many later ones.
  std::optional<int> lead_in{};  ///< Starting so many frames early gives a likeness of it, if anything does.
  bool can_seek = true;

  /// Applies the user's choices.
  void choose(const LayerChoices& choices) {
    for (LayerInfo& layer : layers) {
      if (choices.contains(layer.name)) layer.is_shown = choices.at(layer.name);
    }
  }

  [[nodiscard]] bool shows(const std::string& name) const {
    return std::ranges::any_of(layers,
                               [&](const LayerInfo& one) { return one.is_shown && one.name == name; });
  }
};

/// It reads its job's settings and its run's engine in `build`, so both must outlive it.
class JobSession {
 public:
  /// All that the frames before one have left to it.
  struct Memory {
    virtual ~Memory() = default;
    std::int64_t frame = 0;
    std::size_t bytes = 0;
  };

  struct SeekPosition {
    std::int64_t frame;
    std::shared_ptr<const Memory> memory;  ///< Without one, this frame is taken for the first.
    std::function<bool(std::int64_t frame)> wants_memory;
  };

  struct Step {
    std::int64_t frame;
    std::shared_ptr<const Memory> before;  ///< Where it was wanted and can be had.
    std::vector<float> readings;           ///< One for each curve.
    std::function<FrameResult()> show;     ///< Good until the next `build`.
  };

  virtual ~JobSession() = default;

  /// Whether it must be opened anew for the settings as they now are.
  [[nodiscard]] virtual bool is_outdated() const { return false; }

  /// Comes first, and after every change of settings, engine or layers. A `cue` must follow.
  virtual SessionInfo build(const LayerChoices& choices) = 0;

  /// False if the memory does not fit the present settings.
  virtual bool cue(const SeekPosition& cue) = 0;

  /// Nothing after the last frame. With `runs_ahead`, later frames are started too.
  virtual std::optional<Step> next(bool runs_ahead) = 0;

  /// What the frames that were started have left, if steps do not tell it anyway.
  virtual std::shared_ptr<const Memory> halt() { return nullptr; }

  [[nodiscard]] virtual PipelineReport report() const { return {}; }
};

/// The part of `range` that a source says it has.
inline io::FrameRange frames_of(const io::FrameSource& source, io::FrameRange range) {
  return {range.begin, std::min(range.end, source.expected_frames().value_or(range.end))};
}

}  // namespace marey
