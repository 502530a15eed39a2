#include "marey/float_filters.hpp"

#include "engine/ops/filter_binding.hpp"

namespace marey {

void FloatsToGrey::on_host(HostContext& /*host*/, ImageView<const FloatBgr> image, ImageView<float> grey) {
  ON_BEST_ISA(host::to_grey, samples_of(image), samples_of(grey));
}

void FloatsToGrey::on_device(DeviceContext& device, OnDevice<Image<FloatBgr>> image,
                             OnDevice<Image<float>> grey) {
  device.launch(filter_program<FloatBgr>(), "floats_to_grey", per_run(grey.shape, 1), image,
                pixels_in(grey.shape), grey);
}

template <FloatPixel Pixel>
void RoundToLevels<Pixel>::on_host(HostContext& /*host*/, ImageView<const Pixel> image,
                                   GreyImage::View levels) {
  ON_BEST_ISA(host::to_levels, samples_of(image), samples_of(levels));
}

template <FloatPixel Pixel>
void RoundToLevels<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                                     OnDevice<GreyImage> levels) {
  device.launch(filter_program<Pixel>(), "floats_to_levels", per_run(image.shape, 1), image,
                pixels_in(image.shape), levels);
}

template <FloatPixel Pixel>
Plan<Image<Pixel>> EqualiseFloats<Pixel>::plan(Size image, int counts) {
  require_range(name, "the number of counts", counts, grey_levels, grey_levels);
  return {image.area(), {image}};
}

template <FloatPixel Pixel>
void EqualiseFloats<Pixel>::on_host(HostContext& /*host*/, ImageView<const Pixel> image,
                                    std::span<const int> counts, ImageView<Pixel> equalised) {
  ON_BEST_ISA(host::equalise, samples_of(image), counts, samples_of(equalised));
}

template <FloatPixel Pixel>
void EqualiseFloats<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                                      OnDevice<Array<int>> counts, OnDevice<Image<Pixel>> equalised) {
  const Program program = filter_program<Pixel>();
  const DeviceMemory edges = device.scratch<float>(grey_levels + 1);
  device.launch(program, "find_level_edges", Grid::of_groups(1, grey_levels), counts, edges);
  device.launch(program, "equalise_floats", per_run(image.shape, 1), image, pixels_in(image.shape), edges,
                equalised);
}

void SobelFloats::on_host(HostContext& /*host*/, ImageView<const float> image,
                          ImageView<float> gradients) const {
  ON_BEST_ISA(host::sobel, samples_of(image), part, samples_of(gradients));
}

void SobelFloats::on_device(DeviceContext& device, OnDevice<Image<float>> image,
                            OnDevice<Image<float>> gradients) const {
  device.launch(filter_program<float>(), "sobel_floats", per_pixel(image.shape), image, image.shape.width,
                image.shape.height, static_cast<int>(part), gradients);
}

template struct RoundToLevels<float>;
template struct RoundToLevels<FloatBgr>;
template struct EqualiseFloats<float>;
template struct EqualiseFloats<FloatBgr>;

}  // namespace marey
