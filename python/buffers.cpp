#include "python/buffers.hpp"

namespace marey::python {
namespace {

/// In the order of Tensor::Type.
constexpr std::string_view type_codes = "BHifd";
constexpr std::array type_bytes{1, 2, 4, 4, 8};

py::object as_number_or_array(Tensor tensor) {
  if (tensor.shape.empty()) {
    if (tensor.type == Tensor::Type::int32) return py::int_(tensor.at<int>());
    return py::float_(tensor.type == Tensor::Type::float32 ? tensor.at<float>() : tensor.at<double>());
  }
  static py::handle as_array;
  if (!as_array) as_array = py::object(py::module_::import("numpy").attr("asarray")).release();
  return as_array(std::move(tensor));
}

}  // namespace

std::vector<Tensor> Loans::borrow(const py::iterable& arrays) {
  std::vector<Tensor> tensors;
  for (const py::handle array : arrays) {
    const py::buffer_info& buffer =
        buffers_.emplace_back(py::reinterpret_borrow<py::buffer>(array).request());
    const std::size_t code = buffer.format.find_first_not_of("@=");
    const std::size_t type =
        code + 1 == buffer.format.size() ? type_codes.find(buffer.format[code]) : std::string::npos;
    if (type == std::string::npos) {
      throw UsageError("an array of " + std::string(py::str(array.attr("dtype"))) +
                       " holds neither pixels nor points, which are real numbers");
    }
    tensors.push_back({static_cast<Tensor::Type>(type), buffer.ptr, buffer.shape, buffer.strides});
  }
  return tensors;
}

void add_tensor_class(py::module_& module) {
  py::class_<Tensor>(module, "Tensor", py::buffer_protocol()).def_buffer([](const Tensor& tensor) {
    const auto type = static_cast<std::size_t>(tensor.type);
    return py::buffer_info(const_cast<void*>(tensor.data), type_bytes.at(type),
                           std::string(1, type_codes[type]), std::ssize(tensor.shape), tensor.shape,
                           tensor.strides);
  });
}

py::object as_python(std::optional<JobResult> result) {
  if (!result) return py::none();
  py::dict values;
  for (auto& [name, tensor] : result->values) values[name.c_str()] = as_number_or_array(std::move(tensor));
  values["frame"] = result->frame;
  values["time_s"] = result->time_s;
  return values;
}

py::str as_python(const std::string& text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text)));
}

}  // namespace marey::python
