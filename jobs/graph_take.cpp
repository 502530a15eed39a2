#include "jobs/graph_take.hpp"

#include <set>

#include "io/pipe_input.hpp"
#include "jobs/job_run.hpp"
#include "jobs/rasters.hpp"

namespace marey {
namespace {

using Accumulated = std::map<std::string, std::shared_ptr<const Content>>;

struct GraphMemory : JobSession::Memory {
  Snapshot snapshot;
  std::vector<int> structure;
  Accumulated accumulated;
};

/// A snapshot goes by the numbers of its graph's values. Those that results are read from come last, so if
/// they have kept their numbers, so has the state.
std::vector<int> structure_of(const Recipe& recipe) {
  std::vector<int> numbers;
  for (const LayerRecipe& layer : recipe.layers) {
    for (const ValueId value : layer.needs) numbers.push_back(value.index);
  }
  return numbers;
}

bool carries_state(const PipelineReport& report) {
  return std::ranges::any_of(report.tasks, [](const TaskReport& task) {
    return std::ranges::any_of(task.inputs, &TaskReport::Input::is_carried);
  });
}

class GraphTake final : public JobSession {
 public:
  GraphTake(JobRun& run, io::Sources sources, std::function<Recipe(const io::Sources&)> write_recipe)
      : run_(run), sources_(std::move(sources)), write_recipe_(std::move(write_recipe)) {}

  SessionInfo build(const LayerChoices& choices) override {
    stop();
    recipe_ = write_recipe_(sources_);
    const io::FrameSource& lead = *sources_.front();
    SessionInfo outline{frames_of(lead, range()), lead.frame_rate()};
    if (recipe_.pairs_frames && outline.frames.end != io::FrameRange().end) --outline.frames.end;
    for (const LayerRecipe& layer : recipe_.layers) outline.layers.push_back(layer.info);
    outline.choose(choices);

    std::set<int> needed;
    for (LayerRecipe& layer : recipe_.layers) {
      layer.info.is_shown = outline.shows(layer.info.name);
      if (!layer.info.is_shown) continue;
      for (const ValueId value : layer.needs) needed.insert(value.index);
    }
    for (const CurveRecipe& curve : recipe_.curves) {
      outline.curves.push_back(curve.info);
      needed.insert(curve.needs.index);
    }
    for (const ValueId value : recipe_.check_needs) needed.insert(value.index);
    outputs_.clear();
    for (const int index : needed) outputs_.push_back({index});

    pipeline_.reset();
    engine_ = run_.engine();
    if (!outputs_.empty()) pipeline_.emplace(engine_->compile(recipe_.graph, outputs_));
    is_blank_ = true;
    remembers_ = outline.remembers = carries_state(report());
    if (!recipe_.before_first) outline.lead_in = recipe_.pairs_frames ? 0 : 1;
    outline.can_seek = !io::is_pipe(lead.name());
    outline.usual_out = recipe_.usual_out;
    return outline;
  }

  bool cue(const SeekPosition& cue) override {
    stop();
    const auto* memory = static_cast<const GraphMemory*>(cue.memory.get());
    if (remembers_ && memory != nullptr && !recall(*memory)) return false;
    if (remembers_ && memory == nullptr) forget();
    accumulated_ = memory != nullptr ? memory->accumulated : Accumulated();
    for (const LayerRecipe& layer : recipe_.layers) {
      if (!layer.info.is_shown) accumulated_.erase(layer.info.name);
    }
    if (recipe_.after_seek) recipe_.after_seek();
    wants_memory_ = cue.wants_memory;
    submitted_ = stepped_ = cue.frame;

    feed_.emplace(*engine_, sources_,
                  io::FrameRange{.begin = cue.frame, .end = range().end, .keeps_lost = true},
                  static_cast<int>(sources_.size()));
    if (recipe_.pairs_frames) earlier_ = feed_->next();
    if (earlier_ && memory == nullptr && pipeline_) {
      recipe_.submit(*pipeline_, *earlier_);
      for (const LayerRecipe& layer : recipe_.layers) {
        if (layer.info.is_shown && layer.after_first) layer.after_first(*pipeline_);
      }
    }
    if (pipeline_) {
      stream_.emplace(
          *feed_, 1, [this](const io::Frames& frames) { return submit(frames); },
          [this] { run_.stop_if_asked(); });
    }
    return true;
  }

  std::optional<Step> next(bool runs_ahead) override {
    std::optional<io::Frames> frames;
    std::optional<Pending> result;
    if (stream_) {
      stream_->set_depth(runs_ahead ? pipeline_->depth() : 1);
      if (const auto finished = stream_->next()) frames = finished->first, result = finished->second;
    } else {
      frames = feed_->next();
    }
    if (!frames) return std::nullopt;
    if (result && recipe_.check) recipe_.check(*frames, *result);
    const io::Frames shown = recipe_.pairs_frames ? *std::exchange(earlier_, frames) : *frames;

    Step step{shown.index};
    stepped_ = step.frame + 1;
    if (const auto saved = saved_.extract(step.frame)) {
      saved.mapped()->accumulated = accumulated_;
      step.before = saved.mapped();
    }
    for (const CurveRecipe& curve : recipe_.curves) step.readings.push_back(curve.read(*result));
    for (const LayerRecipe& layer : recipe_.layers) {
      if (!layer.info.is_shown || !layer.accumulates) continue;
      auto& content = accumulated_[layer.info.name];
      content = std::make_shared<const Content>(layer.read(*result, content.get()));
    }
    step.show = [this, shown, result, accumulated = accumulated_] {
      if (bare_.pictures.planes.empty() || bare_.frame != shown.index)
        bare_ = {shown.index, shown.time_s, raster_of(shown.colour)};
      FrameResult still = bare_;
      still.room = recipe_.room;
      for (const LayerRecipe& layer : recipe_.layers) {
        if (!layer.info.is_shown) continue;
        if (layer.accumulates) {
          still.layers.emplace_back(layer.info.name, accumulated.at(layer.info.name));
        } else {
          still.add(layer.info.name, layer.read(*result, nullptr));
        }
      }
      return still;
    };
    return step;
  }

  std::shared_ptr<const Memory> halt() override {
    if (!stream_ || !remembers_) return nullptr;
    while (stepped_ < submitted_) next(false);  // For what layers accumulate.
    return save();
  }

  [[nodiscard]] PipelineReport report() const override {
    return pipeline_ ? pipeline_->report() : PipelineReport();
  }

 private:
  [[nodiscard]] io::FrameRange range() const {
    const io::FrameRange asked = run_.range();
    return {asked.begin, recipe_.has_one_frame ? asked.begin + 1 : asked.end};
  }

  void stop() {
    stream_.reset();
    feed_.reset();
    earlier_.reset();
    saved_.clear();
  }

  bool recall(const GraphMemory& memory) {
    if (memory.structure != structure_of(recipe_)) return false;
    for (const LayerRecipe& layer : recipe_.layers) {
      if (layer.info.is_shown && layer.accumulates && !memory.accumulated.contains(layer.info.name))
        return false;
    }
    try {
      pipeline_->restore(memory.snapshot);
    } catch (const Error&) {
      return false;  // A setting has changed the size of some state.
    }
    is_blank_ = false;
    return true;
  }

  void forget() {
    if (!std::exchange(is_blank_, false)) pipeline_->clear();
    if (recipe_.before_first) recipe_.before_first(*pipeline_);
  }

  std::shared_ptr<GraphMemory> save() {
    auto memory = std::make_shared<GraphMemory>();
    memory->frame = submitted_;
    memory->snapshot = pipeline_->save();
    memory->bytes = memory->snapshot.bytes();
    memory->structure = structure_of(recipe_);
    memory->accumulated = accumulated_;
    return memory;
  }

  Pending submit(const io::Frames& frames) {
    if (remembers_ && wants_memory_(submitted_)) saved_[submitted_] = save();
    ++submitted_;
    if (const auto graph = recipe_.refit ? recipe_.refit(frames) : std::nullopt)
      pipeline_.emplace(engine_->compile(*graph, outputs_));
    return recipe_.submit(*pipeline_, frames);
  }

  JobRun& run_;
  io::Sources sources_;
  std::function<Recipe(const io::Sources&)> write_recipe_;
  Recipe recipe_;
  std::vector<ValueId> outputs_;
  std::optional<Engine> engine_;
  std::optional<Pipeline> pipeline_;  ///< None while nothing is wanted of the graph.
  bool remembers_ = false;
  bool is_blank_ = true;

  std::function<bool(std::int64_t)> wants_memory_;
  std::optional<io::FrameFeed> feed_;
  std::optional<io::FrameStream> stream_;
  std::optional<io::Frames> earlier_;
  std::int64_t submitted_ = 0;  ///< The frame whose result the next submission gives.
  std::int64_t stepped_ = 0;    ///< That of the next step.
  std::map<std::int64_t, std::shared_ptr<GraphMemory>> saved_;  ///< Of the frames in flight.
  Accumulated accumulated_;
  FrameResult bare_;  ///< Pictures that stay need not be sent to the screen again.
};

}  // namespace

std::unique_ptr<JobSession> make_graph_take(JobRun& run, io::Sources sources,
                                            std::function<Recipe(const io::Sources&)> write_recipe) {
  return std::make_unique<GraphTake>(run, std::move(sources), std::move(write_recipe));
}

}  // namespace marey
