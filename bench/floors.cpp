#include "bench/floors.hpp"

#include <algorithm>
#include <array>

namespace marey::bench {
namespace {

// Measured through OpenCL on an H200 with PCIe 5.
constexpr double launch_and_wait_ms = 0.013;
constexpr double pinned_bytes_a_ms = 40.7e6;
constexpr double device_bytes_a_ms = 3830e6;
constexpr double operations_a_ms = 27.5e9;

std::array<double, 4> times_ms(const Floor& floor) {
  return {floor.upload_bytes / pinned_bytes_a_ms, floor.download_bytes / pinned_bytes_a_ms,
          floor.device_bytes / device_bytes_a_ms, floor.operations / operations_a_ms};
}

double pixels_of(Size frame) { return static_cast<double>(frame.area()); }

/// With all of its halvings.
double pyramid_pixels(double finest) { return finest * 4 / 3; }

}  // namespace

double Floor::ms() const { return launch_and_wait_ms + std::ranges::max(times_ms(*this)); }

std::string Floor::bound() const {
  constexpr std::array names{"upload", "download", "memory", "arithmetic"};
  const auto times = times_ms(*this);
  return names.at(std::ranges::max_element(times) - times.begin());
}

Floor corners_floor(Size frame, int corners) {
  constexpr double gradient = 8, products = 3, window = 12, score = 6, peak = 4;
  const double pixels = pixels_of(frame);
  return {pixels, 12.0 * corners, pixels, pixels * (gradient + products + window + score + peak)};
}

/// Each of five levels takes a template, and at least two steps.
Floor tracking_floor(Size frame, int points, int passes) {
  constexpr double samples = 21 * 21 * 5, template_sums = 12, step = 10, halving = 4;
  const double pixels = pixels_of(frame);
  return {pixels, 16.0 * points, 2 * pyramid_pixels(pixels),
          pyramid_pixels(pixels) * halving + points * passes * samples * (template_sums + 2 * step)};
}

Floor motion_floor(Size frame, int corners) {
  constexpr double hypotheses = 512, vote = 14;
  Floor floor = tracking_floor(frame, corners, 2);
  floor.download_bytes = pixels_of(frame);
  floor.operations += corners_floor(frame, corners).operations + hypotheses * corners * vote +
                      flow_floor({frame.width / 2, frame.height / 2}, FlowPreset::fast).operations;
  return floor;
}

/// The paper samples 40 points of each part in each view. A part's spans cross about 12 rows.
Floor body_floor(const body::TrackerOptions& options, const body::Body& body, int views, double frame_bytes) {
  constexpr double kinematics = 100, projection = 40;
  const double cost = options.cost == BodyCost::paper ? 40 * 8 : 12 * 16;
  const double parts = 1.0 * options.particles * options.layers * body.model.part_count;
  return {frame_bytes, 0, frame_bytes, parts * (kinematics + views * (projection + cost))};
}

/// No voxel is carved before four views have seen it.
Floor occupancy_floor(int side, double frame_bytes) {
  constexpr double views = 4, projection = 22, sample = 8, odds = 3;
  const double voxels = 1.0 * side * side * side;
  return {frame_bytes, 0, voxels, voxels * views * (projection + sample + odds)};
}

/// Each octave is blurred five times, both ways, with 11, 13, 17, 21 and 27 taps.
Floor sift_floor(Size frame, int features) {
  constexpr double taps = 2 * (11 + 13 + 17 + 21 + 27), extrema = 5 + 3 * 8, descriptor = 1500 * 30;
  const double pixels = pyramid_pixels(4 * pixels_of(frame));
  return {pixels_of(frame), 144.0 * features, pixels * 3 * sizeof(float),
          pixels * (taps + extrema) + features * descriptor};
}

Floor matching_floor(int first, int second) {
  const double bytes = 128.0 * (first + second);
  return {bytes, 8.0 * first, bytes, 128.0 * first * second};
}

/// Paths that meet from opposite sides need a sum for each cell, written and read.
Floor stereo_floor(Size frame, int disparities, int paths) {
  constexpr double cost = 3, window = 4, path = 6;
  const double pixels = pixels_of(frame), cells = pixels * disparities;
  return {2 * pixels, 4 * pixels, 2 * cells, cells * (cost + window + paths * path)};
}

/// Both frames' pixels are described on each level, and every ninth is a seed that compares some 12 patches.
/// A warp is a sample, its equations, and their relaxation.
Floor flow_floor(Size frame, FlowPreset preset) {
  constexpr double feature = 60, patch = 64, warp = 120;
  const bool is_best = preset == FlowPreset::best;
  const double pixels = pixels_of(frame);
  const double finest = is_best ? pixels : preset == FlowPreset::balanced ? pixels / 4 : pixels / 16;
  return {0, 0, 10 * pixels,
          2 * pyramid_pixels(finest) * (feature + 12 * patch / 9) + finest * (is_best ? 12 : 6) * warp};
}

/// The model has 64 bytes for every four pixels.
Floor background_floor(Size frame) { return filter_floor(frame, 3 + 2 * 16 + 1, 50); }

/// Each level takes 32 steps of the solver.
Floor segment_floor(Size frame) {
  const double pixels = pixels_of(frame);
  return {3 * pixels, pixels, 4 * pixels, pyramid_pixels(pixels) * 32 * 14};
}

Floor filter_floor(Size frame, double bytes_a_pixel, double operations_a_pixel) {
  return {0, 0, pixels_of(frame) * bytes_a_pixel, pixels_of(frame) * operations_a_pixel};
}

}  // namespace marey::bench
