#include "jobs/sinks.hpp"

#include <fmt/format.h>

#include "engine/opencv_views.hpp"
#include "io/multiview/mosaic.hpp"
#include "io/video_output.hpp"

namespace marey::jobs {
namespace {

/// Marks as wanted the outputs that a sink takes.
template <class Takes>
std::vector<const Output*> take_outputs(Definition& job, const Takes& takes) {
  std::vector<const Output*> taken;
  for (Output& output : job.outputs) {
    if (!takes(output)) continue;
    output.is_wanted = true;
    taken.push_back(&output);
  }
  return taken;
}

}  // namespace

FrameWriter open_file_sink(Definition& job) {
  std::vector<FrameWriter> writers;
  for (const Output* output :
       take_outputs(job, [](const Output& one) { return !one.options.files.empty(); })) {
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
  const auto drawn = take_outputs(job, [](const Output& one) {
    return one.type.draw && one.options.layer == OutputOptions::Layer::shown;
  });
  if (drawn.empty()) throw UsageError(job.about.name + " has no output that an overlay can show");
  const auto draw_all = [drawn](const Frame& frame, Canvas& canvas) {
    for (const Output* output : drawn) output->type.draw(frame, canvas);
  };
  const auto create_video = [&](Size size) {
    return &job.run.files.create<io::VideoOutput>(job.run.options.overlay, size, job.rate,
                                                  job.lead->pixel_aspect());
  };

  if (job.footage != nullptr) {
    const auto mosaic = std::make_shared<io::Mosaic>(job.run.engine(), *job.footage, job.open_pictures());
    return [=, &job, video = create_video(mosaic->size())](const Frame& frame) {
      mosaic->show(frame.images.index);
      Canvas canvas{.room = job.room.get(), .caption = fmt::format("frame {}", frame.images.index)};
      for (const auto& [image, scale] : mosaic->tiles()) canvas.views.push_back({image, scale});
      draw_all(frame, canvas);
      video->write(mosaic->captioned(canvas.caption), frame.images.time_s);
    };
  }

  // A frame that went into the graph may still be its state, so then a copy is drawn on.
  const bool is_input = std::exchange(job.reads_colour, true);
  return [=, &job, video = create_video(job.lead->size())](const Frame& frame) {
    Buffer<ColourImage> picture = frame.images.first_in_colour();
    if (is_input) {
      picture = job.run.engine().allocate<ColourImage>(picture.shape);
      ColourImage::copy(frame.images.colour.view()[0], picture.view());
    }
    Canvas canvas{{{as_mat(picture.view()), 1}}};
    job.run.engine().execute([&] { draw_all(frame, canvas); });
    video->write(picture.view(), frame.images.time_s);
  };
}

FrameWriter open_memory_sink(Definition& job) {
  const auto taken =
      take_outputs(job, [](const Output& one) { return one.type.tensors && one.options.in_memory; });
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
