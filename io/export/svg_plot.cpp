#include "io/export/svg_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/text.hpp"

namespace marey::io {
namespace {

constexpr double plot_height = 128, plot_left = 34, plot_right = 14, plot_top = 22,
                 plot_bottom = plot_height - 20;

/// 1, 2 or 5 times a power of ten, for at most so many steps.
double round_step(double length, double steps) {
  const double power = std::pow(10, std::floor(std::log10(length / steps)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * steps >= length) return factor * power;
  }
  return 10 * power;
}

}  // namespace

SvgPlot::SvgPlot(const std::string& title, Range x, const std::string& x_unit, Range y, double width)
    : title_(escape_markup(title)), x_{x.min, std::max(x.max, x.min + 0.01)}, width_(width) {
  const double y_step = round_step(y.max - y.min, 5), x_step = round_step(x_.max - x_.min, width / 60);
  y_ = {y_step * std::floor(y.min / y_step), y_step * std::ceil(y.max / y_step)};
  for (auto i = std::llround(y_.min / y_step); i <= std::llround(y_.max / y_step); ++i) {
    const double value = static_cast<double>(i) * y_step;
    axes_ += fmt::format(
        R"(<path class="grid" d="M{} {:.1f}H{}"/><text class="label" x="{}" y="{:.1f}" text-anchor="end">{:g}</text>)",
        plot_left, y_of(value), width - plot_right, plot_left - 5, y_of(value) + 3, value);
  }
  for (auto i = std::llround(std::ceil(x_.min / x_step)); static_cast<double>(i) * x_step <= x_.max; ++i) {
    const double value = static_cast<double>(i) * x_step;
    axes_ += fmt::format(R"(<text class="label" x="{:.1f}" y="{}" text-anchor="middle">{:g}{}</text>)",
                         x_of(value), plot_height - 4, value, x_unit);
  }
}

double SvgPlot::x_of(double x) const {
  return std::lerp(plot_left, width_ - plot_right, (x - x_.min) / (x_.max - x_.min));
}

double SvgPlot::y_of(double y) const {
  return std::lerp(plot_bottom, plot_top, (y - y_.min) / (y_.max - y_.min));
}

void SvgPlot::add_band(Range x, const std::string& css_class) {
  bands_ +=
      fmt::format(R"(<rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>)", css_class,
                  x_of(x.min), plot_top, std::max(x_of(x.max) - x_of(x.min), 1.0), plot_bottom - plot_top);
}

void SvgPlot::add_tick(double x, const std::string& css_class) {
  lines_ += fmt::format(R"(<path class="{}" d="M{:.1f} {}v6"/>)", css_class, x_of(x), plot_bottom - 1);
}

void SvgPlot::add_line(std::span<const double> xs, std::span<const double> ys, const std::string& css_class) {
  // Of the points in one half pixel, the lowest and the highest draw the same line as all.
  std::string path;
  bool is_broken = true;
  for (std::size_t first = 0, end = 0; first < xs.size(); first = std::max(end, first + 1)) {
    end = first;
    while (end < xs.size() && !std::isnan(ys[end]) && x_of(xs[end]) < x_of(xs[first]) + 0.5) ++end;
    if (end == first) {
      is_broken = true;
      continue;
    }
    const auto [low, high] = std::minmax_element(ys.begin() + static_cast<std::ptrdiff_t>(first),
                                                 ys.begin() + static_cast<std::ptrdiff_t>(end));
    path += fmt::format("{}{:.1f} {:.1f}", std::exchange(is_broken, false) ? 'M' : 'L', x_of(xs[first]),
                        y_of(*std::min(low, high)));
    if (low != high) path += fmt::format("V{:.1f}", y_of(*std::max(low, high)));
  }
  lines_ += fmt::format(R"(<path class="{}" d="{}"/>)", css_class, path);
}

std::string SvgPlot::svg() const {
  return fmt::format(
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}"><text class="title" x="{}" y="13">{}</text>{}{}{}</svg>)"
      "\n",
      width_, plot_height, title_, plot_left, title_, bands_, axes_, lines_);
}

}  // namespace marey::io
