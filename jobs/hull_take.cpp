#include "engine/multiview/view_check.hpp"
#include "jobs/footage_stills.hpp"
#include "jobs/hull_space.hpp"

namespace marey {
namespace {

/// Finding the subject and carving both read the footage, so they take turns on a few frames at a time.
class HullTake final : public JobSession {
 public:
  HullTake(JobRun& run, HullSettings& settings)
      : run_(run),
        settings_(settings),
        space_(run, settings),
        stills_(run, settings.files, space_.footage(), false) {}

  SessionInfo build(const LayerChoices& choices) override {
    try {
      space_.survey();
    } catch (const multiview::ViewsDisagree& disagreement) {
      throw settings_.files.misfit(disagreement.what());
    }
    const io::Footage& footage = space_.footage();
    SessionInfo outline{frames_of(footage.source(0), run_.range()),
                        footage.source(0).frame_rate(),
                        FootageStills::layers(true),
                        {},
                        "meshes"};
    outline.frames.begin = std::max(outline.frames.begin, footage.first_frame());
    outline.choose(choices);
    stills_.set_room(*metres_per(settings_.unit), space_.ground());
    stills_.build(outline, space_.counts(), settings_.rule());
    return outline;
  }

  bool cue(const SeekPosition& cue) override {
    carved_.clear();
    next_ = cue.frame;
    return true;
  }

  std::optional<Step> next(bool runs_ahead) override {
    constexpr int frames_at_a_time = 4;
    if (carved_.empty())
      carve({next_, std::min(next_ + (runs_ahead ? frames_at_a_time : 1), run_.range().end)});
    if (carved_.empty()) return std::nullopt;
    const Carved oldest = carved_.front();
    carved_.pop_front();
    if (oldest.result) oldest.result->wait();
    return Step{.frame = oldest.frames.index, .show = [this, oldest] {
                  FrameResult still = stills_.still_of(oldest.frames.index, oldest.frames.time_s);
                  stills_.add_layers(still, oldest.frames, oldest.place, oldest.result, true);
                  return still;
                }};
  }

  [[nodiscard]] PipelineReport report() const override { return stills_.report(); }

 private:
  struct Carved {
    io::Frames frames;
    GridPlace place;
    std::optional<Pending> result;
  };

  void carve(io::FrameRange range) {
    if (range.begin >= range.end) return;
    next_ = range.end = space_.look_ahead(range);
    const auto feed = space_.footage().feed(run_.engine(), range);
    while (const auto frames = feed->next()) {
      const GridPlace place = space_.place_at(frames->index);
      carved_.push_back({*frames, place, stills_.submit(*frames, place)});
    }
  }

  JobRun& run_;
  HullSettings& settings_;
  HullSpace space_;
  FootageStills stills_;
  std::deque<Carved> carved_;
  std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<JobSession> make_hull_take(JobRun& run, HullSettings& settings) {
  return std::make_unique<HullTake>(run, settings);
}

}  // namespace marey
