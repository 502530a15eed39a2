#include "jobs/object_files.hpp"

#include <fmt/core.h>

#include "engine/motion/drawing.hpp"
#include "jobs/result_folder.hpp"

namespace marey {

Parameters clean_up_parameters(CleanUpOptions& options) {
  return {
      number("close", options.close_cells, 0, 31, "cells", "join parts that lie within twice this"),
      number("open", options.open_cells, 0, 31, "cells", "drop parts that are no wider than twice this"),
      number("min-area", options.min_area_cells, 0, 100000, "cells", "of an object"),
      number("memory", options.memory_frames, 0, 10000, "frames", "how long an unseen object keeps its id")};
}

NamedTensors object_tensors(const Pending& result, const ObjectValues& values) {
  std::vector<MovingObject> seen;
  std::ranges::copy_if(result.get(values.objects), std::back_inserter(seen),
                       [](const MovingObject& object) { return object.frames_missing == 0; });
  const auto box_of = [](const MovingObject& object) {
    return std::array{object.region.x, object.region.y, object.region.width, object.region.height};
  };
  return {{"ids", rows_tensor(seen, &MovingObject::id)},
          {"boxes", rows_tensor(seen, box_of)},
          {"areas", rows_tensor(seen, [](const MovingObject& object) { return object.region.area; })},
          {"overflowed", number_tensor(result.get(values.objects).overflowed() ? 1 : 0)},
          {"mask", image_tensor<std::uint8_t>(result, values.mask)}};
}

ObjectFiles::ObjectFiles(JobRun& run, const Path& folder, bool saves_masks, const io::FrameSource& source,
                         ObjectValues values)
    : run_(run),
      values_(values),
      objects_(run.create<io::TextOutput>(folder / "objects.csv", "frame,time_s,id,x,y,width,height,area\n")),
      masks_(saves_masks ? &run.create_frames(folder / "masks", {".png"}, "masks") : nullptr),
      overlay_(run.create_overlay(source)) {
  claim_result_folder(run, folder, saves_masks);
}

std::vector<ValueId> ObjectFiles::wanted() const {
  if (masks_ == nullptr && overlay_ == nullptr) return {values_.objects};
  return {values_.objects, values_.mask};
}

void ObjectFiles::write(const io::Frames& frames, const Pending& result) {
  const auto objects = result.get(values_.objects);
  for (const MovingObject& object : objects) {
    if (object.frames_missing > 0) continue;
    const Region& box = object.region;
    objects_.write(fmt::format("{},{:.6f},{},{},{},{},{},{}\n", frames.index, frames.time_s, object.id, box.x,
                               box.y, box.width, box.height, box.area));
  }
  if (objects.overflowed() && !std::exchange(has_overflowed_, true))
    run_.warn(fmt::format(
        "from frame {}, too many unseen objects wait to keep their ids, and the oldest lose them; "
        "lower --memory",
        frames.index));
  if (masks_ != nullptr) masks_->write(frames.index, result.get(values_.mask));
  if (overlay_ == nullptr) return;
  motion::draw_objects(frames.colour.view()[0], result.get(values_.mask), objects);
  overlay_->write(frames.colour.view()[0], frames.time_s);
}

}  // namespace marey
