#include "scheduler/runtime/launches.hpp"

#include <fmt/format.h>

namespace marey::detail {
namespace {

std::vector<Size> group_shapes(Size usual, bool is_flat) {
  std::vector<Size> shapes{usual};
  const std::vector<Size> flat{{32, 1}, {64, 1}, {128, 1}, {256, 1}};
  const std::vector<Size> tall{{16, 4}, {16, 16}, {32, 4}, {32, 8}, {64, 1}, {64, 4}, {128, 1}};
  std::ranges::remove_copy(is_flat ? flat : tall, std::back_inserter(shapes), usual);
  return shapes;
}

/// A display's watchdog ends kernels that run for long, and the picture freezes while one does. The aim is
/// 50 ms at most, and the costs of kernels are rough.
constexpr double planned_launch_seconds = 0.02;

/// The cost of an item of a built-in kernel that states none: that of a light filter on a few pixels.
constexpr double usual_item_flops = 2000;

/// How many of a grid's groups one launch may have on a device of this speed, which is 0 if it has no
/// watchdog.
Size groups_at_once(const Grid& grid, double item_flops, double gflops) {
  if (gflops <= 0 || item_flops <= 0) return grid.groups;
  const double group_flops = item_flops * static_cast<double>(grid.group.area());
  const double groups = std::max(1e9 * gflops * planned_launch_seconds / group_flops, 1.0);
  const auto evenly = [](int total, double most) {
    return pieces(total, pieces(total, static_cast<int>(std::min<double>(most, total))));
  };
  if (groups < grid.groups.width) return {evenly(grid.groups.width, groups), 1};
  return {grid.groups.width, evenly(grid.groups.height, groups / grid.groups.width)};
}

class Recorder final : public DeviceContext {
 public:
  /// `changing` gives the values behind the handles that are only placeholders.
  Recorder(const Machine::Device& device, Range pieces, std::span<const DeviceMemory> ports,
           std::map<void*, int> changing, std::span<const cl::Buffer> scratch, ScratchImages& images,
           Launches& launches)
      : device_(device),
        pieces_(pieces),
        ports_(ports),
        changing_(std::move(changing)),
        scratch_(scratch),
        images_(images),
        launches_(launches) {}

  [[nodiscard]] Range range() const override { return pieces_; }

  std::string choose(const std::string& knob, const std::vector<std::string>& values) override {
    launches_.knobs[knob] = values;
    return device_.choose(knob, values);
  }

 private:
  Grid regrouped(const Grid& grid, const cl::Kernel& kernel, const std::string& name) {
    std::vector<Size> shapes = group_shapes(grid.group, grid.group.height == 1);
    const auto most = static_cast<std::int64_t>(device_.opencl->largest_group(kernel));
    std::erase_if(shapes, [&](Size shape) { return shape.area() > most; });
    if (shapes.empty()) shapes = {{1, 1}};
    std::vector<std::string> names;
    for (const Size shape : shapes) names.push_back(fmt::format("{}x{}", shape.width, shape.height));
    const auto chosen = std::ranges::find(names, choose(name + ".group", names)) - names.begin();
    return Grid::covering(grid.loose_items, shapes[chosen]).from(grid.offset);
  }

  void record(const Program& program, const char* name, Grid grid,
              std::span<const Argument> arguments) override {
    if (grid.groups.area() == 0) return;
    const OpenClDevice::BuiltProgram& built = device_.opencl->build(program);
    Launches::Launch launch{cl::Kernel(built.program, name)};
    launch.id = &*launches_.kernels.insert({program.name, name, built.identity}).first;
    launches_.are_built_in &= program.is_built_in;
    if (const cl_uint count = launch.kernel.getInfo<CL_KERNEL_NUM_ARGS>(); count != arguments.size())
      throw Error(fmt::format("kernel {} takes {} arguments, not {}", name, count, arguments.size()));
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      launch.kernel.setArg(i, arguments[i].bytes, arguments[i].data);
      if (!arguments[i].is_memory) continue;
      void* handle = *static_cast<void* const*>(arguments[i].data);
      if (const auto value = changing_.find(handle); value != changing_.end())
        launch.changing.emplace_back(i, value->second);
      if (const auto port = std::ranges::find(ports_, handle, &DeviceMemory::handle); port != ports_.end())
        launch.ports.emplace_back(i, port - ports_.begin());
      launch.takes_image |= image_handles_.contains(handle);
    }

    const double item_flops = grid.item_flops.value_or(program.is_built_in ? usual_item_flops : 0);
    add_launches(launch, grid.loose_items.area() > 0 ? regrouped(grid, launch.kernel, name) : grid,
                 item_flops);
  }

  void add_launches(Launches::Launch launch, const Grid& grid, double item_flops) {
    const auto items = [&](std::size_t across, std::size_t down, Size first = {}) {
      return cl::NDRange(first.width + across * grid.group.width, first.height + down * grid.group.height);
    };
    const Size each = groups_at_once(grid, item_flops, device_.abilities.gflops);
    launch.local = items(1, 1);
    for (int y = 0; y < grid.groups.height; y += each.height) {
      for (int x = 0; x < grid.groups.width; x += each.width) {
        if (grid.offset != Size{} || x + y > 0) launch.offset = items(x, y, grid.offset);
        launch.global =
            items(std::min(each.width, grid.groups.width - x), std::min(each.height, grid.groups.height - y));
        launches_.by_slot.back().push_back(launch);
      }
    }
  }

  DeviceMemory scratch_bytes(std::size_t bytes) override {
    if (scratch_.empty() || scratch_.front().getInfo<CL_MEM_SIZE>() < bytes)
      throw Error("a device body must ask for the same scratch each time that it runs");
    if (launches_.by_slot.size() == 1) launches_.scratch.emplace_back(scratch_.front(), bytes);
    return {std::exchange(scratch_, scratch_.subspan(1)).front()()};
  }
  DeviceMemory scratch_image(Size size) override {
    std::vector<cl::Image2D>& images = images_[{size.width, size.height}];
    const std::size_t index = images_used_[{size.width, size.height}]++;
    if (index == images.size()) images.push_back(device_.opencl->make_image(size));
    image_handles_.insert(images[index]());
    return {images[index]()};
  }

  const Machine::Device& device_;
  Range pieces_;
  std::span<const DeviceMemory> ports_;
  std::map<void*, int> changing_;
  std::span<const cl::Buffer> scratch_;  ///< What it has not asked for yet.
  ScratchImages& images_;
  std::map<ScratchImages::key_type, std::size_t> images_used_;
  std::set<void*> image_handles_;
  Launches& launches_;
};

}  // namespace

Launches::Launches(const Machine& machine, const Work& work, const Storage& storage, Step::Call call,
                   ScratchImages& images) {
  const TaskNode& node = work.graph.tasks[call.task];
  const Site site = call.part.site;
  for (int frame = 0; frame < storage.ring_size(); ++frame) {
    std::vector<DeviceMemory> ports;
    std::map<void*, int> changing;
    for (const int value : node.ports) {
      ports.push_back({storage.on_device(value, site, frame)()});
      if (storage.changes_buffer(value, site)) changing[ports.back().handle] = value;
    }
    by_slot.emplace_back();
    Recorder recorder(machine.at(site), call.part.pieces, ports, std::move(changing),
                      storage.scratch(call.task, site), images, *this);
    try {
      node.on_device(recorder, ports.data());
    } catch (const cl::Error& error) {
      throw machine.at(site).opencl->failure(fmt::format("preparing '{}'", node.name), error);
    }
  }
}

}  // namespace marey::detail
