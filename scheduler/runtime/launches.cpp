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
  /// `changing` gives the values behind the handles that are only placeholders.
  Recorder(const Machine::Device& device, Range pieces, std::map<void*, int> changing,
           std::span<const cl::Buffer> scratch, ScratchImages& images, Launches& launches)
      : device_(device),
        pieces_(pieces),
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
    launches_.by_slot.back().push_back(std::move(launch));
  }

  DeviceMemory scratch_bytes(std::size_t bytes) override {
    if (scratch_.empty() || scratch_.front().getInfo<CL_MEM_SIZE>() < bytes)
      throw Error("a device body must ask for the same scratch each time that it runs");
    return {std::exchange(scratch_, scratch_.subspan(1)).front()()};
  }
  DeviceMemory scratch_image(Size size) override {
    std::vector<cl::Image2D>& images = images_[{size.width, size.height}];
    const std::size_t index = images_used_[{size.width, size.height}]++;
    if (index == images.size()) images.push_back(device_.opencl->make_image(size));
    return {images[index]()};
  }

  const Machine::Device& device_;
  Range pieces_;
  std::map<void*, int> changing_;
  std::span<const cl::Buffer> scratch_;  ///< What it has not asked for yet.
  ScratchImages& images_;
  std::map<ScratchImages::key_type, std::size_t> images_used_;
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
    Recorder recorder(machine.at(site), call.part.pieces, std::move(changing),
                      storage.scratch(call.task, site), images, *this);
    try {
      node.on_device(recorder, ports.data());
    } catch (const cl::Error& error) {
      throw machine.at(site).opencl->failure(fmt::format("preparing '{}'", node.name), error);
    }
  }
}

}  // namespace marey::detail
