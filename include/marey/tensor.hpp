#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "marey/error.hpp"

namespace marey {

/// Numbers along any number of axes, laid out as NumPy does it. Copies share them.
struct Tensor {
  enum class Type { uint8, uint16, int32, float32, float64 };

  Type type = Type::uint8;
  const void* data = nullptr;
  std::vector<std::ptrdiff_t> shape{};
  std::vector<std::ptrdiff_t> strides{};  ///< In bytes. They may be negative.
  std::shared_ptr<const void> owner{};    ///< Without one, the caller keeps `data` alive.

  /// Numbers with no gaps, the last axis running fastest.
  template <class T>
  static Tensor of(const T* data, std::vector<std::ptrdiff_t> shape, std::shared_ptr<const void> owner = {}) {
    std::vector<std::ptrdiff_t> strides(shape.size(), sizeof(T));
    for (std::size_t axis = shape.size(); axis > 1; --axis)
      strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
    return {type_of<T>(), data, std::move(shape), std::move(strides), std::move(owner)};
  }

  /// Throws if the type or an index does not fit.
  template <class T, class... Indices>
  [[nodiscard]] const T& at(Indices... indices) const {
    if (type != type_of<T>()) throw UsageError("the tensor holds numbers of another type");
    if (sizeof...(indices) != shape.size()) throw UsageError("the tensor has another number of axes");
    const auto* place = static_cast<const std::byte*>(data);
    std::size_t axis = 0;
    for (const std::ptrdiff_t index :
         std::initializer_list<std::ptrdiff_t>{static_cast<std::ptrdiff_t>(indices)...}) {
      if (index < 0 || index >= shape[axis]) throw UsageError("an index lies outside the tensor");
      place += index * strides[axis++];
    }
    return *reinterpret_cast<const T*>(place);
  }

  template <class T>
  static constexpr Type type_of() {
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      return Type::uint8;
    } else if constexpr (std::is_same_v<T, std::uint16_t>) {
      return Type::uint16;
    } else if constexpr (std::is_same_v<T, std::int32_t>) {
      return Type::int32;
    } else if constexpr (std::is_same_v<T, float>) {
      return Type::float32;
    } else {
      static_assert(std::is_same_v<T, double>, "a tensor holds no numbers of this type");
      return Type::float64;
    }
  }
};

}  // namespace marey
