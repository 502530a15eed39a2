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

class Recorder final : public DeviceContext {
 public:
  /// `changing` gives the values behind the handles that only stand in for a buffer.
  Recorder(const Machine::Device& device, Range pieces, std::map<void*, int> changing, Launches& launches)
      : device_(device), pieces_(pieces), changing_(std::move(changing)), launches_(launches) {}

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
    Launches::Launch launch{cl::Kernel(device_.opencl->build(program).program, name)};
    if (const cl_uint count = launch.kernel.getInfo<CL_KERNEL_NUM_ARGS>(); count != arguments.size())
      throw Error(fmt::format("kernel {} takes {} arguments, not {}", name, count, arguments.size()));
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      launch.kernel.setArg(i, arguments[i].bytes, arguments[i].data);
      if (!arguments[i].is_memory) continue;
      if (const auto value = changing_.find(*static_cast<void* const*>(arguments[i].data));
          value != changing_.end())
        launch.changing.emplace_back(i, value->second);
    }

    if (grid.loose_items.area() > 0) grid = regrouped(grid, launch.kernel, name);
    const auto nd_range = [](std::size_t x, std::size_t y) { return cl::NDRange(x, y); };
    const std::size_t width = grid.group.width, height = grid.group.height;
    if (grid.offset != Size{}) launch.offset = nd_range(grid.offset.width, grid.offset.height);
    launch.global = nd_range(grid.groups.width * width, grid.groups.height * height);
    launch.local = nd_range(width, height);
    launches_.by_place.back().push_back(std::move(launch));
  }

  // Frames pass through the compute queue one after another, so all of them share a task's scratch.
  template <class Make>
  DeviceMemory shared_scratch(std::size_t bytes, const Make& make) {
    if (used_ == launches_.scratch.size()) {
      launches_.scratch.push_back(make());
      launches_.scratch_bytes += bytes;
    }
    return {launches_.scratch[used_++]()};
  }
  DeviceMemory scratch_bytes(std::size_t bytes) override {
    return shared_scratch(bytes, [&] { return device_.opencl->make_buffer(bytes); });
  }
  DeviceMemory scratch_image(Size size) override {
    return shared_scratch(size.area(), [&] { return device_.opencl->make_image(size); });
  }

  const Machine::Device& device_;
  Range pieces_;
  std::map<void*, int> changing_;
  Launches& launches_;
  std::size_t used_ = 0;
};

}  // namespace

Launches::Launches(const Machine& machine, const Work& work, const Storage& storage, Step::Call call) {
  const TaskNode& node = work.graph.tasks[call.task];
  const Site site = call.part.site;
  for (int frame = 0; frame < storage.ring_size(); ++frame) {
    std::vector<DeviceMemory> ports;
    std::map<void*, int> changing;
    for (const int value : node.ports) {
      ports.push_back({storage.on_device(value, site, frame)()});
      if (storage.changes_buffer(value, site)) changing[ports.back().handle] = value;
    }
    by_place.emplace_back();
    Recorder recorder(machine.at(site), call.part.pieces, std::move(changing), *this);
    try {
      node.on_device(recorder, ports.data());
    } catch (const cl::Error& error) {
      throw machine.at(site).opencl->failure(fmt::format("preparing '{}'", node.name), error);
    }
  }
}

}  // namespace marey::detail
