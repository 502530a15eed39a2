// The interface for writing operations. An operation is a plain type with
//
//   static constexpr auto name = "...";
//   Plan<Outputs...> plan(Inputs::Shape...) const;
//   void on_host(HostContext&, Inputs::ConstView..., Outputs::View...) const;
//   void on_device(DeviceContext&, OnDevice<Inputs>..., OnDevice<Outputs>...) const;
//   static constexpr auto agreement = Agreement::...;   // optional: has the kernels checked on each device
//
// It needs at least one of the two bodies. It keeps nothing between frames, and writes all of every output:
// the memory of outputs and of scratch is reused, and holds other values' bytes at first.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "marey/data.hpp"

namespace marey {

/// How an operation with one output divides between the host and devices: into pieces, such as rows,
/// particles or views, each of which writes one contiguous part of the output. Its bodies see all of their
/// inputs, and do the pieces in their context's `range()`. The host body writes nothing outside them.
struct Split {
  int pieces = 0;                                      ///< 0: it does not divide.
  std::function<std::size_t(int piece)> first_byte{};  ///< Called for pieces 1 to `pieces - 1`.

  /// The first piece also writes the header.
  static Split evenly(int pieces, std::size_t bytes_each, std::size_t header_bytes = 0) {
    return {pieces, [=](int piece) { return header_bytes + static_cast<std::size_t>(piece) * bytes_each; }};
  }
};

template <class... Outputs>
struct Plan {
  std::int64_t dop;  ///< Degree of parallelism: how many parts could run at once.
  std::tuple<typename Outputs::Shape...> outputs;
  Split split{};
};

/// How closely an operation's two bodies agree: `share` of the numbers that they write lie within
/// `tolerance` of each other.
struct Agreement {
  double tolerance;
  double share;

  static constexpr Agreement exact() { return {0, 1}; }
  static constexpr Agreement bounded(double tolerance) { return {tolerance, 1}; }
  /// For results that pass through a decision, where rounding can tip a few the other way.
  static constexpr Agreement statistical(double tolerance, double share) { return {tolerance, share}; }
};

namespace detail {
using Scratch = std::vector<std::vector<std::byte>>;

/// Whether a kernel argument holds integers or floats, if its type shows that.
enum class NumberKind { unknown, integer, floating };

template <class T>
inline constexpr NumberKind number_kind =
    std::is_floating_point_v<T> ? NumberKind::floating
    : std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, Size> || std::is_same_v<T, Range>
        ? NumberKind::integer
        : NumberKind::unknown;

struct KernelArgument {
  const void* data;
  std::size_t bytes;
  bool is_memory;
  NumberKind numbers;  ///< Of the value, or of the memory's elements.

  /// Points to `value`, which must outlive the argument.
  template <class T>
  static KernelArgument of(const T& value);
};
}  // namespace detail

class HostContext {
 public:
  HostContext(detail::Scratch& stores, Range range) : stores_(stores), range_(range) {}

  /// The pieces to do, if the plan has a split.
  [[nodiscard]] Range range() const { return range_; }

  /// Working memory with unspecified contents, kept from frame to frame so that none allocates.
  template <class T>
  std::span<T> scratch(std::int64_t count) {
    const auto length = static_cast<std::size_t>(count);
    return {reinterpret_cast<T*>(scratch_bytes(length * sizeof(T))), length};
  }

 private:
  std::byte* scratch_bytes(std::size_t bytes);

  detail::Scratch& stores_;
  Range range_;
  std::size_t used_ = 0;
};

/// A device buffer. Its only use is as a kernel argument.
struct DeviceMemory {
  void* handle = nullptr;
};

template <class Kind>
struct OnDevice : DeviceMemory {
  typename Kind::Shape shape;
};

namespace detail {
template <class T>
inline constexpr NumberKind number_kind<OnDevice<Image<T>>> = number_kind<T>;
template <class T>
inline constexpr NumberKind number_kind<OnDevice<Array<T>>> = number_kind<T>;
template <class T>
inline constexpr NumberKind number_kind<OnDevice<Record<T>>> = number_kind<T>;
template <>
inline constexpr NumberKind number_kind<OnDevice<Image<std::byte>>> = NumberKind::unknown;
template <>
inline constexpr NumberKind number_kind<OnDevice<Array<std::byte>>> = NumberKind::unknown;

template <class T>
KernelArgument KernelArgument::of(const T& value) {
  if constexpr (std::is_base_of_v<DeviceMemory, T>) {
    return {&value.handle, sizeof(void*), true, number_kind<T>};
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_same_v<T, bool> &&
                      !std::is_same_v<T, double>,
                  "a kernel takes device memory and plain values, but no pointer, bool or double");
    return {&value, sizeof(T), false, number_kind<T>};
  }
}
}  // namespace detail

/// OpenCL C 1.2 source, and the options to build it with.
struct Program {
  std::string name;
  std::string source;
  std::string options;
  bool is_built_in = false;  ///< One of Marey's own. If it does not build, the device counts as failed.
};

/// How many work-groups a launch has, and how many work-items each.
struct Grid {
  Size groups;
  Size group;
  Size offset{};                       ///< Is added to `get_global_id`, but not to `get_group_id`.
  Size loose_items{};                  ///< Set by `in_any_groups`.
  std::optional<double> item_flops{};  ///< Set by `costing`.

  static Grid of_groups(int count, int group_size) { return {{count, 1}, {group_size, 1}}; }
  static Grid covering(int items, int group_size) { return of_groups(pieces(items, group_size), group_size); }
  static Grid covering(Size items, Size group) {
    return {{pieces(items.width, group.width), pieces(items.height, group.height)}, group};
  }

  /// For a kernel that works in groups of any shape. A device's profile may replace the usual one.
  static Grid in_any_groups(Size items, Size usual) {
    return {covering(items, usual).groups, usual, {}, items};
  }
  static Grid in_any_groups(int items, int usual) { return in_any_groups({items, 1}, {usual, 1}); }

  [[nodiscard]] Grid from(Size first_item) const {
    return {groups, group, first_item, loose_items, item_flops};
  }

  /// Says how many float operations take as long as one work-item does, at most. A launch that would hold up
  /// a GPU's display is then cut into several, with offsets, so the kernel must go by `get_global_id` alone.
  [[nodiscard]] Grid costing(double flops) const { return {groups, group, offset, loose_items, flops}; }

  /// For a kernel that asks for the size of its grid. Only Marey's own are cut unless they state a cost.
  [[nodiscard]] Grid never_cut() const { return costing(0); }
};

/// A device body runs when its graph is compiled, not per frame: it lists launches, which the scheduler
/// replays with their arguments already bound.
class DeviceContext {
 public:
  virtual ~DeviceContext() = default;

  /// Each argument is device memory, or a plain value that the kernel takes by value. Sizes must be
  /// those of the kernel's parameters, and integers and floats do not stand for each other.
  template <class... Arguments>
  void launch(const Program& program, const char* kernel, Grid grid, const Arguments&... arguments) {
    const std::array<Argument, sizeof...(Arguments)> erased{Argument::of(arguments)...};
    record(program, kernel, grid, erased);
  }

  /// `launch` for language bindings, which know the arguments only at run time.
  void launch_list(const Program& program, const char* kernel, Grid grid,
                   std::span<const detail::KernelArgument> arguments) {
    record(program, kernel, grid, arguments);
  }

  /// The pieces to do, if the plan has a split.
  [[nodiscard]] virtual Range range() const = 0;

  /// Picks one of several variants that give identical results: the one in the device's profile, else the
  /// first. `marey tune` tries them all. `knob` is unique among operations, such as "sobel.memory".
  virtual std::string choose(const std::string& knob, const std::vector<std::string>& values) = 0;

  /// Working memory with unspecified contents.
  template <class T>
  DeviceMemory scratch(std::int64_t count) {
    return scratch_bytes(static_cast<std::size_t>(count) * sizeof(T));
  }

  /// Working memory as an `image2d_t` with one unsigned byte per pixel.
  virtual DeviceMemory scratch_image(Size size) = 0;

 protected:
  using Argument = detail::KernelArgument;

  virtual void record(const Program& program, const char* kernel, Grid grid,
                      std::span<const Argument> arguments) = 0;
  virtual DeviceMemory scratch_bytes(std::size_t bytes) = 0;
};

}  // namespace marey
