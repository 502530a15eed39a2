#include "python/own_jobs.hpp"

#include <pybind11/stl.h>

#include "cli/program.hpp"
#include "marey/job.hpp"
#include "python/buffers.hpp"
#include "python/values.hpp"

namespace marey::python {
namespace {

/// Only `define` needs the interpreter, so any thread may make one.
class PythonJob final : public Job {
 public:
  struct Description {
    About about;
    Parameters parameters;  ///< Not bound to anything.
    std::vector<Parameter::Value> defaults;
    py::handle
        define;  ///< Takes the graph and the parameters' values. It is kept for good, as known jobs are.
  };

  explicit PythonJob(const Description& description)
      : description_(description), values_(description.defaults) {}

  [[nodiscard]] About about() const override { return description_.about; }

  Parameters parameters() override {
    Parameters table = description_.parameters;
    for (std::size_t i = 0; i < table.size(); ++i) {
      table[i].get = [this, i] { return values_[i]; };
      table[i].set = [this, i](const Parameter::Value& value) { values_[i] = value; };
    }
    return table;
  }

  void define(JobGraph& job) override {
    const py::gil_scoped_acquire held;
    try {
      py::list values;
      for (const Parameter::Value& value : values_) {
        const auto* text = std::get_if<std::string>(&value);
        values.append(text != nullptr ? as_python(*text) : py::cast(value));
      }
      description_.define(py::cast(&job, py::return_value_policy::reference), values);
    } catch (const py::error_already_set& error) {
      // A fault in the user's own code comes with its traceback.
      const py::module_ native = py::module_::import("marey._native");
      if (!error.matches(native.attr("Error"))) throw Error(error.what());
      const std::string message =
          py::bytes(py::module_::import("os").attr("fsencode")(py::str(error.value())));
      if (error.matches(native.attr("UsageError"))) throw UsageError(message);
      throw Error(message);
    }
  }

 private:
  Description description_;
  std::vector<Parameter::Value> values_;
};

/// `option` is one of the classes of marey.option.
Parameter parameter_of(const std::string& name, py::handle option) {
  const auto text = [&](const char* field) { return option.attr(field).cast<std::string>(); };
  std::string unbound;
  const std::string role = text("role");
  Parameter parameter =
      role == "input"    ? option::input(unbound)
      : role == "out"    ? option::out(unbound, text("unit"), text("help"))
      : role == "output" ? option::output(name, unbound, text("unit"), text("help"))
      : role == "file"
          ? option::file(name, unbound, Parameter::Role::optional_file, text("unit"), text("help"))
          : option::number(name, unbound, option.attr("min").cast<double>(),
                           option.attr("max").cast<double>(), text("unit"), text("help"));
  if (role != "out") parameter.name = name;
  parameter.choices = option.attr("choices").cast<std::vector<std::string>>();
  return parameter;
}

MakeJob job_of(py::handle job, const py::dict& options, py::function define) {
  const auto text = [&](const char* field) { return job.attr(field).cast<std::string>(); };
  PythonJob::Description description{{text("name"), text("summary"), text("example"), text("usual_out")}};
  for (const auto& [name, option] : options) {
    description.parameters.push_back(parameter_of(py::str(name), option));
    const py::object value = option.attr("default");
    description.defaults.push_back(py::isinstance<py::bool_>(value)  ? Parameter::Value(value.cast<bool>())
                                   : py::isinstance<py::int_>(value) ? Parameter::Value(value.cast<int>())
                                   : py::isinstance<py::str>(value)
                                       ? Parameter::Value(value.cast<std::string>())
                                       : Parameter::Value(value.cast<double>()));
  }
  description.define = define.release();
  return [description] { return std::make_unique<PythonJob>(description); };
}

/// Calls the overload of `output` for the first of these kinds that the value has.
template <class... Kinds>
void add_output(JobGraph& job, const std::string& name, py::handle value, const OutputOptions& options) {
  const auto add_as = [&]<class Kind>() {
    if (holds<Kind>(value)) job.output(name, unwrap<Kind>(job, value), options);
    return holds<Kind>(value);
  };
  if (!(add_as.template operator()<Kinds>() || ...))
    throw UsageError("output '" + name + "': a job cannot give a " +
                     std::string(py::repr(value.attr("kind"))));
}

}  // namespace

void add_job_classes(py::module_& module) {
  py::class_<JobGraph, Graph, std::unique_ptr<JobGraph, py::nodelete>>(
      module, "JobGraph",
      "The graph that a job builds, with its frames and its results. It lasts only for `define`.")
      .def("_open", &JobGraph::open, py::call_guard<py::gil_scoped_release>())
      .def_property_readonly("frame_rate", &JobGraph::frame_rate)
      .def_property_readonly("seed", &JobGraph::seed)
      .def(
          "grey", [](JobGraph& job, int input) { return wrap(job, job.grey(input)); }, py::arg("input") = 0)
      .def(
          "colour", [](JobGraph& job, int input) { return wrap(job, job.colour(input)); },
          py::arg("input") = 0)
      .def("_output",
           [](JobGraph& job, const std::string& name, py::handle value, std::vector<std::string> files,
              std::string help, int layer, bool in_memory, std::optional<int> kind) {
             OutputOptions options{std::move(files), std::move(help),
                                   static_cast<OutputOptions::Layer>(layer), in_memory};
             if (kind) options.kind = static_cast<ImageKind>(*kind);
             add_output<GreyImage, ColourImage, Image<float>, FlowImage, Corners, Tracks, Keypoints,
                        MovingObjects, Record<CameraMotion>, Array<float>>(job, name, value, options);
           });

  module.def("add_job", [](py::handle job, const py::dict& options, py::function define) {
    add_job(job_of(job, options, std::move(define)));
  });
  module.def("job_main", [](const std::string& command, const std::vector<std::string>& arguments,
                            py::handle job, const py::dict& options, py::function define) {
    const MakeJob make = job_of(job, options, std::move(define));
    const py::gil_scoped_release released;
    return cli::own_job_main(command, arguments, make);
  });
}

}  // namespace marey::python
