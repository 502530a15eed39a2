#include "engine/multiview/box.hpp"
#include "jobs/builtin/body_driver.hpp"
#include "jobs/rasters.hpp"
#include "jobs/types/poses.hpp"
#include "jobs/types/solids.hpp"
#include "jobs/types/volumes.hpp"

namespace marey::jobs {
namespace {

/// The hull around a pose, in a graph of its own, since its place follows from the tracker's result.
class HullAroundPose {
 public:
  HullAroundPose(Definition& job, const BodyDriver& driver, bool with_greys)
      : hull_(graph_, driver.footage(), with_greys, {96, 96, 96}, {1, 1, 0}), job_(job), driver_(driver) {}

  [[nodiscard]] const Hull& hull() const { return hull_; }

  /// A tracked frame, with the hull's results in place of the tracker's.
  const Frame& carve(const Frame& tracked, const std::vector<ValueId>& wanted) {
    if (last_ && last_->images.grey.block == tracked.images.grey.block &&
        last_->images.colour.block == tracked.images.colour.block)
      return *last_;
    // A cube about the pelvis that any limb stays within.
    const BodyState& state = *tracked.attached<PoseFrame>().people.front().last_tried;
    multiview::Box box{};
    for (int i = 0; i < 3; ++i) {
      box.min[i] = state.values[root_position + i] - 0.75F * state.values[stature_value];
      box.max[i] = state.values[root_position + i] + 0.75F * state.values[stature_value];
    }
    const float metres = driver_.subject().metres_per_unit;
    Frame frame{tracked.images};
    frame.images.attachment = HullFrame{box.place(hull_.counts, 1 / metres), metres};
    if (!pipeline_ && !wanted.empty()) pipeline_.emplace(job_.run.engine().compile(graph_, wanted));
    if (pipeline_) frame.result = hull_.submit(job_.run.engine(), *pipeline_, frame.images);
    return last_.emplace(std::move(frame));
  }

 private:
  Graph graph_;
  Hull hull_;
  Definition& job_;
  const BodyDriver& driver_;
  std::optional<Pipeline> pipeline_;
  std::optional<Frame> last_;
};

/// The aimed views lie one below the other.
Raster aimed_raster(const Frame& frame, const Value<GreyImage>& value, ImageKind kind, int views) {
  const auto stacked = frame.get(value);
  Raster raster{kind, Raster::Layout::separate, {}, frame.owner()};
  const int rows = stacked.size.height / views;
  for (int view = 0; view < views; ++view)
    raster.planes.push_back({stacked.row(view * rows), {aimed_side, rows}});
  raster.aspect_ratio = 1;
  return raster;
}

}  // namespace

void add_tracker_layers(Definition& job, BodyDriver& driver, bool uses_edges) {
  // Frames with nobody in them have not been through the tracker, and have none of these layers.
  const auto add = [&](const char* name, const char* help,
                       const std::function<Content(const Frame&)>& content) {
    const auto layer = [=](const Frame& frame, const Content* /*earlier*/) {
      return frame.result && frame.attached<PoseFrame>().people.front().last_tried
                 ? std::optional(content(frame))
                 : std::nullopt;
    };
    return &job.add_output(name, {.layer = layer}, inner_layer(help));
  };

  if (driver.footage().has_silhouettes()) {
    const auto around = std::make_shared<HullAroundPose>(job, driver, uses_edges && !driver.has_keypoints());
    const auto carved = std::make_shared<std::vector<std::pair<const Output*, OutputType>>>();
    const auto add_carved = [&](const char* name, const char* help, const OutputType& type) {
      carved->emplace_back(add(name, help,
                               [=](const Frame& frame) {
                                 std::vector<ValueId> wanted;
                                 for (const auto& [output, its_type] : *carved) {
                                   if (output->is_wanted)
                                     std::ranges::copy(its_type.needs, std::back_inserter(wanted));
                                 }
                                 return *type.layer(around->carve(frame, wanted), nullptr);
                               }),
                           type);
    };
    add_carved("silhouettes", silhouettes_help, silhouettes_type(around->hull()));
    add_carved("hull", hull_help, hull_type(around->hull(), false, false));
  }

  const body::TrackerValues& values = driver.values;
  const int views = static_cast<int>(driver.footage().names().size());
  const Output* aimed = !driver.cues().silhouettes
                            ? nullptr
                            : add("aimed silhouettes", "each view as the particles are scored against it",
                                  [&values, views](const Frame& frame) {
                                    return aimed_raster(frame, values.aimed, ImageKind::grey, views);
                                  });
  const Output* edges = !uses_edges || aimed == nullptr || !driver.cues().edges
                            ? nullptr
                            : add("edge maps", "the squared distance to the nearest edge",
                                  [&values, views](const Frame& frame) {
                                    Raster raster =
                                        aimed_raster(frame, *values.edges, ImageKind::heat, views);
                                    raster.usual_max = edge_reach * edge_reach;
                                    return raster;
                                  });
  const Output* first =
      add("first particles", "the search's first layer, at the ends of the body's parts",
          [&](const Frame& frame) { return cloud_of(*driver.body, frame.get(values.first_spheres)); });
  const Output* last =
      add("last particles", "its last layer that moves the whole body",
          [&](const Frame& frame) { return cloud_of(*driver.body, frame.get(values.last_spheres)); });

  driver.wanted_values = [=, &values] {
    std::vector<ValueId> wanted;
    if (aimed != nullptr && aimed->is_wanted) wanted.push_back(values.aimed);
    if (edges != nullptr && edges->is_wanted) wanted.push_back(*values.edges);
    if (first->is_wanted) wanted.push_back(values.first_spheres);
    const bool has_last = first->is_wanted && values.first_spheres.index == values.last_spheres.index;
    if (last->is_wanted && !has_last) wanted.push_back(values.last_spheres);
    return wanted;
  };
}

}  // namespace marey::jobs
