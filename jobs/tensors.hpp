// Jobs' results as tensors.
#pragma once

#include <array>
#include <map>

#include "marey/pipeline.hpp"
#include "marey/tensor.hpp"

namespace marey::jobs {

using NamedTensors = std::map<std::string, Tensor>;

template <class T>
Tensor copy_as_tensor(const T* numbers, std::size_t count, std::vector<std::ptrdiff_t> shape) {
  const auto copy = std::make_shared<std::vector<T>>(numbers, numbers + count);
  return Tensor::of(copy->data(), std::move(shape), copy);
}

/// Of as many of the first numbers as the shape holds.
inline Tensor shaped_tensor(const std::vector<float>& numbers, std::vector<std::ptrdiff_t> shape) {
  return copy_as_tensor(numbers.data(), numbers.size(), std::move(shape));
}

template <class T>
Tensor number_tensor(T number) {
  return copy_as_tensor(&number, 1, {});
}

/// A row for each item. `row_of` gives a number, or an array of them.
template <class Items, class RowOf = std::identity>
Tensor rows_tensor(const Items& items, const RowOf& row_of = {}) {
  using Row = std::decay_t<decltype(std::invoke(row_of, *items.begin()))>;
  const auto rows = std::make_shared<std::vector<Row>>();
  rows->reserve(items.size());
  for (const auto& item : items) rows->push_back(std::invoke(row_of, item));
  if constexpr (std::is_arithmetic_v<Row>) {
    return Tensor::of(rows->data(), {std::ssize(*rows)}, rows);
  } else {
    return Tensor::of(reinterpret_cast<const typename Row::value_type*>(rows->data()),
                      {std::ssize(*rows), std::tuple_size_v<Row>}, rows);
  }
}

template <class Items>
Tensor points_tensor(const Items& items) {
  return rows_tensor(items, [](const auto& item) { return std::array{item.x, item.y}; });
}

/// In the memory that the pipeline left it in. A pixel of several numbers makes a third axis.
template <class Number, class Pixel>
Tensor image_tensor(const Pending& result, const Value<Image<Pixel>>& value) {
  std::vector<std::ptrdiff_t> shape{value.shape.height, value.shape.width};
  if constexpr (!std::is_same_v<Number, Pixel>) shape.push_back(sizeof(Pixel) / sizeof(Number));
  return Tensor::of(reinterpret_cast<const Number*>(result.get(value).data), std::move(shape),
                    std::make_shared<Pending>(result));
}

}  // namespace marey::jobs
