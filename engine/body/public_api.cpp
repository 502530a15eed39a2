// marey/body.hpp: checks of a user's arguments, in front of the tracker and the initialiser.
#include <fmt/format.h>

#include <cstring>

#include "engine/body/initialiser.hpp"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/join_bytes.hpp"

namespace marey {
namespace {

/// Serial by nature: 15 joints of one pose.
struct ReadPose {
  static constexpr auto name = "read_pose";

  std::shared_ptr<const body::Body> model;

  [[nodiscard]] static Plan<Record<BodyPose>> plan(NoShape /*state*/, int /*counts*/) { return {1, {}}; }

  void on_host(HostContext& /*host*/, const BodyState& state, std::span<const FitCounts> counts,
               BodyPose& pose) const {
    const body::Fit fit(counts);
    std::memset(&pose, 0, sizeof pose);  // Its padding too, so that equal poses have equal bytes.
    pose.joints = model->joints(state);
    pose.confidence = fit.overlap;
    pose.is_lost = fit.is_lost();
  }
};

template <class Images, class SizeOf>
void require_silhouette_per_camera(const char* caller, const Images& images, SizeOf size_of,
                                   const std::vector<Camera>& cameras) {
  require_range(caller, "the number of cameras", static_cast<double>(cameras.size()), 1, max_views);
  if (images.size() != cameras.size())
    throw UsageError(
        fmt::format("{}: there are {} silhouettes for {} cameras", caller, images.size(), cameras.size()));
  for (std::size_t view = 0; view < cameras.size(); ++view) {
    const Size size = std::invoke(size_of, images[view]);
    const Camera& camera = cameras[view];
    if (size == Size{camera.width, camera.height} && std::min(size.width, size.height) >= 2) continue;
    throw UsageError(fmt::format(
        "{}: silhouette {} is {}x{}, but its camera is {}x{}; both must be the same, and at least 2x2",
        caller, view, size.width, size.height, camera.width, camera.height));
  }
}

Vec3 checked_up(const char* caller, Vec3 up) {
  if (!std::isnormal(length(up))) throw UsageError(fmt::format("{}: up must be a direction", caller));
  return normalised(up);
}

}  // namespace

BodyValues add_body_tracker(Graph& graph, const std::vector<Value<GreyImage>>& silhouettes,
                            const std::vector<Camera>& cameras, const BodyTrackerOptions& options) {
  constexpr auto caller = "add_body_tracker";
  require_silhouette_per_camera(caller, silhouettes, &Value<GreyImage>::shape, cameras);
  require_range(caller, "particles", options.particles, 0, max_particles);
  require_range(caller, "layers", options.layers, 0, max_layers);
  body::TrackerOptions tracker{options.cost, options.search};
  if (options.particles > 0) tracker.particles = options.particles;
  if (options.layers > 0) tracker.layers = options.layers;
  multiview::CameraSetup setup{.cameras = cameras, .up = checked_up(caller, options.up)};
  multiview::lay_out(setup.cameras);

  const auto model = std::make_shared<const body::Body>(body::make_body(options.model));
  const auto values =
      body::add_body_tracker(graph, {ops::add_image_set(graph, silhouettes)}, setup, *model, tracker);
  return {values.state, graph.add(ReadPose{model}, values.found, values.counts)};
}

std::optional<FirstPose> find_first_pose(const Engine& engine,
                                         const std::vector<std::vector<GreyImage::ConstView>>& frames,
                                         const std::vector<Camera>& cameras,
                                         const FirstPoseOptions& options) {
  constexpr auto caller = "find_first_pose";
  for (const auto& views : frames)
    require_silhouette_per_camera(caller, views, &GreyImage::ConstView::size, cameras);
  if (options.height_m) require_range(caller, "height_m", *options.height_m, 0.5, 2.6F);
  if (cameras.size() == 1 && !options.height_m)
    throw UsageError("find_first_pose: one camera cannot tell size from distance, so give height_m");
  body::StartOptions start{.metres_per_unit = 1, .height_m = options.height_m, .seed = options.seed};
  if (options.up) start.up = checked_up(caller, *options.up);

  // Take the first run of frames that show something.
  const multiview::FramePacker packer(engine, cameras);
  std::vector<multiview::StoredFrame> stored;
  for (int index = 0; index < std::ssize(frames); ++index) {
    multiview::StoredFrame frame = packer.pack(index, 0, frames[index]);
    if (frame.shows_something()) {
      stored.push_back(std::move(frame));
    } else if (!stored.empty()) {
      break;
    }
  }

  const body::Body model = body::make_body(options.model);
  body::Initialiser initialiser(engine, packer, cameras, model, start, [] {});
  const auto track = initialiser.start(stored);
  if (const auto& size = initialiser.hull_size();
      !track && size && size->fitting_unit() != nullptr && !size->is_plausible()) {
    throw Error(
        fmt::format("find_first_pose: the person would be {:.3g} m tall; if the cameras are in {}, convert "
                    "them with scale_world",
                    size->metres(), size->fitting_unit()->name));
  }
  if (!track) return std::nullopt;
  const body::Subject& subject = *initialiser.subject();
  return FirstPose{static_cast<int>(track->frame), track->state_before(track->frame, model),
                   subject.ground.up, model.height(subject.shape)};
}

BodyState state_from_joints(const Joints& joints, BodyKind model) {
  for (const int joint : {body::left_arm, body::right_arm, body::left_leg, body::right_leg}) {
    if (!body::is_known(joints.at(joint)))
      throw UsageError(
          fmt::format("state_from_joints: {} is not known, but both hips and both shoulders must be",
                      joint_names.at(joint)));
  }
  return body::fit_to_joints(body::make_body(model), joints, {});
}

}  // namespace marey
