// The public side of a `Definition`, which every `JobGraph` is.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/ops/yuv.hpp"
#include "jobs/types/features.hpp"
#include "jobs/types/flow.hpp"
#include "jobs/types/images.hpp"
#include "jobs/types/motion.hpp"
#include "jobs/types/pictures.hpp"
#include "jobs/types/tables.hpp"
#include "marey/filters.hpp"

namespace marey {
namespace {

jobs::Definition& definition_of(JobGraph* graph) { return static_cast<jobs::Definition&>(*graph); }

Size size_of_input(const jobs::Definition& job, int input) {
  if (job.sources == nullptr || input < 0 || input >= std::ssize(*job.sources))
    throw UsageError(fmt::format("{} has opened no input {}; open the inputs first", job.about.name, input));
  return (*job.sources)[input]->size();
}

/// A graph gives only what its tasks write, so an input goes through one that copies it.
template <class Pixel>
Value<Image<Pixel>> as_result(Graph& graph, const Value<Image<Pixel>>& image,
                              const std::map<int, Value<Image<Pixel>>>& inputs) {
  const bool is_input =
      std::ranges::any_of(inputs, [&](const auto& one) { return one.second.index == image.index; });
  return is_input ? graph.add(Resize<Pixel>{image.shape}, image) : image;
}

std::string input_name(const char* name, int input) {
  return input == 0 ? name : fmt::format("{} of input {}", name, input + 1);
}

}  // namespace

void JobGraph::open(const std::vector<std::string>& inputs) {
  jobs::Definition& job = definition_of(this);
  if (job.sources != nullptr || (inputs.empty() && job.handed == nullptr))
    throw UsageError(job.about.name + " must open one input or more, all in one call");
  const auto open_files = [&] {
    return inputs.size() == 1 ? job.run.inputs.open_stream(inputs.front()) : job.run.inputs.open(inputs);
  };
  job.read(job.handed != nullptr ? *job.handed
                                 : job.cache.keep(fmt::to_string(fmt::join(inputs, "\n")), open_files));
}

double JobGraph::frame_rate() const { return static_cast<const jobs::Definition&>(*this).rate; }

std::uint32_t JobGraph::seed() const { return static_cast<const jobs::Definition&>(*this).run.options.seed; }

// The first input's frame starts the block that all are decoded into, so only that is used where it lies.

Value<GreyImage> JobGraph::grey(int input) {
  jobs::Definition& job = definition_of(this);
  if (job.greys_.contains(input)) return job.greys_[input];
  const Size size = size_of_input(job, input);
  job.reads_grey = true;
  return job.greys_[input] =
             job.bind_input<GreyImage>(input_name("frame", input), size, [input](const io::Frames& frames) {
               return input == 0 ? Pipeline::Input(frames.first())
                                 : Pipeline::Input(frames.grey.view()[input]);
             });
}

Value<ColourImage> JobGraph::colour(int input) {
  jobs::Definition& job = definition_of(this);
  if (job.colours_.contains(input)) return job.colours_[input];
  const Size size = size_of_input(job, input);
  if (input == 0 && job.takes_yuv()) return job.colours_[input] = add(ops::YuvToColour{}, job.yuv());
  job.reads_colour = true;
  return job.colours_[input] = job.bind_input<ColourImage>(
             input_name("colour frame", input), size, [input](const io::Frames& frames) {
               return input == 0 ? Pipeline::Input(frames.first_in_colour())
                                 : Pipeline::Input(frames.colour.view()[input]);
             });
}

void JobGraph::output(const std::string& name, const Value<GreyImage>& image, const OutputOptions& options) {
  const auto result = as_result(*this, image, definition_of(this).greys_);
  const ImageKind kind = options.kind.value_or(ImageKind::grey);
  definition_of(this).add_output(
      name, kind == ImageKind::grey ? jobs::picture_type(result) : jobs::image_type(result, kind), options);
}

void JobGraph::output(const std::string& name, const Value<ColourImage>& image,
                      const OutputOptions& options) {
  definition_of(this).add_output(
      name, jobs::picture_type(as_result(*this, image, definition_of(this).colours_)), options);
}

void JobGraph::output(const std::string& name, const Value<Image<float>>& image,
                      const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::image_type(image, options.kind.value_or(ImageKind::response)),
                                 options);
}

void JobGraph::output(const std::string& name, const Value<FlowImage>& flow, const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::flow_type(flow), options);
}

void JobGraph::output(const std::string& name, const Value<Corners>& corners, const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::corners_type(corners), options);
}

void JobGraph::output(const std::string& name, const Value<Tracks>& tracks, const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::tracks_type(tracks), options);
}

void JobGraph::output(const std::string& name, const Value<Keypoints>& keypoints,
                      const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::keypoints_type({keypoints}), options);
}

void JobGraph::output(const std::string& name, const Value<MovingObjects>& objects,
                      const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::objects_type(objects), options);
}

void JobGraph::output(const std::string& name, const Value<Record<CameraMotion>>& camera,
                      const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::camera_motion_type(camera), options);
}

void JobGraph::output(const std::string& name, const Value<Array<float>>& numbers,
                      const OutputOptions& options) {
  definition_of(this).add_output(name, jobs::numbers_type(name, numbers), options);
}

}  // namespace marey
