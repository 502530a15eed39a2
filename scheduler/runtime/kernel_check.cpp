#include "scheduler/runtime/kernel_check.hpp"

#include <fmt/format.h>

namespace marey::detail {
namespace {

/// Runs a device body without any memory, and notes what it needs.
class NeedsFinder : public DeviceContext {
 public:
  NeedsFinder(const Machine::Device& device, const TaskNode& task, Range pieces)
      : device_(device), task_(task), pieces_(pieces) {}

  DeviceNeeds run() {
    task_.on_device(*this, std::vector<DeviceMemory>(task_.ports.size()).data());
    return needs_;
  }

  [[nodiscard]] Range range() const override { return pieces_; }

  std::string choose(const std::string& knob, const std::vector<std::string>& values) override {
    return device_.choose(knob, values);
  }

 protected:
  [[nodiscard]] bool is_image(const Argument& argument) const {
    return argument.is_memory && *static_cast<void* const*>(argument.data) == &image_placeholder_;
  }

  const Machine::Device& device_;
  const TaskNode& task_;

 private:
  void record(const Program& program, const char* /*name*/, Grid /*grid*/,
              std::span<const Argument> /*arguments*/) override {
    needs_.needs_slack |= program.is_built_in;
  }
  DeviceMemory scratch_bytes(std::size_t bytes) override {
    needs_.scratch_bytes.push_back(bytes);
    return {};
  }
  DeviceMemory scratch_image(Size /*size*/) override { return {&image_placeholder_}; }

  Range pieces_;
  DeviceNeeds needs_;
  char image_placeholder_ = 0;
};

/// Checks each launch of a user's kernel on the way.
class KernelChecker final : public NeedsFinder {
 public:
  using NeedsFinder::NeedsFinder;

 private:
  void record(const Program& program, const char* name, Grid grid,
              std::span<const Argument> arguments) override {
    if (program.is_built_in || grid.groups.area() == 0) return;
    const auto mismatch = [&](const std::string& cause) {
      return Error(fmt::format("task '{}': kernel {} of {} {}", task_.name, name, program.name, cause));
    };
    const OpenClDevice::BuiltProgram& built = device_.opencl->build(program);
    cl::Kernel kernel;
    try {
      kernel = cl::Kernel(built.program, name);
    } catch (const cl::Error& error) {
      if (error.err() == CL_INVALID_KERNEL_NAME) throw mismatch("does not exist");
      throw;
    }
    if (const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>(); count != arguments.size())
      throw mismatch(fmt::format("takes {} arguments, not {}", count, arguments.size()));

    const auto signature = built.signatures.find(name);
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      std::string wanted = fmt::format("argument {}", i + 1);
      if (signature != built.signatures.end()) {
        const KernelParameter& parameter = signature->second.at(i);
        wanted = fmt::format("'{} {}' as {}", parameter.type, parameter.name, wanted);
        const std::string given = describe_mismatch(parameter, arguments[i], is_image(arguments[i]));
        if (!given.empty()) throw mismatch(fmt::format("takes {}, but is given {}", wanted, given));
      }
      // Only the driver knows the size of a struct.
      if (!arguments[i].is_memory &&
          clSetKernelArg(kernel(), i, arguments[i].bytes, arguments[i].data) == CL_INVALID_ARG_SIZE)
        throw mismatch(fmt::format("takes {}, but is given a value of {} bytes", wanted, arguments[i].bytes));
    }
  }
};

class ProgramLister final : public NeedsFinder {
 public:
  ProgramLister(const Machine::Device& device, const TaskNode& task, Range pieces,
                std::vector<Program>& programs)
      : NeedsFinder(device, task, pieces), programs_(programs) {}

 private:
  void record(const Program& program, const char* /*name*/, Grid grid,
              std::span<const Argument> /*arguments*/) override {
    const auto is_same = [&](const Program& known) {
      return known.name == program.name && known.options == program.options && known.source == program.source;
    };
    if (grid.groups.area() > 0 && std::ranges::none_of(programs_, is_same)) programs_.push_back(program);
  }

  std::vector<Program>& programs_;
};

}  // namespace

void build_programs(const Machine& machine, const Work& work, const Layout& layout) {
  std::map<Site, std::vector<Program>> programs;
  for (const Assignment& assignment : layout) {
    for (const int task : work.tasks) {
      for (const auto [site, pieces] : assignment[task]) {
        if (site != host_site)
          ProgramLister(machine.at(site), work.graph.tasks[task], pieces, programs[site]).run();
      }
    }
  }
  for (const auto& [site, own] : programs) {
    OpenClDevice& device = *machine.at(site).opencl;
    device.build_all(own, machine.threads->size(), [&] {
      if (machine.options.note)
        machine.options.note(
            fmt::format("building kernels for {}, since they are not in the cache yet", device.info().name));
    });
  }
}

DeviceNeeds find_device_needs(const Machine::Device& device, const TaskNode& task, Range pieces) {
  return NeedsFinder(device, task, pieces).run();
}

void check_user_kernels(const Machine& machine, const Work& work, Site site) {
  const Place unpinned = machine.options.placement == Placement::host ? Place::host : Place::device;
  for (const int task : work.tasks) {
    const TaskNode& node = work.graph.tasks[task];
    if (!node.on_device || (node.on_host && work.pins[task].value_or(unpinned) == Place::host)) continue;
    try {
      KernelChecker(machine.at(site), node, {0, node.split.pieces}).run();
    } catch (const cl::Error& error) {
      throw machine.at(site).opencl->failure(fmt::format("preparing '{}'", node.name), error);
    }
  }
}

}  // namespace marey::detail
