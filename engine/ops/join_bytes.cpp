#include "engine/ops/join_bytes.hpp"

#include "engine/ops/binding.hpp"

namespace marey::ops {

Plan<JoinBytes::Bytes> JoinBytes::plan(int first, int /*second*/) const {
  require_range(name, "the offset", offset, first, count);
  return {count / 16, {count}};
}

void JoinBytes::on_host(HostContext& /*host*/, Bytes::ConstView first, Bytes::ConstView second,
                        Bytes::View joined) const {
  const auto copy_padded = [](Bytes::ConstView from, Bytes::View to) {
    std::fill(std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin()), to.end(), 0);
  };
  copy_padded(first, joined.first(offset));
  copy_padded(second, joined.subspan(offset));
}

void JoinBytes::on_device(DeviceContext& device, OnDevice<Bytes> first, OnDevice<Bytes> second,
                          OnDevice<Bytes> joined) const {
  device.launch(kernel_file("join_bytes.cl"), "join_bytes", Grid::in_any_groups({count / 16, 1}, {128, 1}),
                first, first.shape, second, second.shape, offset, joined, count);
}

Value<GreySet> add_image_set(Graph& graph, const std::vector<Value<Image<std::uint8_t>>>& images) {
  std::vector<Size> sizes;
  for (const auto& image : images) sizes.push_back(image.shape);
  const ImageSetShape shape(sizes);
  require_range(JoinBytes::name, "the number of pixels", static_cast<double>(shape.pixels()), 1, 2e9);
  const auto offset_of = [&](int image) {
    return static_cast<int>(image < shape.count() ? shape.offset_of(image) : shape.pixels());
  };

  // A task has a fixed number of inputs, so neighbours are joined in pairs until one block is left.
  std::vector<Value<JoinBytes::Bytes>> blocks;
  for (const auto& image : images) blocks.push_back({{image.index}, static_cast<int>(image.shape.area())});
  if (images.size() == 1) blocks.push_back(blocks.front());  // Joining pads it; the second copy has no room.
  for (int width = 1; width < std::ssize(blocks); width *= 2) {
    for (int i = 0; i + width < std::ssize(blocks); i += 2 * width) {
      const JoinBytes join{offset_of(i + width) - offset_of(i), offset_of(i + 2 * width) - offset_of(i)};
      blocks[i] = graph.add(join, blocks[i], blocks[i + width]);
    }
  }
  return {{blocks.front().index}, shape};
}

}  // namespace marey::ops
