// The values of several cameras: sets of images, one for each, and grids of voxels.
#pragma once

#include <array>
#include <vector>

#include "marey/images.hpp"

namespace marey {

/// Where each image of a set lies in its block.
class ImageSetShape {
 public:
  ImageSetShape() = default;
  explicit ImageSetShape(const std::vector<Size>& sizes) {
    auto entries = std::make_shared<std::vector<Entry>>();
    for (const Size size : sizes) {
      entries->push_back({size, pixels_});
      pixels_ += (static_cast<std::size_t>(size.area()) + block_slack + 63) / 64 * 64;
    }
    entries_ = std::move(entries);
  }

  [[nodiscard]] int count() const { return entries_ ? static_cast<int>(entries_->size()) : 0; }
  [[nodiscard]] Size size_of(int image) const { return (*entries_)[image].size; }
  [[nodiscard]] std::size_t offset_of(int image) const { return (*entries_)[image].offset; }
  [[nodiscard]] std::size_t pixels() const { return pixels_; }

  friend bool operator==(const ImageSetShape& a, const ImageSetShape& b) {
    return a.count() == b.count() && (a.count() == 0 || *a.entries_ == *b.entries_);
  }

 private:
  struct Entry {
    Size size;
    std::size_t offset;
    friend bool operator==(Entry, Entry) = default;
  };
  std::shared_ptr<const std::vector<Entry>> entries_;
  std::size_t pixels_ = 0;
};

/// Images of any sizes in one block, so that all views of a frame travel in one transfer.
template <class Pixel>
struct ImageSet {
  template <class P>
  struct Images {
    P* data;
    ImageSetShape shape;

    ImageView<P> operator[](int image) const { return {data + shape.offset_of(image), shape.size_of(image)}; }
    operator Images<const P>() const { return {data, shape}; }
  };
  using Shape = ImageSetShape;
  using View = Images<Pixel>;
  using ConstView = Images<const Pixel>;

  static std::size_t bytes(const Shape& shape) { return shape.pixels() * sizeof(Pixel); }
  static View view(std::byte* memory, const Shape& shape) {
    return {reinterpret_cast<Pixel*>(memory), shape};
  }
  static void copy(const ConstView& from, const View& to) {
    std::copy_n(from.data, to.shape.pixels(), to.data);
  }
  static void add_numbers(const ConstView& images, detail::Numbers& numbers) {
    for (int image = 0; image < images.shape.count(); ++image)
      Image<Pixel>::add_numbers(images[image], numbers);
  }
};

using GreySet = ImageSet<std::uint8_t>;
using ColourSet = ImageSet<Bgr>;

struct BackgroundPixel {
  Bgr colour;
  std::uint8_t slack;  ///< Grey levels by which it may differ beyond the noise.
};

using BackgroundSet = ImageSet<BackgroundPixel>;

using GridCounts = std::array<int, 3>;
using Voxels = Array<std::uint8_t>;

}  // namespace marey
