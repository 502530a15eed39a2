#include <fmt/format.h>

#include "engine/jobs/motion_parameters.hpp"
#include "engine/motion/drawing.hpp"
#include "engine/motion/motion.hpp"

namespace marey {
namespace {

std::string camera_row(const Frames& frames, const CameraMotion& camera) {
  constexpr std::array statuses{"unknown", "ok", "fixed"};
  return fmt::format("{},{:.6f},{},{},{}\n", frames.index, frames.time_s,
                     fmt::join(camera.current_from_previous.h, ","), camera.inliers,
                     statuses.at(camera.status));
}

std::string object_rows(const Frames& frames, MovingObjects::ConstView objects) {
  std::string rows;
  for (const MovingObject& object : objects) {
    if (object.frames_missing > 0) continue;
    const Region& box = object.region;
    rows += fmt::format("{},{:.6f},{},{},{},{},{},{}\n", frames.index, frames.time_s, object.id, box.x, box.y,
                        box.width, box.height, box.area);
  }
  return rows;
}

class MotionJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {"motion", "Find and follow moving objects, also from a moving camera",
            "marey motion drive.mp4 --out drive --save-masks --overlay drive/overlay.mp4"};
  }

  Parameters parameters() override {
    Parameters table{
        input_operand(input_),
        file("out", out_, Parameter::Role::required_file, "DIR", "for objects.csv, camera.csv and masks/"),
        bound("save-masks", save_masks_, "write each frame's mask as a PNG file"),
        choice("preset", preset_, {"fast"}, "how objects are found"),
        choice("camera", options_.camera, {"homography", "dominant", "fixed"},
               "the model of the camera's motion"),
        number("inlier-distance", options_.inlier_px, 0.1, 50, "px",
               "how closely a track must follow the camera"),
        number("threshold", options_.least_change_grey, 0, 63, "grey levels",
               "the least change that is motion"),
        number("slack", options_.slack_cells, 0, 8, "cells", "the misalignment that is forgiven"),
        number("close", options_.close_cells, 0, 31, "cells", "join parts that lie within twice this"),
        number("open", options_.open_cells, 0, 31, "cells", "drop parts that are no wider than twice this"),
        number("min-area", options_.least_area_cells, 0, 100000, "cells", "of an object"),
        number("memory", options_.memory_frames, 0, 10000, "frames",
               "how long an unseen object keeps its id")};
    append(table, options_.detector);
    append(table, options_.tracking);
    return table;
  }

  void run(JobRun& run) override {
    const Sources sources = run.open({input_});
    options_.seed = run.options().seed;
    Graph graph;
    const MotionValues motion =
        add_motion(graph, graph.input<GreyImage>("frame", sources[0]->size()), options_);

    const Path folder = out_;
    auto& objects = run.create<TextOutput>(folder / "objects.csv", "frame,time_s,id,x,y,width,height,area\n");
    auto& camera = run.create<TextOutput>(
        folder / "camera.csv", "frame,time_s,h11,h12,h13,h21,h22,h23,h31,h32,h33,inliers,status\n");
    auto* masks = save_masks_ ? &run.create<FrameFolderOutput>(folder / "masks") : nullptr;
    VideoOutput* overlay = run.create_overlay(sources[0]->size(), sources[0]->frame_rate());

    // Only what is written is computed and read back.
    std::vector<ValueId> wanted{motion.camera, motion.objects};
    if (masks != nullptr || overlay != nullptr) wanted.push_back(motion.mask);
    if (overlay != nullptr && motion.tracks) wanted.push_back(*motion.tracks);
    Pipeline& pipeline = run.compile(graph, wanted);

    bool overflowed = false;
    run.stream(
        sources, overlay != nullptr ? 1 : 0,
        [&](const Frames& frames) { return pipeline.submit(frames.first()); },
        [&](const Frames& frames, const Pending& result) {
          camera.write(camera_row(frames, result.get(motion.camera)));
          objects.write(object_rows(frames, result.get(motion.objects)));
          if (result.get(motion.objects).overflowed() && !std::exchange(overflowed, true)) {
            run.note(
                fmt::format("frame {} has more objects than can be listed; raise --min-area", frames.index));
          }
          if (masks != nullptr) masks->write(frames.index, result.get(motion.mask));
          if (overlay == nullptr) return;
          const auto image = frames.colour.view()[0];
          if (motion.tracks)
            draw_flow(image, result.get(*motion.tracks), result.get(motion.camera), options_.inlier_px);
          draw_objects(image, result.get(motion.mask), result.get(motion.objects));
          overlay->write(image, frames.time_s);
        });
  }

 private:
  enum class Preset { fast };

  std::string input_;
  std::string out_;
  bool save_masks_ = false;
  Preset preset_ = Preset::fast;
  MotionOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_motion_job() { return std::make_unique<MotionJob>(); }

}  // namespace marey
