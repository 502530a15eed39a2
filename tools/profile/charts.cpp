#include "tools/profile/charts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include "io/text.hpp"

namespace marey::tools {
namespace {

constexpr double chart_width = 960;
constexpr double plot_left = 150;
constexpr double plot_width = 720;

/// Okabe and Ito's colours, which the colour-blind can tell apart.
constexpr std::array palette{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"};

const char* colour_of(const std::string& placement) {
  constexpr std::array order{"serial", "tbb", "dop", "device", "auto"};
  return palette.at(std::ranges::find(order, placement) - order.begin());
}

class Drawing {
 public:
  void text(double x, double y, const char* anchor, std::string_view words,
            const char* colour = "currentColor") {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)", x, y + 4,
                         anchor, colour, io::escape_markup(words));
  }
  void box(double x, double y, double width, double height, const char* colour, std::string_view tip,
           double opacity = 1) {
    body_ += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" opacity="{}"><title>{}</title></rect>)",
        x, y, std::max(width, 0.6), height, colour, opacity, io::escape_markup(tip));
  }
  void line(const std::vector<std::pair<double, double>>& points, const char* colour, double width) {
    body_ += fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="{}" points=")", colour, width);
    for (const auto& [x, y] : points) body_ += fmt::format("{:.1f},{:.1f} ", x, y);
    body_ += R"("/>)";
  }
  void rule(double x0, double y0, double x1, double y1) { line({{x0, y0}, {x1, y1}}, "#8884", 1); }

  [[nodiscard]] std::string svg(double height) const {
    return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img">{}</svg>)", chart_width, height, body_);
  }

 private:
  std::string body_;
};

/// Placements differ a hundredfold, so times go on a logarithmic axis, from 0 to 1 over whole decades.
struct LogAxis {
  void cover(double ms) {
    first = std::min(first, static_cast<int>(std::floor(std::log10(ms) - 0.05)));
    last = std::max(last, static_cast<int>(std::ceil(std::log10(ms))));
  }
  [[nodiscard]] double at(double ms) const { return (std::log10(ms) - first) / (last - first); }
  template <class Draw>
  void for_ticks(const Draw& draw) const {
    for (int decade = first; decade <= last; ++decade)
      draw(at(std::pow(10, decade)), fmt::format("{:g} ms", std::pow(10, decade)));
  }
  int first = 99;
  int last = -99;
};

/// The x of each swept value: to scale if all values are numbers, else evenly spaced.
std::vector<double> sweep_positions(const Comparison& comparison) {
  std::vector<double> numbers, indices;
  for (const auto& point : comparison.sweep) {
    char* end = nullptr;
    const double number = std::strtod(point.value.c_str(), &end);
    if (*end == '\0' && std::isfinite(number)) numbers.push_back(number);
    indices.push_back(static_cast<double>(indices.size()));
  }
  std::vector<double> positions = numbers.size() == indices.size() ? numbers : indices;
  const auto [low, high] = std::ranges::minmax(positions);
  for (double& x : positions) x = plot_left + plot_width * (high > low ? (x - low) / (high - low) : 0.5);
  return positions;
}

}  // namespace

std::string chart_of_runs(const std::vector<ProfileRun>& runs) {
  constexpr double pitch = 24;
  const double height = pitch * static_cast<double>(runs.size());
  LogAxis axis;
  for (const ProfileRun& run : runs) axis.cover(run.pace.frame_ms);
  Drawing drawing;
  axis.for_ticks([&](double at, const std::string& label) {
    drawing.rule(plot_left + at * plot_width, 0, plot_left + at * plot_width, height);
    drawing.text(plot_left + at * plot_width, height + 12, "middle", label);
  });
  double y = pitch / 2;
  for (const ProfileRun& run : runs) {
    const double length = plot_width * axis.at(run.pace.frame_ms);
    drawing.text(plot_left - 8, y, "end", run.name());
    drawing.box(plot_left, y - 9, length, 18, colour_of(run.placement), run.runs_on, run.overlap ? 1 : 0.5);
    drawing.text(plot_left + length + 6, y, "start", fmt::format("{:.3g}", run.pace.frame_ms));
    y += pitch;
  }
  return drawing.svg(height + 24);
}

std::string chart_of_sweep(const Comparison& comparison) {
  constexpr double top = 10, height = 300;
  LogAxis axis;
  for (const auto& point : comparison.sweep) {
    for (const ProfileRun& run : point.runs) axis.cover(run.pace.frame_ms);
  }
  Drawing drawing;
  axis.for_ticks([&](double at, const std::string& label) {
    const double y = top + height * (1 - at);
    drawing.rule(plot_left, y, plot_left + plot_width, y);
    drawing.text(plot_left - 12, y, "end", label);
  });
  const std::vector<double> xs = sweep_positions(comparison);
  std::map<std::string, std::vector<std::pair<double, double>>> lines;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    drawing.text(xs[i], top + height + 14, "middle", Path(comparison.sweep[i].value).filename().string());
    for (const ProfileRun& run : comparison.sweep[i].runs) {
      const double y = top + height * (1 - axis.at(run.pace.frame_ms));
      lines[run.placement].emplace_back(xs[i], y);
      drawing.box(xs[i] - 3, y - 3, 6, 6, colour_of(run.placement),
                  fmt::format("{}: {:.3g} ms", run.placement, run.pace.frame_ms));
    }
  }
  double legend_y = top;
  for (const ProfileRun& run : comparison.sweep.back().runs) {
    std::ranges::sort(lines[run.placement]);
    drawing.line(lines[run.placement], colour_of(run.placement), 2);
    drawing.text(plot_left + plot_width + 20, legend_y += 18, "start", run.placement,
                 colour_of(run.placement));
  }
  drawing.text(plot_left + plot_width / 2, top + height + 34, "middle", comparison.swept);
  return drawing.svg(top + height + 46);
}

std::string timeline_of(const std::vector<Span>& spans) {
  if (spans.empty()) return "";
  constexpr double pitch = 20;
  constexpr int shown_frames = 3, ticks = 6;
  const auto [first, last] = std::ranges::minmax(spans, {}, &Span::frame);
  const std::int64_t from = (first.frame + last.frame) / 2;
  double begin_us = HUGE_VAL, end_us = -HUGE_VAL;
  for (const Span& span : spans) {
    if (span.frame < from || span.frame >= from + shown_frames) continue;
    begin_us = std::min(begin_us, span.begin_us);
    end_us = std::max(end_us, span.end_us);
  }
  const auto is_shown = [&](const Span& span) { return span.end_us >= begin_us && span.begin_us <= end_us; };
  const auto x_of = [&](double us) {
    return plot_left + plot_width * std::clamp((us - begin_us) / std::max(end_us - begin_us, 1.0), 0.0, 1.0);
  };
  std::set<std::string> lanes;
  for (const Span& span : spans) {
    if (is_shown(span)) lanes.insert(span.lane);
  }
  const auto y_of = [&](const std::string& lane) {
    return pitch * (0.5 + static_cast<double>(std::distance(lanes.begin(), lanes.find(lane))));
  };

  Drawing drawing;
  const double height = pitch * static_cast<double>(lanes.size());
  for (int tick = 0; tick <= ticks; ++tick) {
    const double us = (end_us - begin_us) * tick / ticks;
    drawing.rule(x_of(begin_us + us), 0, x_of(begin_us + us), height);
    drawing.text(x_of(begin_us + us), height + 12, "middle", fmt::format("{:.3g} ms", us / 1e3));
  }
  for (const std::string& lane : lanes) drawing.text(plot_left - 8, y_of(lane), "end", lane);
  for (const Span& span : spans) {
    if (!is_shown(span)) continue;
    const double x = x_of(span.begin_us), width = x_of(span.end_us) - x;
    drawing.box(
        x, y_of(span.lane) - 8, width - 0.4, 16, palette.at(span.frame % palette.size()),
        fmt::format("{}, frame {}: {:.3f} ms", span.name, span.frame, (span.end_us - span.begin_us) / 1e3));
    if (width > 7.0 * static_cast<double>(span.name.size()))
      drawing.text(x + 3, y_of(span.lane), "start", span.name, "#fff");
  }
  return drawing.svg(height + 24);
}

}  // namespace marey::tools
