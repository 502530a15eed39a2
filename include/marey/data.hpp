// The kinds of data that flow along a graph's edges. A kind gives the size in bytes of a shape, and a view of
// those bytes. That is all the scheduler needs, so users can define kinds of their own.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "marey/error.hpp"
#include "marey/numbers.hpp"
#include "marey/views.hpp"

namespace marey {

/// Pixels, row by row with no gaps.
template <class T>
struct Image {
  using Shape = Size;
  using View = ImageView<T>;
  using ConstView = ImageView<const T>;

  static std::size_t bytes(Shape shape) { return static_cast<std::size_t>(shape.area()) * sizeof(T); }
  static View view(std::byte* memory, Shape shape) { return {reinterpret_cast<T*>(memory), shape}; }
  static void copy(ConstView from, View to) {
    if (from.size != to.size) throw Error("an image's size differs from the one its graph was built for");
    for (int y = 0; y < to.size.height; ++y) std::copy_n(from.row(y), to.size.width, to.row(y));
  }
  static void add_numbers(ConstView image, detail::Numbers& numbers)
    requires detail::is_made_of_numbers<T>
  {
    numbers.add(image.data, image.size.area());
  }
  static void draw_pattern(View image, int seed)
    requires std::is_same_v<T, float> || std::is_same_v<T, std::uint8_t>
  {
    for (int y = 0; y < image.size.height; ++y) {
      for (int x = 0; x < image.size.width; ++x) {
        const float level = detail::test_pattern(x, y, image.size, seed);
        image(x, y) = static_cast<T>(std::is_same_v<T, float> ? level : 255 * std::max(level, 0.0F));
      }
    }
  }
};

/// A fixed number of items.
template <class T>
struct Array {
  using Shape = int;
  using View = std::span<T>;
  using ConstView = std::span<const T>;

  static std::size_t bytes(Shape count) { return static_cast<std::size_t>(count) * sizeof(T); }
  static View view(std::byte* memory, Shape count) {
    return {reinterpret_cast<T*>(memory), static_cast<std::size_t>(count)};
  }
  static void copy(ConstView from, View to) {
    if (from.size() != to.size())
      throw Error("an array's length differs from the one its graph was built for");
    std::copy(from.begin(), from.end(), to.begin());
  }
  static void add_numbers(ConstView items, detail::Numbers& numbers)
    requires detail::is_made_of_numbers<T>
  {
    numbers.add(items.data(), items.size());
  }
};

struct Capacity {
  int capacity = 0;
  friend bool operator==(Capacity, Capacity) = default;
};

/// A varying number of items. The count is stored in the same buffer, so it needs no transfer of its own.
template <class T>
struct List {
  using Shape = Capacity;
  using View = ListView<T>;
  using ConstView = ListView<const T>;

  static std::size_t bytes(Shape shape) { return sizeof(ListHeader) + Array<T>::bytes(shape.capacity); }
  static View view(std::byte* memory, Shape shape) {
    return {reinterpret_cast<ListHeader*>(memory), shape.capacity};
  }
  /// The bytes in use, without the spare capacity. For comparing results.
  static std::string specified_bytes(const std::byte* memory) {
    const auto* header = reinterpret_cast<const ListHeader*>(memory);
    return std::string(header->overflow != 0 ? "+" : "=")
        .append(reinterpret_cast<const char*>(header + 1), header->count * sizeof(T));
  }
  /// The same as a number, from the header alone. A download leaves out most of the rest.
  static std::size_t used_bytes(const std::byte* memory) {
    return sizeof(ListHeader) + reinterpret_cast<const ListHeader*>(memory)->count * sizeof(T);
  }
  template <class Items>
  static void copy(const Items& from, View to) {
    if (std::ssize(from) > to.capacity()) throw Error("a list holds more items than its graph has room for");
    to.resize(static_cast<int>(std::ssize(from)));
    std::copy(from.begin(), from.end(), to.begin());
  }
  static void add_numbers(ConstView list, detail::Numbers& numbers)
    requires detail::is_made_of_numbers<T>
  {
    numbers.form = detail::Numbers::Form::list;
    numbers.items = std::clamp(list.size(), 0, list.capacity());
    numbers.has_overflowed = list.overflowed();
    numbers.add(list.begin(), numbers.items);
  }
};

struct NoShape {
  friend bool operator==(NoShape, NoShape) = default;
};

/// One plain struct or number.
template <class T>
struct Record {
  using Shape = NoShape;
  using View = T&;
  using ConstView = const T&;

  static std::size_t bytes(Shape /*shape*/) { return sizeof(T); }
  static View view(std::byte* memory, Shape /*shape*/) { return *reinterpret_cast<T*>(memory); }
  static void copy(ConstView from, View to) { to = from; }
  static void add_numbers(ConstView record, detail::Numbers& numbers)
    requires detail::is_made_of_numbers<T>
  {
    numbers.form = detail::Numbers::Form::record;
    numbers.add(&record, 1);
  }
};

/// Shared host memory, aligned to 64 bytes. It may be read `block_slack` bytes past its end, so that
/// SIMD loops need no scalar tail.
using Block = std::shared_ptr<std::byte>;
inline constexpr std::size_t block_slack = 128;

/// Host data that a device can read without a staging copy. Copies of a `Buffer` share their memory.
template <class Kind>
struct Buffer {
  typename Kind::Shape shape;
  Block block;

  [[nodiscard]] typename Kind::View view() const { return Kind::view(block.get(), shape); }
};

/// Data in an OpenCL buffer of the context of `EngineOptions::queue`. It starts at the buffer's first byte
/// and is laid out as on the host, so an image has no gaps between its rows. It does not own the buffer.
template <class Kind>
struct DeviceBuffer {
  typename Kind::Shape shape;
  void* memory = nullptr;  ///< A `cl_mem`.
};

}  // namespace marey
