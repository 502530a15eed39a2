// Graphs, engines and pipelines with every value as plain bytes. marey/_graphs.py gives them their types.
#include <pybind11/stl.h>

#include <sstream>

#include "python/buffers.hpp"
#include "python/reflection.hpp"

namespace marey::python {
namespace {

using Bytes = Array<std::byte>;

/// A value's index and its size in bytes.
using Port = std::pair<int, int>;

Value<Bytes> value_at(Port port) { return {{port.first}, port.second}; }

std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Memory that Python reads or fills through the buffer protocol.
struct Memory {
  Buffer<Bytes> buffer;
  bool is_result;
};

/// Python holds OpenCL's objects as integers.
void* as_handle(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::vector<ValueId> as_values(const std::vector<int>& indices) {
  std::vector<ValueId> values;
  for (const int index : indices) values.push_back({index});
  return values;
}

/// A `cl_mem`, and the size of the input in it.
using DeviceInput = std::pair<std::uintptr_t, int>;

Pending submit_frame(Pipeline& pipeline, const std::vector<std::variant<Memory, DeviceInput>>& given,
                     const std::map<int, std::uintptr_t>& into) {
  std::vector<Pipeline::Input> inputs;
  for (const auto& input : given) {
    if (const auto* on_device = std::get_if<DeviceInput>(&input)) {
      inputs.emplace_back(DeviceBuffer<Bytes>{on_device->second, as_handle(on_device->first)});
    } else {
      inputs.emplace_back(std::get<Memory>(input).buffer);
    }
  }
  for (const auto& [index, memory] : into) inputs.emplace_back(DeviceOutput{{index}, as_handle(memory)});
  return pipeline.submit_list(inputs);
}

/// Keeps warnings for the calling thread, so that no other thread needs the GIL.
class WarningList {
 public:
  void add(const std::string& text) {
    const std::lock_guard lock(mutex_);
    texts_.push_back(text);
  }

  py::list take() {
    std::unique_lock lock(mutex_);
    const auto texts = std::exchange(texts_, {});
    lock.unlock();
    py::list list;
    for (const std::string& text : texts) list.append(as_python(text));
    return list;
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> texts_;
};

struct EngineLog {
  std::shared_ptr<WarningList> warnings = std::make_shared<WarningList>();
  std::shared_ptr<Trace> trace;
};

/// A buffer, by the index of its value or as the size of a new output; or else the bytes of a plain value.
struct KernelParameter {
  enum Role { input, output, plain };
  int role;
  int number;
  std::string bytes;
  int number_kind;
};

std::vector<int> add_kernel_task(Graph& graph, const std::string& source, const std::string& name,
                                 const std::string& options, std::array<int, 2> items,
                                 std::array<int, 2> group,
                                 const std::vector<std::tuple<int, int, std::string, int>>& given) {
  detail::TaskNode task{.name = name, .dop = std::int64_t{items[0]} * items[1]};
  std::vector<detail::ValueNode> outputs;
  std::vector<KernelParameter> parameters;
  for (const auto& [role, number, bytes, number_kind] : given) {
    parameters.push_back({role, number, bytes, number_kind});
    if (role == KernelParameter::input) task.ports.push_back(number);
    if (role == KernelParameter::output) outputs.push_back({.bytes = static_cast<std::size_t>(number)});
  }
  task.on_device = [=, program = Program{name, with_records(source), options}](DeviceContext& device,
                                                                               const DeviceMemory* ports) {
    std::vector<detail::KernelArgument> arguments;
    for (const KernelParameter& parameter : parameters) {
      arguments.push_back(parameter.role == KernelParameter::plain
                              ? detail::KernelArgument{parameter.bytes.data(), parameter.bytes.size(), false}
                              : detail::KernelArgument::of(*ports++));
      arguments.back().numbers = static_cast<detail::NumberKind>(parameter.number_kind);
    }
    device.launch_list(program, name.c_str(), Grid::covering({items[0], items[1]}, {group[0], group[1]}),
                       arguments);
  };
  std::vector<int> indices;
  for (const ValueId output : detail::GraphAccess::add_task(graph, std::move(task), std::move(outputs)))
    indices.push_back(output.index);
  return indices;
}

void add_graph(py::module_& module) {
  py::class_<Graph>(module, "Graph", "One frame's work, as values and the operations between them.")
      .def(py::init<>())
      .def("_address", [](const Graph& graph) { return reinterpret_cast<std::uintptr_t>(&graph); })
      .def("_input", [](Graph& graph, const std::string& name,
                        int bytes) { return graph.input<Bytes>(name, bytes).index; })
      .def("_state", [](Graph& graph, const std::string& name,
                        int bytes) { return graph.state<Bytes>(name, bytes).index; })
      .def("_constant",
           [](Graph& graph, const std::string& name, std::string_view contents) {
             return graph.constant<Bytes>(name, static_cast<int>(contents.size()), bytes_of(contents)).index;
           })
      .def("_carry",
           [](Graph& graph, Port state, Port value) { graph.carry(value_at(state), value_at(value)); })
      .def("_previous", [](Graph& graph, Port value) { return graph.previous(value_at(value)).index; })
      .def("_kernel", add_kernel_task);
}

void add_engine(py::module_& module) {
  py::class_<EngineLog>(module, "EngineLog")
      .def(py::init(
          [](bool traces) { return EngineLog{.trace = traces ? std::make_shared<Trace>() : nullptr}; }))
      .def("take_warnings", [](const EngineLog& log) { return log.warnings->take(); })
      .def("trace", [](const EngineLog& log) {
        std::ostringstream text;
        if (log.trace) write_trace(text, {{"marey", log.trace->spans()}});
        return py::bytes(text.str());
      });

  py::class_<Engine>(module, "Engine")
      .def(py::init([](const py::object& given, const EngineLog& log, std::uintptr_t queue) {
        EngineOptions options = engine_options_from(given);
        options.warn = [warnings = log.warnings](const std::string& text) { warnings->add(text); };
        options.observer = log.trace;
        options.queue = as_handle(queue);
        const py::gil_scoped_release released;
        return Engine(std::move(options));
      }))
      .def("description", [](const Engine& engine) { return as_python(engine.description()); })
      .def("allocate",
           [](const Engine& engine, int bytes) {
             return Memory{engine.allocate<Bytes>(bytes), false};
           })
      .def("compile", [](const Engine& engine, Graph graph, const std::vector<int>& outputs,
                         const std::vector<int>& device_outputs) {
        const py::gil_scoped_release released;
        return engine.compile(graph, as_values(outputs), as_values(device_outputs));
      });
}

void add_pipeline(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> released;
  py::class_<Memory>(module, "Memory", py::buffer_protocol()).def_buffer([](const Memory& memory) {
    return py::buffer_info(reinterpret_cast<std::uint8_t*>(memory.buffer.block.get()), memory.buffer.shape,
                           memory.is_result);
  });
  const py::class_<Snapshot> snapshot(module, "Snapshot", "A graph's state between two frames.");

  py::class_<Pending>(module, "Pending")
      .def("ready", &Pending::ready)
      .def("wait", &Pending::wait, released)
      .def(
          "on_device",
          [](const Pending& pending, Port port) {
            return reinterpret_cast<std::uintptr_t>(pending.on_device(value_at(port)).memory);
          },
          released)
      .def(
          "get",
          [](const Pending& pending, Port port) {
            auto* bytes = const_cast<std::byte*>(pending.get(value_at(port)).data());
            return Memory{{port.second, Block(std::make_shared<Pending>(pending), bytes)}, true};
          },
          released);

  py::class_<Pipeline>(module, "Pipeline")
      .def("depth", &Pipeline::depth)
      .def("submit", submit_frame, released)
      .def("save", &Pipeline::save, released)
      .def("restore", &Pipeline::restore, released)
      .def(
          "set",
          [](Pipeline& pipeline, Port state, const std::string& contents) {
            pipeline.set(value_at(state), bytes_of(contents));
          },
          released)
      .def(
          "clear", [](Pipeline& pipeline) { pipeline.clear(); }, released)
      .def("report", [](const Pipeline& pipeline) { return report_as_python(pipeline.report()); });
}

}  // namespace

void add_graph_classes(py::module_& module) {
  add_graph(module);
  add_engine(module);
  add_pipeline(module);
  module.def("call_block", call_block);
}

}  // namespace marey::python
