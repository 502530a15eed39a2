// Where the numbers of a value lie, so that a device's result can be compared with the host's. Programs have
// no need of this header.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "marey/records.h"
#include "marey/views.hpp"

namespace marey {

/// Never defined. Argument-dependent lookup finds it only for Marey's own types.
template <class T>
void is_declared_in_marey(const T*);

namespace detail {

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

#define MAREY_TIE_FIELDS(count, ...)         \
  if constexpr (field_count<T>() == count) { \
    const auto& [__VA_ARGS__] = record;      \
    return std::tie(__VA_ARGS__);            \
  }

/// Returns nothing for a struct with too many fields.
template <class T>
auto fields_of(const T& record) {
  MAREY_TIE_FIELDS(1, a)
  MAREY_TIE_FIELDS(2, a, b)
  MAREY_TIE_FIELDS(3, a, b, c)
  MAREY_TIE_FIELDS(4, a, b, c, d)
  MAREY_TIE_FIELDS(5, a, b, c, d, e)
  MAREY_TIE_FIELDS(6, a, b, c, d, e, f)
  MAREY_TIE_FIELDS(7, a, b, c, d, e, f, g)
  MAREY_TIE_FIELDS(8, a, b, c, d, e, f, g, h)
  MAREY_TIE_FIELDS(9, a, b, c, d, e, f, g, h, i)
  MAREY_TIE_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
}

#undef MAREY_TIE_FIELDS

/// A number, one of Marey's records, or an array of those. Others' structs are not looked into, since that
/// does not compile for all of them.
template <class T>
inline constexpr bool is_made_of_numbers = std::is_arithmetic_v<T>;
template <class T, std::size_t N>
inline constexpr bool is_made_of_numbers<T[N]> = is_made_of_numbers<T>;
template <class T, std::size_t N>
inline constexpr bool is_made_of_numbers<std::array<T, N>> = is_made_of_numbers<T>;
// NOLINTBEGIN(misc-redundant-expression): fields may have the same type.
template <class Fields>
inline constexpr bool are_made_of_numbers = false;
template <class... Fields>
inline constexpr bool are_made_of_numbers<std::tuple<const Fields&...>> = (is_made_of_numbers<Fields> && ...);
// NOLINTEND(misc-redundant-expression)
template <class T>
concept MareyRecord =
    std::is_class_v<T> && std::is_aggregate_v<T> && std::is_trivially_copyable_v<T> &&
    std::is_standard_layout_v<T> && requires(const T* record) { is_declared_in_marey(record); };

template <MareyRecord T>
inline constexpr bool is_made_of_numbers<T> = are_made_of_numbers<decltype(fields_of(std::declval<T>()))>;

/// The numbers of one value, or of one field of its records. It points into the value's memory.
struct Numbers {
  enum class Form { many, record, list };

  /// Evenly spaced numbers of one type.
  struct Run {
    const std::byte* first;
    std::size_t count;
    std::size_t stride;  ///< In bytes.
    void (*convert)(const std::byte* first, std::size_t stride, std::span<double> numbers);
  };

  Form form = Form::many;
  std::vector<Run> runs{};  ///< In a list, each has one number of every item.
  std::vector<Numbers> fields{};
  std::size_t items = 0;  ///< Of a list.
  bool has_overflowed = false;
  std::vector<std::shared_ptr<std::vector<float>>> derived{};  ///< For runs that are computed from the value.

  template <class T>
  void add(const T* first, std::size_t count, std::size_t stride = sizeof(T)) {
    if constexpr (std::is_arithmetic_v<T>) {
      runs.push_back({reinterpret_cast<const std::byte*>(first), count, stride, convert<T>});
    } else if constexpr (std::is_same_v<T, Homography>) {
      add_homographies(first, count, stride);
    } else if constexpr (requires { std::size(*first); }) {
      for (const auto& element : *first) add(&element, count, stride);
    } else {
      fields.resize(field_count<T>());
      Numbers* next = fields.data();
      std::apply([&](const auto&... field) { (next++->add(&field, count, stride), ...); }, fields_of(*first));
    }
  }

 private:
  template <class T>
  static void convert(const std::byte* first, std::size_t stride, std::span<double> numbers) {
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = static_cast<double>(*reinterpret_cast<const T*>(first + i * stride));
  }

  /// Adds where they map the corners of a square, since perspective terms are far below any tolerance.
  void add_homographies(const Homography* first, std::size_t count, std::size_t stride);
};

/// From -1 to 1: blobs with holes, for kernels that real frames leave with nothing to do.
float test_pattern(int x, int y, Size size, int seed);

}  // namespace detail
}  // namespace marey
