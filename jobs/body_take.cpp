#include <fmt/format.h>

#include "engine/body/joint_angles.hpp"
#include "jobs/body_job.hpp"
#include "jobs/footage_stills.hpp"
#include "jobs/rasters.hpp"
#include "jobs/solids.hpp"

namespace marey {
namespace {

constexpr auto aimed_layer = "aimed silhouettes";
constexpr auto edges_layer = "edge maps";
constexpr auto first_particles_layer = "first particles";
constexpr auto last_particles_layer = "last particles";
constexpr auto model_layer = "model";
constexpr auto skeleton_layer = "skeleton";

constexpr GridCounts hull_around_body{96, 96, 96};

struct BodyMemory : JobSession::Memory {
  capture::Capture::Progress progress;
};

/// The settings that the footage, the body and the first start follow from.
auto foundation_of(BodySettings settings, int seed) {
  settings.resolve_method();
  return std::tuple{settings.model, settings.cost, settings.start_frames, settings.height_m, settings.unit,
                    settings.up,    seed};
}

/// The aimed views lie one below the other.
Raster aimed_raster(Raster::Kind kind, GreyImage::ConstView stacked, int views, const Pending& result) {
  Raster raster{kind, Raster::Spread::apart, {}, owner_of(result)};
  const int rows = stacked.size.height / views;
  for (int view = 0; view < views; ++view)
    raster.planes.push_back({stacked.row(view * rows), {aimed_side, rows}});
  raster.proportions = 1;
  return raster;
}

class BodyTake final : public JobSession, capture::CaptureListener {
 public:
  BodyTake(JobRun& run, std::function<BodyFiles()> files, BodySettings& settings,
           std::function<bool()> is_stale, std::string usual_out)
      : run_(run),
        files_(std::move(files)),
        settings_(settings),
        is_stale_(std::move(is_stale)),
        usual_out_(std::move(usual_out)),
        foundation_(foundation_of(settings, run.options().seed)),
        inputs_(open_body_inputs(run, files_(), settings)),
        body_(std::make_shared<const body::Body>(inputs_.body)),
        stills_(run, files_().footage, inputs_.footage, settings.cost == BodySettings::Cost::paper) {}

  [[nodiscard]] bool is_outdated() const override {
    return foundation_of(settings_, run_.options().seed) != foundation_ || is_stale_();
  }

  SessionInfo build(const LayerChoices& choices) override {
    const capture::CaptureOptions options = resolve_capture(run_, files_(), inputs_, settings_);
    const io::FrameSource& lead = inputs_.footage.source(0);
    outline_ = {frames_of(lead, run_.range()), lead.frame_rate(), layers(), curves(), usual_out_};
    outline_.remembers = true;
    outline_.foresight = capture::Capture::max_doubtful_frames;
    outline_.choose(choices);
    stills_.build(outline_, hull_around_body, {1, 1, 0});

    if (capture_) {
      capture_->retune(run_.engine(), options.tracker, options.corrections);
    } else {
      begin(options);
    }
    settings_.adopt(*capture_->subject());
    outline_.frames.begin = std::max(outline_.frames.begin, inputs_.footage.first_frame());
    return outline_;
  }

  bool cue(const SeekPosition& cue) override {
    const auto* memory = static_cast<const BodyMemory*>(cue.memory.get());
    capture_->rewind(memory != nullptr ? std::optional(memory->progress) : std::nullopt);
    return true;
  }

  std::optional<Step> next(bool runs_ahead) override {
    const auto frame = capture_->next(runs_ahead);
    if (!frame) return std::nullopt;
    Step step{frame->row.frame, nullptr, readings_of(frame->row), [this, frame] { return show(*frame); }};
    if (frame->before) {
      auto memory = std::make_shared<BodyMemory>();
      memory->frame = step.frame;
      memory->bytes = sizeof(BodyMemory);
      memory->progress = *frame->before;
      step.before = std::move(memory);
    }
    return step;
  }

  [[nodiscard]] PipelineReport report() const override {
    return pipeline_ ? pipeline_->report() : PipelineReport();
  }

 private:
  void between_frames() override { run_.stop_if_asked(); }

  void found(const body::Subject& subject, std::int64_t frame) override {
    announce_subject(run_, files_(), inputs_, settings_, subject, frame);
    stills_.set_room(metres_per_unit_ = subject.metres_per_unit, subject.ground);
  }

  Pipeline& compile(const Graph& graph, const body::TrackerValues& values,
                    std::vector<ValueId> outputs) override {
    values_ = values;
    if (outline_.shows(aimed_layer)) outputs.push_back(values.aimed);
    if (outline_.shows(edges_layer)) outputs.push_back(*values.edges);
    if (outline_.shows(first_particles_layer)) outputs.push_back(values.first_spheres);
    const bool has_last =
        outline_.shows(first_particles_layer) && values.first_spheres.index == values.last_spheres.index;
    if (outline_.shows(last_particles_layer) && !has_last) outputs.push_back(values.last_spheres);
    pipeline_.reset();
    return pipeline_.emplace(run_.engine().compile(graph, outputs));
  }

  /// Finds the first start, since the frames that there are depend on the lags that it shows.
  void begin(const capture::CaptureOptions& options) try {
    run_.note("looking for the subject");
    capture_.emplace(run_.engine(), inputs_.footage, run_.range(), inputs_.body, options,
                     static_cast<capture::CaptureListener&>(*this));
    capture_->next(false);
    require_subject(run_, inputs_.footage, *capture_);
  } catch (const multiview::ViewsDisagree& disagreement) {
    capture_.reset();
    throw files_().footage.misfit(disagreement.what());
  } catch (...) {
    capture_.reset();
    throw;
  }

  [[nodiscard]] std::vector<LayerInfo> layers() const {
    std::vector<LayerInfo> all = FootageStills::layers(false);
    all.push_back({aimed_layer, "each view as the particles are scored against it"});
    if (settings_.cost == BodySettings::Cost::paper)
      all.push_back({edges_layer, "the squared distance to the nearest edge"});
    all.insert(all.end(),
               {{first_particles_layer, "the search's first layer, at the ends of the body's parts"},
                {last_particles_layer, "its last layer that moves the whole body"},
                {model_layer, "the body in the pose that was found", true},
                {skeleton_layer, "orange on the subject's left, and blue on their right", true}});
    return all;
  }

  static std::vector<CurveInfo> curves() {
    std::vector<CurveInfo> all{{"confidence", "", true}};
    for (const char* limb : {"left_arm", "right_arm", "left_leg", "right_leg"})
      all.push_back({std::string(limb) + "_confidence", "", false, false});
    for (const std::string& angle : body::joint_angle_names())
      all.push_back({angle, "°", false, angle.ends_with("knee_flexion")});
    return all;
  }

  [[nodiscard]] std::vector<float> readings_of(const body::PoseRow& row) const {
    std::vector<float> readings{row.confidence};
    readings.insert(readings.end(), row.limb_confidence.begin(), row.limb_confidence.end());
    if (row.state) std::ranges::copy(body::joint_angles(*body_, *row.state), std::back_inserter(readings));
    readings.resize(outline_.curves.size(), NAN);
    return readings;
  }

  /// A cube about the pelvis that any limb stays within.
  [[nodiscard]] GridPlace grid_around(const BodyState& state) const {
    multiview::Box box{};
    for (int i = 0; i < 3; ++i) {
      box.min[i] = state.values[root_position + i] - 0.75F * state.values[stature_value];
      box.max[i] = state.values[root_position + i] + 0.75F * state.values[stature_value];
    }
    return box.place(hull_around_body, 1 / metres_per_unit_);
  }

  FrameResult show(const capture::Capture::Frame& frame) {
    FrameResult still = stills_.still_of(frame.row.frame, frame.row.time_s);
    if (!frame.tracked) return still;
    const auto& [frames, result] = *frame.tracked;
    const GridPlace place = grid_around(result.get(values_.found));
    stills_.add_layers(still, frames, place, stills_.submit(frames, place), false);

    const int views = static_cast<int>(still.room->cameras.size());
    if (outline_.shows(aimed_layer))
      still.add(aimed_layer, aimed_raster(Raster::Kind::grey, result.get(values_.aimed), views, result));
    if (outline_.shows(edges_layer)) {
      Raster edges = aimed_raster(Raster::Kind::heat, result.get(*values_.edges), views, result);
      edges.usual_max = edge_reach * edge_reach;
      still.add(edges_layer, std::move(edges));
    }
    if (outline_.shows(first_particles_layer))
      still.add(first_particles_layer, cloud_of(*body_, result.get(values_.first_spheres)));
    if (outline_.shows(last_particles_layer))
      still.add(last_particles_layer, cloud_of(*body_, result.get(values_.last_spheres)));

    // A pose that is lost is shown bare, so that it can be corrected.
    const auto& state = frame.row.state;
    if (state && outline_.shows(model_layer)) still.add(model_layer, surface_of(*body_, *state, frame.parts));
    if (outline_.shows(skeleton_layer))
      still.add(skeleton_layer, Skeleton{body_, state.value_or(result.get(values_.found)), !state});
    return still;
  }

  JobRun& run_;
  std::function<BodyFiles()> files_;
  BodySettings& settings_;
  std::function<bool()> is_stale_;
  std::string usual_out_;
  decltype(foundation_of({}, 0)) foundation_;
  BodyInputs inputs_;
  std::shared_ptr<const body::Body> body_;
  FootageStills stills_;
  float metres_per_unit_ = 1;

  SessionInfo outline_;
  body::TrackerValues values_;
  std::optional<Pipeline> pipeline_;
  std::optional<capture::Capture> capture_;
};

}  // namespace

std::unique_ptr<JobSession> make_body_take(JobRun& run, std::function<BodyFiles()> files,
                                           BodySettings& settings, std::function<bool()> is_stale,
                                           std::string usual_out) {
  return std::make_unique<BodyTake>(run, std::move(files), settings, std::move(is_stale),
                                    std::move(usual_out));
}

}  // namespace marey
