#include "jobs/sinks.hpp"

#include <fmt/format.h>

#include "engine/opencv_views.hpp"
#include "io/multiview/mosaic.hpp"
#include "jobs/video_writer.hpp"

namespace marey::jobs {
namespace {

template <class Takes>
std::vector<Output*> outputs_where(Definition& job, const Takes& takes) {
  std::vector<Output*> taken;
  for (Output& output : job.outputs) {
    if (takes(output)) taken.push_back(&output);
  }
  return taken;
}

bool is_shown(const Output& output) { return output.options.layer == OutputOptions::Layer::shown; }

FrameWriter open_overlay_in_graph(Definition& job, const std::vector<Output*>& drawn) {
  const Size size = job.lead->size();
  if (std::min(size.width, size.height) < 2)
    throw io::file_error(job.run.options.overlay, "a video needs frames of at least 2x2 pixels");
  const Value<YuvImage> frame = job.pairs_frames ? job.previous(job.yuv()) : job.yuv();
  Value<YuvImage> picture = frame;
  for (const Output* output : drawn) picture = output->type.add_drawing(job, picture);
  if (picture.index == frame.index)
    throw UsageError(job.about.name + " has no output of its frames' size to show");
  return open_video(job, job.run.options.overlay, picture, job.lead->pixel_aspect());
}

FrameWriter open_overlay_on_host(Definition& job, const std::vector<Output*>& drawn) {
  for (Output* output : drawn) output->is_wanted = true;
  const auto draw_all = [drawn](const Frame& frame, Canvas& canvas) {
    for (const Output* output : drawn) output->type.draw(frame, canvas);
  };
  const std::string& path = job.run.options.overlay;

  if (job.footage != nullptr) {
    const auto mosaic = std::make_shared<io::Mosaic>(job.run.engine(), *job.footage, job.open_pictures());
    return open_video(job, path, mosaic->size(), job.lead->pixel_aspect(), [=, &job](const Frame& frame) {
      mosaic->show(frame.images.index);
      Canvas canvas{.room = job.room.get(), .caption = fmt::format("frame {}", frame.images.index)};
      for (const auto& [image, scale] : mosaic->tiles()) canvas.views.push_back({image, scale});
      draw_all(frame, canvas);
      return mosaic->captioned(canvas.caption);
    });
  }

  job.reads_colour = true;
  return open_video(job, path, job.lead->size(), job.lead->pixel_aspect(), [=](const Frame& frame) {
    const ColourImage::View picture = frame.images.first_in_colour().view();
    Canvas canvas{{{as_mat(picture), 1}}};
    draw_all(frame, canvas);
    return picture;
  });
}

}  // namespace

FrameWriter open_file_sink(Definition& job) {
  std::vector<FrameWriter> writers;
  for (Output* output : outputs_where(job, [](const Output& one) { return !one.options.files.empty(); })) {
    output->is_wanted = !output->type.files_want_values;
    job.reads_colour = job.reads_colour || output->type.needs_colour;
    for (const std::string& path : output->options.files) {
      if (FrameWriter writer = output->type.open_file(job, output->name, path))
        writers.push_back(std::move(writer));
    }
  }
  return [writers = std::move(writers)](const Frame& frame) {
    if (frame.is_left_out) return;
    for (const FrameWriter& write : writers) write(frame);
  };
}

FrameWriter open_overlay_sink(Definition& job) {
  const auto on_host = outputs_where(job, [](const Output& one) { return one.type.draw && is_shown(one); });
  if (!on_host.empty()) return open_overlay_on_host(job, on_host);
  const auto in_graph =
      outputs_where(job, [](const Output& one) { return one.type.add_drawing && is_shown(one); });
  if (in_graph.empty()) throw UsageError(job.about.name + " has no output that an overlay can show");
  return open_overlay_in_graph(job, in_graph);
}

FrameWriter open_memory_sink(Definition& job) {
  const auto taken =
      outputs_where(job, [](const Output& one) { return one.type.tensors && one.options.in_memory; });
  for (Output* output : taken) output->is_wanted = true;
  if (taken.empty()) throw UsageError(job.about.name + " gives its results only as files");
  return [taken, &run = job.run](const Frame& frame) {
    JobResult result{frame.images.index, frame.images.time_s};
    for (const Output* output : taken) {
      for (auto& [part, tensor] : output->type.tensors(frame)) {
        const bool is_taken =
            result.values.contains(part) || std::ranges::count(taken, part, &Output::name) > 0;
        result.values[part.empty()                       ? output->name
                      : is_taken && part != output->name ? output->name + "_" + part
                                                         : part] = std::move(tensor);
      }
    }
    if (const auto range = run.inputs.deep_scale().range())
      result.values["value_range"] = rows_tensor(std::array{range->black, range->white});
    run.listener.receive(std::move(result));
  };
}

}  // namespace marey::jobs
