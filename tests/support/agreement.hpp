// The one test that every operation with two bodies passes: on the same inputs, the device, a split and
// each of the host's instruction sets agree as closely as the operation declares, and the tuner's choices
// exactly.
#pragma once

#include <typeindex>

#include "cl_kernels/records/body.h"
#include "cl_kernels/records/studio.h"
#include "engine/images.hpp"
#include "engine/ops/batch.hpp"
#include "engine/ops/flow.hpp"
#include "engine/ops/masks.hpp"
#include "engine/ops/sift.hpp"
#include "engine/ops/silhouettes.hpp"
#include "engine/ops/volume.hpp"
#include "marey/filters.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

/// The numbers of one output, or of one field of its records. Each column must agree on its own, so that many
/// equal numbers cannot hide a field that is wrong.
struct Column {
  std::vector<double> numbers;
  std::vector<bool> overflows;  ///< Of lists; they must be equal.
  std::vector<Column> fields;

  Column& field(std::size_t index) {
    if (index >= fields.size()) fields.resize(index + 1);
    return fields[index];
  }
};

struct AnyField {
  template <class T>
  operator T() const;
};

/// Of a plain struct: the most initializers that it takes.
template <class T, std::size_t... I>
constexpr std::size_t field_count() {
  if constexpr (requires { T{{(void(I), AnyField{})}..., {}}; }) return field_count<T, I..., 0>();
  return sizeof...(I);
}

/// Where it maps the corners of a square, since its perspective terms are far below any tolerance.
void append(Column& column, const Homography& map);
void append(Column& column, ScaleSpace::ConstView space);
void append(Column& column, FlowField::ConstView field);
void append(Column& column, const GreySet::ConstView& images);
void append(Column& column, const BackgroundSet::ConstView& pictures);
void append(Column& column, Pyramid::ConstView pyramid);
void append(Column& column, BitMask::ConstView mask);
void append(Column& column, Batch::ConstView batch);

template <class... Fields>
void append_fields(Column& column, const Fields&... fields) {
  std::size_t index = 0;
  (append(column.field(index++), fields), ...);
}

template <class T>
void append(Column& column, ImageView<const T> image) {
  append(column, std::span(image.data, image.size.area()));
}

template <class T>
void append(Column& column, ListView<const T> list) {
  column.overflows.push_back(list.overflowed());
  append(column, std::span(list.begin(), list.end()));
}

#define FOR_FIELDS(count, ...)               \
  if constexpr (field_count<T>() == count) { \
    const auto& [__VA_ARGS__] = value;       \
    append_fields(column, __VA_ARGS__);      \
  }

/// A number, a range or any plain struct.
template <class T>
void append(Column& column, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    column.numbers.push_back(value);
  } else if constexpr (std::ranges::range<T>) {
    for (const auto& item : value) append(column, item);
  } else {
    static_assert(field_count<T>() >= 1 && field_count<T>() <= 10);
    FOR_FIELDS(1, a);
    FOR_FIELDS(2, a, b);
    FOR_FIELDS(3, a, b, c);
    FOR_FIELDS(4, a, b, c, d);
    FOR_FIELDS(5, a, b, c, d, e);
    FOR_FIELDS(6, a, b, c, d, e, f);
    FOR_FIELDS(7, a, b, c, d, e, f, g);
    FOR_FIELDS(8, a, b, c, d, e, f, g, h);
    FOR_FIELDS(9, a, b, c, d, e, f, g, h, i);
    FOR_FIELDS(10, a, b, c, d, e, f, g, h, i, j);
  }
}

#undef FOR_FIELDS

/// `agreements` has one entry for all columns, or one for each in their order.
void check_agreement(const Graph& graph, const std::vector<ValueId>& outputs, const std::string& task,
                     std::type_index operation, std::span<const Agreement> agreements, std::int64_t dop,
                     bool splits, const std::function<Column(const Pending&)>& columns_of);

inline std::span<const Agreement> as_list(const Agreement& one) { return {&one, 1}; }
inline std::span<const Agreement> as_list(std::span<const Agreement> each) { return each; }

/// A value of a graph with no inputs as a constant, so that every instruction set starts from the same bytes.
template <class Kind>
Value<Kind> frozen(Graph& graph, const Value<Kind>& value) {
  const Pending result = host_engine().compile(graph, {value}).submit();
  return graph.constant<Kind>("frozen", value.shape, result.get(value));
}

/// Adds the operation to a graph with no inputs, and checks it. The tasks before it run on the host.
template <class Operation, class... Inputs>
auto add_and_check(Graph& graph, const Operation& operation, const Inputs&... inputs) {
  const auto added = graph.add(operation, inputs...);
  const auto plan = operation.plan(inputs.shape...);
  const auto check = [&](const auto&... outputs) {
    check_agreement(graph, {outputs...}, Operation::name, typeid(Operation), as_list(Operation::agreement),
                    plan.dop, plan.split.pieces > 1, [&](const Pending& result) {
                      Column columns;
                      append_fields(columns, result.get(outputs)...);
                      return columns;
                    });
  };
  if constexpr (std::is_base_of_v<ValueId, decltype(added)>) {
    check(added);
  } else {
    std::apply(check, added);
  }
  return added;
}

}  // namespace marey::test
