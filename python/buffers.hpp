// Tensors as Python's buffers, which ties the module to no version of NumPy.
#pragma once

#include <pybind11/pybind11.h>

#include "marey/jobs.hpp"

namespace marey::python {

namespace py = pybind11;

/// Keeps Python's arrays from being freed or resized. It must be destroyed with the GIL held.
class Loans {
 public:
  std::vector<Tensor> borrow(const py::iterable& arrays);

 private:
  std::vector<py::buffer_info> buffers_;
};

void add_tensor_class(py::module_& module);

/// None, or a dictionary of the frame, its time and the values.
py::object as_python(std::optional<JobResult> result);

/// Bytes that are not UTF-8 stay as Python keeps them in file names.
py::str as_python(const std::string& text);

}  // namespace marey::python
