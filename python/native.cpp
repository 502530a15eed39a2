// marey._native; python/marey/_native.pyi has its signatures. Other threads need the GIL only to define a job
// that is written in Python.
#include <pybind11/stl.h>

#include "cli/program.hpp"
#include "jobs/calls/call.hpp"
#include "jobs/request.hpp"
#include "python/buffers.hpp"
#include "python/own_jobs.hpp"
#include "python/values.hpp"
#include "tools/batch/batch.hpp"
#include "tools/batch/local_run.hpp"

namespace marey::python {
namespace {

using Words = std::map<std::string, std::vector<std::string>>;

std::function<void(const std::string&)> calling(const char* function) {
  return [function](const std::string& text) {
    const py::gil_scoped_acquire held;
    py::module_::import("marey._messages").attr(function)(as_python(text));
  };
}

JobOptions options_of(Words words, const py::dict& arrays, Loans& loans) {
  JobOptions options{.words = std::move(words), .note = calling("note"), .warn = calling("warn")};
  for (const auto& [name, list] : arrays) options.tensors[py::str(name)] = loans.borrow(py::iter(list));
  options.wants_stop = [] {
    const py::gil_scoped_acquire held;
    return PyErr_CheckSignals() == 0 ? false : throw py::error_already_set();
  };
  return options;
}

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

/// A call, with the arrays that it reads.
template <class Call>
struct Holding {
  Holding(const std::string& job, Words words, const py::dict& arrays)
      : call(job, options_of(std::move(words), arrays, loans)) {}

  /// A job's thread may need the GIL to end.
  ~Holding() { close(); }

  void close() {
    without_gil([&] { const Call ending = std::move(call); });
  }
  Loans loans;
  Call call;
};

void add_calls(py::module_& module) {
  const auto from_options = py::init<const std::string&, Words, const py::dict&>();
  using Stream = Holding<JobStream>;
  py::class_<Stream>(module, "Stream")
      .def(from_options)
      .def("next", [](Stream& stream) { return as_python(without_gil([&] { return stream.call.next(); })); })
      .def("close", &Stream::close);

  using Processor = Holding<JobProcessor>;
  py::class_<Processor>(module, "Processor")
      .def(from_options)
      .def("push",
           [](Processor& processor, const py::iterable& arrays) {
             Loans loans;
             const auto images = loans.borrow(arrays);
             return without_gil([&] {
               processor.call.push(images);
               return processor.call.is_due();
             });
           })
      .def("scale_to",
           [](Processor& processor, const py::iterable& arrays, bool is_whole_clip) {
             Loans loans;
             const auto images = loans.borrow(arrays);
             without_gil([&] { processor.call.scale_to(images, is_whole_clip); });
           })
      .def("pop",
           [](Processor& processor) { return as_python(without_gil([&] { return processor.call.pop(); })); })
      .def("finish", [](Processor& processor) { without_gil([&] { processor.call.finish(); }); })
      .def("process", [](Processor& processor, const py::iterable& arrays) {
        Loans loans;
        const auto images = loans.borrow(arrays);
        return as_python(without_gil([&] {
          processor.call.push(images);
          return processor.call.pop();
        }));
      });

  module.def("run", [](const std::string& job, Words words, const py::dict& arrays) {
    Loans loans;
    const JobOptions options = options_of(std::move(words), arrays, loans);
    return as_python(without_gil([&] { return run_job(job, options); }));
  });
}

/// All of a job's parameters. The functions of the package take those that are `in_calls` as keywords.
py::list keywords_of(const std::string& name) {
  auto [job, shared] = jobs::JobRequest{name}.prepare();
  Parameters table = jobs::all_parameters(*job, shared);
  table.push_back(option::file("config", shared.config, Parameter::Role::optional_file, "",
                               "a settings file; keywords override it"));
  constexpr std::array types{"bool", "int", "float", "str", "str"};
  py::list rows;
  for (const Parameter& row : table) {
    using namespace py::literals;
    const std::string values = row.describe_values();
    const bool is_output = row.has(Parameter::output);
    rows.append(py::dict(
        "name"_a = row.name,
        "type"_a = row.has(Parameter::points)        ? "points"
                   : row.has(Parameter::path)        ? "path"
                   : row.has(Parameter::numbers)     ? "numbers"
                   : row.has(Parameter::frame_range) ? "frame range"
                   : row.has(Parameter::value_range) ? "value range"
                   : row.may_be_auto                 ? "int | Literal['auto']"
                                                     : types.at(row.get().index()),
        "in_calls"_a =
            row.role != Parameter::Role::operand && jobs::takes(job->about(), jobs::CallKind::stream, row),
        "is_list"_a = row.is_list(), "is_output"_a = is_output,
        "is_required"_a = row.is_required() && !is_output, "choices"_a = row.choices,
        "default"_a = row.role == Parameter::Role::setting ? py::cast(row.get()) : py::none(),
        "help"_a = values.empty() ? row.help : row.help + " (" + values + ")"));
  }
  return rows;
}

py::list describe_devices() {
  using namespace py::literals;
  py::list devices;
  for (const DeviceInfo& device : without_gil(list_devices).devices) {
    devices.append(py::dict("index"_a = device.index, "name"_a = as_python(device.name),
                            "platform"_a = as_python(device.platform),
                            "is_gpu"_a = device.type == DeviceType::gpu,
                            "memory_bytes"_a = device.memory_bytes));
  }
  return devices;
}

template <class Failure>
py::handle add_error(py::module_& module, const char* name, py::handle bases, const char* help) {
  static py::handle type;
  type = PyErr_NewExceptionWithDoc((std::string("marey.") + name).c_str(), help, bases.ptr(), nullptr);
  module.attr(name) = type;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Failure& error) {
      PyErr_SetObject(type.ptr(), as_python(error.what()).ptr());
    }
  });
  return type;
}

/// `marey`, with `on_cluster` to do a batch's items. It yields each item's outcome, and None while it waits.
int run_command(const std::vector<std::string>& arguments, const py::function& on_cluster) {
  const auto cluster = [&](const std::string& address, const std::vector<tools::BatchItem>& items,
                           const jobs::JobListener& listener,
                           const std::function<void(const tools::BatchItem&)>& finish) {
    const py::gil_scoped_acquire held;
    std::vector<std::string> lines;
    for (const tools::BatchItem& item : items) lines.push_back(tools::item_as_line(item));
    std::size_t done = 0;
    try {
      for (const py::handle outcome : on_cluster(address, lines)) {
        if (listener.wants_stop()) throw Interrupted();
        if (outcome.is_none()) continue;
        finish(tools::item_of_line(outcome.cast<std::string>()));
        ++done;
      }
    } catch (const py::error_already_set& error) {
      throw Error(address + ": " + std::to_string(done) + " of " + std::to_string(items.size()) +
                  " items came back; --scheduler takes a running Dask scheduler (" +
                  std::string(py::str(error.value())) + ")");
    }
  };
  return without_gil([&] { return cli::marey_main(arguments, cluster); });
}

void add_item_runner(py::module_& module) {
  py::class_<tools::ItemRunner>(module, "ItemRunner")
      .def(py::init<>())
      .def(
          "run",
          [](tools::ItemRunner& runner, const std::string& line, const std::optional<std::string>& device) {
            tools::BatchItem item = tools::item_of_line(line);
            if (device) item.options["device"] = {*device};
            jobs::JobListener nobody;
            return tools::item_as_line(runner.run(item, nobody));
          },
          py::call_guard<py::gil_scoped_release>());
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  const py::handle error =
      add_error<Error>(module, "Error", PyExc_RuntimeError, "A job failed. The message names the cause.");
  add_error<UsageError>(module, "UsageError", py::make_tuple(error, py::handle(PyExc_ValueError)),
                        "A call is wrong in itself.");
  add_tensor_class(module);
  add_graph_classes(module);
  add_job_classes(module);
  add_calls(module);
  add_item_runner(module);
  module.def("run_command", run_command);
  module.def("keywords", keywords_of);
  module.def("devices", describe_devices);
  module.def("jobs", [] {
    std::vector<std::string> names;
    for (const jobs::KnownJob& job : jobs::known_jobs()) names.push_back(job.about.name);
    return names;
  });
  module.attr("version") = version();
}

}  // namespace marey::python
