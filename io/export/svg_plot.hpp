#pragma once

#include <span>
#include <string>

namespace marey::io {

/// A line plot as inline SVG. Its looks come from the page's style sheet, by the classes that are given here
/// and `grid`, `label` and `title`.
class SvgPlot {
 public:
  struct Range {
    double min, max;
  };

  /// `y` is widened to round numbers.
  SvgPlot(const std::string& title, Range x, const std::string& x_unit, Range y, double width);

  /// Shades a stretch of x.
  void add_band(Range x, const std::string& css_class);

  /// A mark on the x axis.
  void add_tick(double x, const std::string& css_class);

  /// A NaN breaks the line.
  void add_line(std::span<const double> xs, std::span<const double> ys, const std::string& css_class);

  [[nodiscard]] std::string svg() const;

 private:
  [[nodiscard]] double x_of(double x) const;
  [[nodiscard]] double y_of(double y) const;

  std::string title_;
  Range x_, y_;
  double width_;
  std::string bands_, axes_, lines_;
};

}  // namespace marey::io
