// From separate images to the one block that operations on several views read.
#pragma once

#include "engine/images.hpp"
#include "marey/graph.hpp"

namespace marey::ops {

/// Two arrays in one of `count` bytes, the second at `offset`, with zeros after each. Both numbers are
/// multiples of 16.
struct JoinBytes {
  static constexpr auto name = "join_bytes";
  static constexpr auto agreement = Agreement::exact();
  using Bytes = Array<std::uint8_t>;

  int offset = 0;
  int count = 0;

  [[nodiscard]] Plan<Bytes> plan(int first, int second) const;
  void on_host(HostContext& host, Bytes::ConstView first, Bytes::ConstView second, Bytes::View joined) const;
  void on_device(DeviceContext& device, OnDevice<Bytes> first, OnDevice<Bytes> second,
                 OnDevice<Bytes> joined) const;
};

/// At least one image.
Value<GreySet> add_image_set(Graph& graph, const std::vector<Value<Image<std::uint8_t>>>& images);

}  // namespace marey::ops
