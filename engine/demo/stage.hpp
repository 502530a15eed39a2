// A ring of cameras around a floor, and what each of them sees of a figure.
#pragma once

#include "engine/demo/walker.hpp"

namespace marey::demo {

class Stage {
 public:
  Stage(int views, Size size);

  [[nodiscard]] const Rig& rig() const { return rig_; }

  /// The rig as a TOML file.
  [[nodiscard]] const std::string& rig_text() const { return rig_text_; }

  /// Casts a ray through each pixel. `colour` may have no data.
  void render(const Figure& figure, int view, ImageView<std::uint8_t> silhouette,
              ImageView<Bgr> colour = {}) const;

 private:
  Rig rig_;
  std::string rig_text_ = "version = 1\n";
};

}  // namespace marey::demo
