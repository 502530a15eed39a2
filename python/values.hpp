// A graph's typed values as Python's `marey.Value`, and back. The caller holds the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include <cstring>

#include "marey/graph.hpp"

namespace marey::python {

namespace py = pybind11;

/// What marey/_values.py knows of a value. The kind is its C++ name, and the shape is that struct's bytes.
struct ErasedValue {
  int index;
  std::string kind;
  std::string shape;
  std::size_t bytes;
};

py::object wrap_erased(Graph& graph, const ErasedValue& value);

/// Throws unless `value` is a `marey.Value` of this graph and kind.
ErasedValue unwrap_erased(const Graph& graph, py::handle value, const std::string& kind);

bool holds_erased(py::handle value, const std::string& kind);

template <class Kind>
py::object wrap(Graph& graph, const Value<Kind>& value) {
  using Shape = typename Kind::Shape;
  static_assert(std::is_trivially_copyable_v<Shape>);
  const std::string shape(reinterpret_cast<const char*>(&value.shape),
                          std::is_empty_v<Shape> ? 0 : sizeof(Shape));
  return wrap_erased(graph, {value.index, py::type_id<Kind>(), shape, Kind::bytes(value.shape)});
}

/// Whether it is a `marey.Value` of this kind.
template <class Kind>
bool holds(py::handle value) {
  return holds_erased(value, py::type_id<Kind>());
}

/// Throws `UsageError` for a value of another kind or graph.
template <class Kind>
Value<Kind> unwrap(const Graph& graph, py::handle value) {
  const ErasedValue erased = unwrap_erased(graph, value, py::type_id<Kind>());
  Value<Kind> typed{{erased.index}};
  std::memcpy(static_cast<void*>(&typed.shape), erased.shape.data(),
              std::min(erased.shape.size(), sizeof typed.shape));
  if (Kind::bytes(typed.shape) != erased.bytes)
    throw UsageError("a record has the name of Marey's, but not its size");
  return typed;
}

/// Adds `Graph`, `Engine` and what belongs to them. A class that derives from `Graph` is added after this.
void add_graph_classes(py::module_& module);

}  // namespace marey::python
