#include "jobs/calibration/quality_layers.hpp"

#include <fmt/format.h>

#include "engine/geometry/median.hpp"

namespace marey::jobs {
namespace {

constexpr int cells_along_longer_side = 12;

/// Most corners of a picture stay uncovered even in a good calibration.
constexpr double doubtful_coverage = 0.25;

struct Quality {
  std::vector<cv::Mat> covered;  ///< For each camera, cells that are 255 where it saw a point.
  Residuals residuals;
  FactTable table{"Calibration", {"camera", "error", "in rig", "covered"}};
};

cv::Mat covered_cells(const Camera& camera, const std::vector<SeenPoint>& seen) {
  const int side = pieces(std::max(camera.width, camera.height), cells_along_longer_side);
  cv::Mat cells = cv::Mat::zeros(pieces(camera.height, side), pieces(camera.width, side), CV_8U);
  const auto cell_of = [](double pixel, int pixels, int count) {
    return std::clamp(static_cast<int>((pixel + 0.5) * count / pixels), 0, count - 1);
  };
  for (const SeenPoint& point : seen)
    cells.at<std::uint8_t>(cell_of(point.at_px[1], camera.height, cells.rows),
                           cell_of(point.at_px[0], camera.width, cells.cols)) = 255;
  return cells;
}

FactTable::Row row_of(const Calibration& result, std::size_t view, const cv::Mat& cells) {
  std::map<std::int64_t, std::pair<double, int>> by_frame;
  double squares = 0;
  for (const SeenPoint& point : result.seen[view]) {
    squares += point.error_px.dot(point.error_px);
    by_frame[point.frame].first += point.error_px.dot(point.error_px);
    ++by_frame[point.frame].second;
  }
  const double coverage = cv::mean(cells)[0] / 255;
  const double rms_px =
      std::sqrt(squares / static_cast<double>(std::max<std::size_t>(result.seen[view].size(), 1)));
  FactTable::Row row{
      {result.rig.names[view], fmt::format("{:.2f} px", rms_px),
       view < result.rms_in_rig_px.size() ? fmt::format("{:.2f} px", result.rms_in_rig_px[view]) : "",
       fmt::format("{:.0f}%", 100 * coverage)},
      coverage < doubtful_coverage ? "saw little of its picture" : ""};
  const auto worst = std::ranges::max_element(
      by_frame, {}, [](const auto& frame) { return frame.second.first / frame.second.second; });
  if (worst != by_frame.end()) row.frame = worst->first;
  return row;
}

Quality quality_of(const Calibration& result) {
  constexpr std::size_t max_points_in_a_view = 3000;
  Quality quality;
  std::vector<float> lengths_px{0.01F};
  for (std::size_t view = 0; view < result.seen.size(); ++view) {
    const std::vector<SeenPoint>& seen = result.seen[view];
    quality.table.rows.push_back(
        row_of(result, view, quality.covered.emplace_back(covered_cells(result.rig.cameras[view], seen))));
    for (std::size_t i = 0; i < seen.size(); i += 1 + seen.size() / max_points_in_a_view) {
      const cv::Vec2f at = seen[i].at_px, error = seen[i].error_px;
      quality.residuals.items.push_back({static_cast<int>(view), {at[0], at[1]}, {error[0], error[1]}});
      lengths_px.push_back(std::hypot(error[0], error[1]));
    }
  }
  // A usual error comes out at about a hundredth of the picture's width.
  const float usual_px = std::max(median(lengths_px), 0.01F);
  const float wanted = static_cast<float>(result.rig.cameras.front().width) / 100 / usual_px;
  for (const float factor : {2.0F, 5.0F, 10.0F, 20.0F, 50.0F, 100.0F}) {
    if (factor < wanted) quality.residuals.magnification = factor;
  }
  quality.residuals.large_px = 3 * usual_px;
  quality.table.note = fmt::format(
      "Errors are drawn {:g} times as long, and orange above {:.2g} px. Click a camera for its worst frame.",
      quality.residuals.magnification, quality.residuals.large_px);
  return quality;
}

}  // namespace

void add_quality_layers(Definition& job, const std::shared_ptr<const Calibration>& result) {
  const auto known = std::make_shared<std::optional<Quality>>();
  const auto quality = [=]() -> const Quality& {
    return *known ? **known : known->emplace(quality_of(*result));
  };
  const auto coverage = [=](const Frame& /*frame*/, const Content* /*earlier*/) {
    Raster raster{.kind = ImageKind::validity, .owner = known};
    for (const cv::Mat& cells : quality().covered)
      raster.planes.push_back({cells.data, {cells.cols, cells.rows}});
    return raster;
  };
  job.add_output("coverage", {.layer = coverage},
                 shown_layer("dark where a camera saw no point, so its lens is a guess there"));
  job.add_output(
      "errors",
      {.layer = [=](const Frame& /*frame*/, const Content* /*earlier*/) { return quality().residuals; },
       .table = [=](const Frame& /*frame*/) { return quality().table; }},
      shown_layer("of all frames: from where a point was seen towards where the fit puts it"));
}

}  // namespace marey::jobs
