#include "marey/filters.hpp"

#include <numbers>
#include <utility>

#include "cl_kernels/math/resample_image.h"
#include "engine/ops/filter_binding.hpp"

namespace marey {
namespace {

template <class Pixel>
Program neighbours_program(DeviceContext& device, int radius, int max_distance2 = 0) {
  return kernel_file(
      device, "neighbours.cl",
      {{"CHANNELS", channels_of<Pixel>}, {"RADIUS", radius}, {"MAX_DISTANCE2", max_distance2}});
}

/// A piece of a split is a whole number of every kernel's tiles.
constexpr int rows_per_piece = 32;

template <class Pixel>
Plan<Image<Pixel>> plan_by_rows(const char* task, Size size) {
  require_sides(task, size);
  return {size.area(),
          {size},
          Split::evenly(pieces(size.height, rows_per_piece), sizeof(Pixel) * size.width * rows_per_piece)};
}

Range rows_in(Range part, Size size) {
  return {part.begin * rows_per_piece, std::min(part.end * rows_per_piece, size.height)};
}

Grid per_pixel_of(Size size, Range part) {
  const Range rows = rows_in(part, size);
  return per_pixel({size.width, rows.size()}).from({0, rows.begin});
}

/// A group for each tile of the rows.
Grid per_tile(int width, Range rows, Size tile, Size group) {
  return {{pieces(width, tile.width), pieces(rows.size(), tile.height)},
          group,
          {0, rows.begin / tile.height * group.height}};
}

/// Few enough groups that the set-up in each is negligible.
Grid per_long_run(Size size) {
  return Grid::of_groups(std::min(per_run(size, 32).groups.width, 1024), 256).never_cut();
}

/// An item blurs its share of the tile's rows and of those around it across, and then eight pixels down.
double blur_item_flops(int radius) { return 1000 + 30.0 * radius * (16 + radius / 2.0); }

int blur_radius(float sigma_px) { return std::max(static_cast<int>(std::lround(6 * sigma_px + 1)) / 2, 1); }

constexpr float to_base_two = -std::numbers::log2e_v<float>;

BlurCurve blur_curve(float sigma_px) {
  const float per_distance2 = to_base_two / (2 * sigma_px * sigma_px);
  float sum = -1;
  for (int i = 0; i <= blur_radius(sigma_px); ++i)
    sum += 2 * std::exp2(per_distance2 * static_cast<float>(i * i));
  return {1 / sum, per_distance2};
}

template <class Pixel>
NeighbourRule rule_of(const Bilateral<Pixel>& op) {
  const int radius = std::max(static_cast<int>(std::lrint(1.5F * op.sigma_px)), 1);
  const auto per_square = [](float sigma) { return to_base_two / (2 * sigma * sigma); };
  return {radius, radius * radius, per_square(op.sigma_px), per_square(op.sigma_levels), 0, 1};
}

/// A rate of an eighth would be the most that is stable.
template <class Pixel>
NeighbourRule rule_of(const Diffuse<Pixel>& op) {
  const float edge = op.edge_levels * channels_of<Pixel>;
  return {1, 2, 0, to_base_two / (edge * edge), 0.1F, 0};
}

template <class Pixel>
void weigh_on_device(DeviceContext& device, DeviceMemory from, Size size, Range rows, NeighbourRule rule,
                     DeviceMemory to) {
  const double pixel_flops = 500 + 50 * channels_of<Pixel> * std::pow(rule.radius + 1, 2) * 2;
  if (is_float_pixel<Pixel>) {
    return device.launch(filter_program<Pixel>(), "weigh_float_neighbours",
                         per_pixel({size.width, rows.size()}).from({0, rows.begin}).costing(2 * pixel_flops),
                         from, size.width, size.height, rule, to);
  }
  device.launch(neighbours_program<Pixel>(device, rule.radius, rule.max_distance2), "weigh_neighbours",
                per_tile(size.width, rows, {32, 16}, {32, 8}).costing(2 * pixel_flops), from, size.width,
                size.height, rule, to);
}

template <class Pixel>
void blur_floats(DeviceContext& device, DeviceMemory from, Size size, Range rows, float sigma_px,
                 DeviceMemory to) {
  const int radius = blur_radius(sigma_px);
  const auto pass = [&](DeviceMemory in, Range part, int goes_down, DeviceMemory out) {
    device.launch(filter_program<Pixel>(), "blur_floats",
                  per_pixel({size.width * channels_of<Pixel>, part.size()})
                      .from({0, part.begin})
                      .costing(500 + 150 * radius),
                  in, size.width, size.height, radius, blur_curve(sigma_px), goes_down, out);
  };
  const DeviceMemory across = device.scratch<Pixel>(size.area());
  pass(from, {std::max(rows.begin - radius, 0), std::min(rows.end + radius, size.height)}, 0, across);
  pass(across, rows, 1, to);
}

}  // namespace

void ToGrey::on_host(HostContext& /*host*/, ColourImage::ConstView image, GreyImage::View grey) {
  ON_BEST_ISA(host::to_grey, samples_of(image), samples_of(grey));
}

void ToGrey::on_device(DeviceContext& device, OnDevice<ColourImage> image, OnDevice<GreyImage> grey) {
  device.launch(filter_program<Bgr>("levels.cl"), "to_grey", per_run(grey.shape, 4), image,
                pixels_in(grey.shape), grey);
}

Plan<GreyImage> Threshold::plan(Size image) const {
  require_range(name, "the level", level, 0, 255);
  return {image.area(), {image}};
}

void Threshold::on_host(HostContext& /*host*/, GreyImage::ConstView image, GreyImage::View mask) const {
  ON_BEST_ISA(host::threshold_levels, samples_of(image), level, samples_of(mask));
}

void Threshold::on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<GreyImage> mask) const {
  device.launch(filter_program<uchar>("levels.cl"), "threshold_levels", per_run(mask.shape, 16), image,
                pixels_in(mask.shape), level, mask);
}

template <BytePixel Pixel>
void CountLevels<Pixel>::on_host(HostContext& /*host*/, ImageView<const Pixel> image, std::span<int> counts) {
  ON_BEST_ISA(host::count_levels, samples_of(image), counts);
}

template <BytePixel Pixel>
void CountLevels<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                                   OnDevice<Array<int>> counts) {
  const Program program = filter_program<Pixel>("levels.cl");
  device.launch(program, "clear_counts", Grid::of_groups(1, grey_levels), counts);
  device.launch(program, "count_levels", per_long_run(image.shape), image, pixels_in(image.shape), counts);
}

template <BytePixel Pixel>
Plan<Image<Pixel>> Equalise<Pixel>::plan(Size image, int counts) {
  require_range(name, "the number of counts", counts, grey_levels, grey_levels);
  return {image.area(), {image}};
}

template <BytePixel Pixel>
void Equalise<Pixel>::on_host(HostContext& /*host*/, ImageView<const Pixel> image,
                              std::span<const int> counts, ImageView<Pixel> equalised) {
  ON_BEST_ISA(host::equalise, samples_of(image), counts, samples_of(equalised));
}

template <BytePixel Pixel>
void Equalise<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                                OnDevice<Array<int>> counts, OnDevice<Image<Pixel>> equalised) {
  device.launch(filter_program<Pixel>("levels.cl"), "equalise", per_long_run(image.shape), image,
                pixels_in(image.shape), counts, equalised);
}

template <AnyPixel Pixel>
Plan<Image<Pixel>> Resize<Pixel>::plan(Size image) const {
  require_sides(name, image);
  return plan_by_rows<Pixel>(name, size);
}

template <AnyPixel Pixel>
void Resize<Pixel>::on_host(HostContext& host, ImageView<const Pixel> image, ImageView<Pixel> resized) {
  ON_BEST_ISA(host::resize, samples_of(image), rows_in(host.range(), resized.size), samples_of(resized));
}

template <AnyPixel Pixel>
void Resize<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                              OnDevice<Image<Pixel>> resized) {
  device.launch(
      filter_program<Pixel>("resample_image.cl"), is_float_pixel<Pixel> ? "resize_floats" : "resize",
      per_pixel_of(resized.shape, device.range())
          .costing(1000 + 200.0 * static_cast<double>(image.shape.area()) /
                              static_cast<double>(resized.shape.area())),
      image, image.shape.width, image.shape.height, resized, resized.shape.width, resized.shape.height);
}

template <AnyPixel Pixel>
Plan<Image<Pixel>> Undistort<Pixel>::plan(Size image, NoShape /*camera*/) {
  return plan_by_rows<Pixel>(name, image);
}

template <AnyPixel Pixel>
void Undistort<Pixel>::on_host(HostContext& host, ImageView<const Pixel> image, const Camera& camera,
                               ImageView<Pixel> undistorted) {
  ON_BEST_ISA(host::undistort, samples_of(image), camera, rows_in(host.range(), undistorted.size),
              samples_of(undistorted));
}

template <AnyPixel Pixel>
void Undistort<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                                 OnDevice<Record<Camera>> camera, OnDevice<Image<Pixel>> undistorted) {
  device.launch(filter_program<Pixel>("resample_image.cl"),
                is_float_pixel<Pixel> ? "undistort_floats" : "undistort",
                per_pixel_of(image.shape, device.range()), image, camera, undistorted, image.shape.width,
                image.shape.height);
}

template <AnyPixel Pixel>
Plan<Image<Pixel>> Remap<Pixel>::plan(Size image, Size table) {
  require_sides(name, image);
  return plan_by_rows<Pixel>(name, table);
}

template <AnyPixel Pixel>
void Remap<Pixel>::on_host(HostContext& host, ImageView<const Pixel> image,
                           ImageView<const SourcePoint> table, ImageView<Pixel> mapped) {
  ON_BEST_ISA(host::remap, samples_of(image), table, rows_in(host.range(), mapped.size), samples_of(mapped));
}

template <AnyPixel Pixel>
void Remap<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                             OnDevice<Image<SourcePoint>> table, OnDevice<Image<Pixel>> mapped) {
  device.launch(filter_program<Pixel>("resample_image.cl"), is_float_pixel<Pixel> ? "remap_floats" : "remap",
                per_pixel_of(table.shape, device.range()), image, image.shape.width, image.shape.height,
                table, mapped, table.shape.width, table.shape.height);
}

std::vector<SourcePoint> undistortion_table(const Camera& camera) {
  std::vector<SourcePoint> table;
  for (int y = 0; y < camera.height; ++y) {
    for (int x = 0; x < camera.width; ++x) {
      const math::Pixel source = math::distorted_pixel(&camera, math::to_real(x), math::to_real(y));
      table.push_back({source.x, source.y});
    }
  }
  return table;
}

template <AnyPixel Pixel>
Plan<Image<Pixel>> Warp<Pixel>::plan(Size image, NoShape /*homography*/) const {
  require_sides(name, image);
  return plan_by_rows<Pixel>(name, size == Size{} ? image : size);
}

template <AnyPixel Pixel>
void Warp<Pixel>::on_host(HostContext& host, ImageView<const Pixel> image, const Homography& homography,
                          ImageView<Pixel> warped) const {
  ON_BEST_ISA(host::warp, samples_of(image), is_inverse ? homography : math::adjugate(homography),
              rows_in(host.range(), warped.size), samples_of(warped));
}

template <AnyPixel Pixel>
void Warp<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                            OnDevice<Record<Homography>> homography, OnDevice<Image<Pixel>> warped) const {
  device.launch(filter_program<Pixel>("resample_image.cl"), is_float_pixel<Pixel> ? "warp_floats" : "warp",
                per_pixel_of(warped.shape, device.range()), image, image.shape, homography, int{is_inverse},
                warped, warped.shape);
}

template <AnyPixel Pixel>
Plan<Image<Pixel>> GaussianBlur<Pixel>::plan(Size image) const {
  static_assert(3 * max_sigma_px == float{max_blur_radius});
  require_range(name, "sigma", sigma_px, 0.01, max_sigma_px);
  return plan_by_rows<Pixel>(name, image);
}

template <AnyPixel Pixel>
void GaussianBlur<Pixel>::on_host(HostContext& host, ImageView<const Pixel> image,
                                  ImageView<Pixel> blurred) const {
  ON_BEST_ISA(host::blur, samples_of(image), blur_radius(sigma_px), blur_curve(sigma_px),
              rows_in(host.range(), blurred.size), samples_of(blurred));
}

template <AnyPixel Pixel>
void GaussianBlur<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                                    OnDevice<Image<Pixel>> blurred) const {
  const auto [width, height] = image.shape;
  if (is_float_pixel<Pixel>) {
    return blur_floats<Pixel>(device, image, image.shape, rows_in(device.range(), image.shape), sigma_px,
                              blurred);
  }
  device.launch(neighbours_program<Pixel>(device, blur_radius(sigma_px)), "blur",
                per_tile(width * channels_of<Pixel>, rows_in(device.range(), image.shape), {64, 32}, {64, 4})
                    .costing(blur_item_flops(blur_radius(sigma_px))),
                image, width, height, blur_curve(sigma_px), blurred);
}

template <AnyPixel Pixel>
Plan<Image<Pixel>> Bilateral<Pixel>::plan(Size image) const {
  require_range(name, "sigma in pixels", sigma_px, 0.01, max_sigma_px);
  require_range(name, "sigma in grey levels", sigma_levels, 0.01, 1e4);
  return plan_by_rows<Pixel>(name, image);
}

template <AnyPixel Pixel>
void Bilateral<Pixel>::on_host(HostContext& host, ImageView<const Pixel> image,
                               ImageView<Pixel> smoothed) const {
  ON_BEST_ISA(host::weigh_neighbours, samples_of(image), rule_of(*this), rows_in(host.range(), smoothed.size),
              samples_of(smoothed));
}

template <AnyPixel Pixel>
void Bilateral<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                                 OnDevice<Image<Pixel>> smoothed) const {
  weigh_on_device<Pixel>(device, image, image.shape, rows_in(device.range(), image.shape), rule_of(*this),
                         smoothed);
}

template <AnyPixel Pixel>
Plan<Image<Pixel>> Diffuse<Pixel>::plan(Size image) const {
  require_range(name, "the number of steps", steps, 1, max_steps);
  require_range(name, "the edge", edge_levels, 0.01, 1e4);
  return {image.area(), {image}};
}

template <AnyPixel Pixel>
void Diffuse<Pixel>::on_host(HostContext& host, ImageView<const Pixel> image,
                             ImageView<Pixel> diffused) const {
  const ImageView<Pixel> spare{host.scratch<Pixel>(image.size.area()).data(), image.size};
  for (int left = steps - 1; left >= 0; --left) {
    const ImageView<Pixel> to = left % 2 == 0 ? diffused : spare;
    ON_BEST_ISA(host::weigh_neighbours, samples_of(image), rule_of(*this), Range{0, to.size.height},
                samples_of(to));
    image = to;
  }
}

template <AnyPixel Pixel>
void Diffuse<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                               OnDevice<Image<Pixel>> diffused) const {
  const DeviceMemory spare = device.scratch<Pixel>(image.shape.area());
  DeviceMemory from = image;
  for (int left = steps - 1; left >= 0; --left) {
    const DeviceMemory to = left % 2 == 0 ? DeviceMemory(diffused) : spare;
    weigh_on_device<Pixel>(device, std::exchange(from, to), image.shape, {0, image.shape.height},
                           rule_of(*this), to);
  }
}

void Sobel::on_host(HostContext& /*host*/, GreyImage::ConstView image, ImageView<Gradient> gradients) {
  ON_BEST_ISA(host::sobel, samples_of(image), gradients);
}

void Sobel::on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Image<Gradient>> gradients) {
  const auto [width, height] = image.shape;
  const std::string memory = device.choose("sobel.memory", {"global", "local", "image"});
  const Program program = kernel_file("sobel.cl", {{"IMAGES", memory == "image"}});
  DeviceMemory source = image;
  if (memory == "image") {
    source = device.scratch_image(image.shape);
    device.launch(program, "fill_image", per_pixel(image.shape), image, width, height, source);
  }
  const Size items{width, pieces(height, 4)};
  device.launch(program, ("sobel_" + memory).c_str(),
                memory == "local" ? Grid::covering(items, {32, 8}) : per_pixel(items), source, width, height,
                gradients);
}

void ShowGradient::on_host(HostContext& /*host*/, ImageView<const Gradient> gradients,
                           GreyImage::View image) const {
  ON_BEST_ISA(host::gradient_bytes, gradients, part, samples_of(image));
}

void ShowGradient::on_device(DeviceContext& device, OnDevice<Image<Gradient>> gradients,
                             OnDevice<GreyImage> image) const {
  device.launch(kernel_file("sobel.cl", {{"IMAGES", 0}}), "gradient_bytes", per_run(image.shape, 4),
                gradients, pixels_in(image.shape), static_cast<int>(part), image);
}

#define FOR_BYTES(Operation)        \
  template struct Operation<uchar>; \
  template struct Operation<Bgr>

#define FOR_ALL_PIXELS(Operation)   \
  FOR_BYTES(Operation);             \
  template struct Operation<float>; \
  template struct Operation<FloatBgr>

FOR_BYTES(CountLevels);
FOR_BYTES(Equalise);
FOR_ALL_PIXELS(Resize);
FOR_ALL_PIXELS(Undistort);
FOR_ALL_PIXELS(Remap);
FOR_ALL_PIXELS(Warp);
FOR_ALL_PIXELS(GaussianBlur);
FOR_ALL_PIXELS(Bilateral);
FOR_ALL_PIXELS(Diffuse);

}  // namespace marey
