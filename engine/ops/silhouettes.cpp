#include "engine/ops/silhouettes.hpp"

#include "engine/ops/binding.hpp"
#include "host_tasks/studio.hpp"

namespace marey::ops {
namespace {

void require_matching(const char* task, const ImageSetShape& colour, const ImageSetShape& backgrounds,
                      int images) {
  require_range(task, "the number of pixels", static_cast<double>(colour.pixels()), 1, 2e9);
  for (const int count : {backgrounds.count(), images})
    require_range(task, "the number of images", count, colour.count(), colour.count());
  for (int i = 0; i < images; ++i) require_same_size(task, colour.size_of(i), backgrounds.size_of(i));
}

template <class Pixel>
const uchar* bytes_of(const Pixel* pixels) {
  return reinterpret_cast<const uchar*>(pixels);
}

}  // namespace

std::vector<ImagePlace> places_of(const ImageSetShape& shape) {
  std::vector<ImagePlace> places;
  for (int i = 0; i < shape.count(); ++i) {
    const std::size_t end = i + 1 < shape.count() ? shape.offset_of(i + 1) : shape.pixels();
    places.push_back({static_cast<int>(shape.offset_of(i)), static_cast<int>(end), shape.size_of(i).width,
                      shape.size_of(i).height});
  }
  return places;
}

Plan<Array<Exposure>> MeasureExposure::plan(const ImageSetShape& colour, const ImageSetShape& backgrounds,
                                            int images) {
  require_matching(name, colour, backgrounds, images);
  return {std::int64_t{images} * 4096, {images}};
}

void MeasureExposure::on_host(HostContext& /*host*/, const ColourSet::ConstView& colour,
                              const BackgroundSet::ConstView& backgrounds, std::span<const ImagePlace> images,
                              std::span<Exposure> exposures) {
  ON_BEST_ISA(host::measure_exposure, bytes_of(colour.data), bytes_of(backgrounds.data), images,
              exposures.data());
}

void MeasureExposure::on_device(DeviceContext& device, const OnDevice<ColourSet>& colour,
                                const OnDevice<BackgroundSet>& backgrounds,
                                OnDevice<Array<ImagePlace>> images, OnDevice<Array<Exposure>> exposures) {
  device.launch(kernel_file("silhouettes.cl"), "measure_exposure", Grid::of_groups(images.shape, 256), colour,
                backgrounds, images, exposures);
}

Plan<GreySet> ExtractSilhouettes::plan(const ImageSetShape& colour, const ImageSetShape& backgrounds,
                                       int images, int exposures) {
  require_matching(name, colour, backgrounds, images);
  require_range(name, "the number of exposures", exposures, images, images);
  return {static_cast<std::int64_t>(colour.pixels()), {colour}, {images, [colour](int view) {
                                                                   return colour.offset_of(view);
                                                                 }}};
}

void ExtractSilhouettes::on_host(HostContext& host, const ColourSet::ConstView& colour,
                                 const BackgroundSet::ConstView& backgrounds,
                                 std::span<const ImagePlace> images, std::span<const Exposure> exposures,
                                 const GreySet::View& silhouettes) {
  const Range views = host.range();
  ON_BEST_ISA(host::silhouettes, bytes_of(colour.data), bytes_of(backgrounds.data),
              images.subspan(views.begin, views.size()), exposures.data() + views.begin, silhouettes.data);
}

void ExtractSilhouettes::on_device(DeviceContext& device, const OnDevice<ColourSet>& colour,
                                   const OnDevice<BackgroundSet>& backgrounds,
                                   OnDevice<Array<ImagePlace>> images, OnDevice<Array<Exposure>> exposures,
                                   const OnDevice<GreySet>& silhouettes) {
  int longest = 0;
  for (const ImagePlace& image : places_of(colour.shape))
    longest = std::max(longest, image.end - image.offset);
  const Grid grid =
      Grid::in_any_groups({longest / 4, device.range().size()}, {256, 1}).from({0, device.range().begin});
  const auto pixels = static_cast<std::int64_t>(colour.shape.pixels());
  const DeviceMemory values = device.scratch<uchar>(pixels), contrasts = device.scratch<uchar>(pixels);
  device.launch(kernel_file("silhouettes.cl"), "compare_pixels", grid, colour, backgrounds, images, exposures,
                values, contrasts);
  device.launch(kernel_file("silhouettes.cl"), "trim_rims", grid, values, contrasts, images, silhouettes);
}

}  // namespace marey::ops
