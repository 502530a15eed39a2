#include <fmt/format.h>

#include "engine/motion/drawing.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/layers.hpp"
#include "jobs/motion_parameters.hpp"
#include "jobs/object_files.hpp"
#include "jobs/vision_parameters.hpp"
#include "marey/flow.hpp"
#include "marey/motion.hpp"

namespace marey {
namespace {

std::string camera_row(const io::Frames& frames, const CameraMotion& camera) {
  constexpr std::array statuses{"unknown", "ok", "fixed"};
  return fmt::format("{},{:.6f},{},{},{}\n", frames.index, frames.time_s,
                     fmt::join(camera.current_from_previous.h, ","), camera.inliers,
                     statuses.at(camera.status));
}

class MotionJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"motion", "Find and follow moving objects, also from a moving camera",
            "marey motion drive.mp4 --out drive --save-masks --overlay drive/overlay.mp4"};
  }

  Parameters parameters() override {
    Parameters table{
        input_operand(input_),
        output("out", out_, Parameter::Role::required_file, "DIR", "for objects.csv, camera.csv and masks/"),
        for_output(bound("save-masks", save_masks_, "write each frame's mask as a PNG file")),
        choice("preset", options_.preset, {"fast", "best"}, "best adds dense flow and evidence over time"),
        choice("camera", options_.camera.model, {"homography", "dominant", "fixed"},
               "the model of the camera's motion"),
        number("inlier-distance", options_.camera.inlier_px, 0.1, 50, "px",
               "how closely a track must follow the camera"),
        number("threshold", options_.min_change_grey, 0, 63, "grey levels",
               "the least change that is motion"),
        number("slack", options_.slack_cells, 0, 8, "cells", "the misalignment that is forgiven")};
    std::ranges::move(clean_up_parameters(options_.clean_up), std::back_inserter(table));
    append(table, options_.camera.detector);
    append(table, options_.camera.tracking);
    return table;
  }

  void run(JobRun& run) override {
    const io::Sources sources = run.open_stream(input_);
    Graph graph;
    const MotionValues motion = add_to(graph, run, *sources[0]).second;

    ObjectFiles files(run, out_, save_masks_, *sources[0], motion);
    auto& camera = run.create<io::TextOutput>(Path(out_) / "camera.csv", camera_header);

    std::vector<ValueId> wanted = files.wanted();
    wanted.push_back(motion.camera);
    const bool draws_tracks = files.has_overlay() && motion.tracks;
    if (draws_tracks) wanted.push_back(*motion.tracks);
    Pipeline& pipeline = run.compile(graph, wanted);

    run.stream(
        sources, files.has_overlay() ? Reading::both : Reading::grey,
        [&](const io::Frames& frames) { return pipeline.submit(frames.first()); },
        [&](const io::Frames& frames, const Pending& result) {
          camera.write(camera_row(frames, result.get(motion.camera)));
          if (draws_tracks)
            motion::draw_flow(frames.colour.view()[0], result.get(*motion.tracks), result.get(motion.camera),
                              options_.camera.inlier_px);
          files.write(frames, result);
        });
  }

  io::Sources open_for_routine(JobRun& run) override { return run.open_stream(input_); }

  Routine routine(JobRun& run, const io::Sources& sources) override {
    Routine routine;
    const MotionValues motion = add_to(routine.graph, run, *sources[0]).second;
    routine.outputs = {motion.objects, motion.mask, motion.camera};
    routine.read = [=](const io::Frames& /*frames*/, const Pending& result) {
      const CameraMotion& camera = result.get(motion.camera);
      NamedTensors tensors = object_tensors(result, motion);
      tensors["homography"] = copy_as_tensor(camera.current_from_previous.h, 9, {3, 3});
      tensors["inliers"] = number_tensor(camera.inliers);
      tensors["camera_status"] = number_tensor(camera.status);
      return tensors;
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, run.open_stream(input_), [this, &run](const io::Sources& sources) {
      Recipe recipe{.usual_out = "motion"};
      const auto [frame, motion] = add_to(recipe.graph, run, *sources[0]);
      recipe.layers = {pyramid_layer(motion.pyramid)};
      if (motion.tracks)
        recipe.layers.push_back(response_layer(recipe.graph, frame, options_.camera.detector));
      add_object_layers(recipe, motion);
      if (!motion.tracks) return recipe;

      recipe.layers.insert(recipe.layers.end() - 1,
                           {corners_layer(*motion.corners, false), trails_layer(*motion.tracks, false),
                            inliers_layer(*motion.tracks, motion.camera, options_.camera.inlier_px)});
      recipe.curves.push_back({{"inliers"}, motion.camera, [camera = motion.camera](const Pending& result) {
                                 return static_cast<float>(result.get(camera).inliers);
                               }});
      return recipe;
    });
  }

 private:
  std::pair<Value<GreyImage>, MotionValues> add_to(Graph& graph, const JobRun& run,
                                                   const io::FrameSource& source) {
    if (options_.preset == MotionPreset::best) require_size_for_flow(source);
    options_.camera.seed = run.options().seed;
    const auto frame = graph.input<GreyImage>("frame", source.size());
    return {frame, add_motion(graph, frame, options_)};
  }

  std::string input_;
  std::string out_;
  bool save_masks_ = false;
  MotionOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_motion_job() { return std::make_unique<MotionJob>(); }

}  // namespace marey
