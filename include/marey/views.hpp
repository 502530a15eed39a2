// Non-owning windows on host memory: what host bodies and callers read and write.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace marey {

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr std::int64_t area() const { return std::int64_t{width} * height; }
  friend bool operator==(Size, Size) = default;
};

struct Range {
  int begin = 0;
  int end = 0;  ///< Not included.

  [[nodiscard]] constexpr int size() const { return end - begin; }
  friend auto operator<=>(Range, Range) = default;
};

/// How many pieces of `piece` it takes to cover `total`.
constexpr int pieces(int total, int piece) { return (total + piece - 1) / piece; }

template <class T>
struct ImageView {
  T* data = nullptr;
  Size size;
  std::ptrdiff_t stride = size.width;  ///< Pixels from one row to the next.

  [[nodiscard]] T* row(int y) const { return data + y * stride; }
  T& operator()(int x, int y) const { return row(y)[x]; }
  operator ImageView<const T>() const { return {data, size, stride}; }
};

/// The first 16 bytes of a list; its items follow.
struct alignas(16) ListHeader {
  std::uint32_t count;
  std::uint32_t overflow;  ///< Not zero when items were left out for lack of room.
};

template <class T>
class ListView {
 public:
  using Header = std::conditional_t<std::is_const_v<T>, const ListHeader, ListHeader>;

  ListView(Header* header, int capacity) : header_(header), capacity_(capacity) {}
  operator ListView<const T>() const { return {header_, capacity_}; }

  [[nodiscard]] int size() const { return static_cast<int>(header_->count); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] int capacity() const { return capacity_; }
  [[nodiscard]] bool overflowed() const { return header_->overflow != 0; }
  [[nodiscard]] T* begin() const { return reinterpret_cast<T*>(header_ + 1); }
  [[nodiscard]] T* end() const { return begin() + size(); }
  T& operator[](int index) const { return begin()[index]; }

  /// Sets the length. A length past the capacity is cut to it and flags the overflow.
  void resize(int count) const {
    header_->overflow = count > capacity_ ? 1 : 0;
    header_->count = static_cast<std::uint32_t>(count > capacity_ ? capacity_ : count);
  }
  /// Takes the length and the overflow flag of a list that is no longer than this one can be.
  template <class U>
  void resize_like(ListView<U> other) const {
    *header_ = {static_cast<std::uint32_t>(other.size()), other.overflowed() ? 1U : 0U};
  }
  void flag_overflow() const { header_->overflow = 1; }
  void push_back(const T& item) const {
    if (size() < capacity_) {
      begin()[header_->count++] = item;
    } else {
      header_->overflow = 1;
    }
  }

 private:
  Header* header_;
  int capacity_;
};

}  // namespace marey
