#include "io/flow_files.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <opencv2/core.hpp>

#include "engine/limits.hpp"
#include "io/image_files.hpp"

namespace marey::io {
namespace {

struct FloHeader {
  std::array<char, 4> tag{'P', 'I', 'E', 'H'};
  Size size;
};

constexpr float flo_unknown = 1e10F;
constexpr float kitti_per_pixel = 64;
constexpr float kitti_zero = 32768;
constexpr FlowVector unknown{NAN, NAN};

StoredFlow read_flo(const Path& path) {
  const MappedFile file(path, sizeof(FloHeader) + sizeof(FlowVector) * max_image_side * max_image_side);
  const std::string_view bytes = file.bytes();
  FloHeader header{{}, {}};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  const auto [width, height] = header.size;
  if (header.tag != FloHeader().tag || width < 1 || height < 1)
    throw file_error(path, "this is not a Middlebury .flo file");
  require_size_within_limit(path, header.size);
  if (bytes.size() < sizeof header + sizeof(FlowVector) * header.size.area())
    throw file_error(path, fmt::format("it is cut short before the end of its {}x{} vectors", width, height));

  StoredFlow flow{header.size, std::vector<FlowVector>(header.size.area())};
  std::memcpy(flow.vectors.data(), bytes.data() + sizeof header, sizeof(FlowVector) * flow.vectors.size());
  for (FlowVector& vector : flow.vectors) {
    if (!(std::abs(vector.u) <= 1e9F && std::abs(vector.v) <= 1e9F)) vector = unknown;
  }
  return flow;
}

StoredFlow read_kitti(const Path& path) {
  const cv::Mat image = read_unchanged_image(path);
  if (image.type() != CV_16UC3)
    throw file_error(path, "flow in a PNG must be KITTI's, of 16 bits and three channels; see --format");
  StoredFlow flow{{image.cols, image.rows}, {}};
  const auto decoded = [](float number) { return (number - kitti_zero) / kitti_per_pixel; };
  for (const cv::Vec3w& pixel : cv::Mat_<cv::Vec3w>(image))
    flow.vectors.push_back(pixel[0] != 0 ? FlowVector{decoded(pixel[2]), decoded(pixel[1])} : unknown);
  return flow;
}

}  // namespace

std::string flow_as_flo(ImageView<const FlowVector> flow, ImageView<const uchar> valid) {
  const FloHeader header{.size = flow.size};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  bytes.reserve(sizeof header + sizeof(FlowVector) * flow.size.area());
  std::vector<FlowVector> row;
  for (int y = 0; y < flow.size.height; ++y) {
    row.assign(flow.row(y), flow.row(y) + flow.size.width);
    for (int x = 0; valid.data != nullptr && x < flow.size.width; ++x) {
      if (valid(x, y) == 0) row[x] = {flo_unknown, flo_unknown};
    }
    bytes.append(reinterpret_cast<const char*>(row.data()), sizeof(FlowVector) * row.size());
  }
  return bytes;
}

std::string flow_as_kitti(ImageView<const FlowVector> flow, ImageView<const uchar> valid) {
  cv::Mat_<cv::Vec3w> image(flow.size.height, flow.size.width);
  const auto encoded = [](float px) { return cv::saturate_cast<ushort>(kitti_zero + kitti_per_pixel * px); };
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      const auto [u, v] = flow(x, y);
      const bool fits = std::max(std::abs(u), std::abs(v)) < kitti_zero / kitti_per_pixel;
      image(y, x) = {static_cast<ushort>(fits && (valid.data == nullptr || valid(x, y) != 0)), encoded(v),
                     encoded(u)};
    }
  }
  return encode_image("flow.png", image);
}

StoredFlow read_flow(const Path& path) {
  return ending_of(path) == ".png" ? read_kitti(path) : read_flo(path);
}

}  // namespace marey::io
