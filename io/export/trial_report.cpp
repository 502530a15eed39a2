// One page on a trial: its joint angles over time, and its steps if the person walks.
#include <fmt/format.h>

#include "engine/biomechanics/gait.hpp"
#include "engine/biomechanics/opensim_angles.hpp"
#include "engine/body/ground.hpp"
#include "engine/body/segments.hpp"
#include "engine/body/thresholds.hpp"
#include "io/export/motion_output.hpp"
#include "io/export/svg_plot.hpp"
#include "io/text.hpp"

namespace marey::io {
namespace {

using biomechanics::Step;

constexpr auto report_style = R"(
body{font:14px/1.4 system-ui,sans-serif;color:#222;background:#fff;max-width:900px;margin:20px auto;padding:0 12px}
h1{font-size:21px;margin:0}h2{font-size:16px;margin:16px 0 4px}p{margin:4px 0}
.plots{display:grid;grid-template-columns:1fr 1fr}.cycles{grid-template-columns:1fr 1fr 1fr}
svg path{fill:none;stroke-width:1.4;stroke-linejoin:round}.cycles path{stroke-width:1}svg .grid{stroke:#ddd;stroke-width:.7}
.label{font-size:10px;fill:#666}.title{font-size:12px;font-weight:600}
.left{stroke:#d9730d;color:#b85c00}.right{stroke:#1f6fd0;color:#1f6fd0}.both{stroke:#333}
.doubtful{fill:#f9d9d9;background:#f9d9d9}.missing{fill:#e2e2e2;background:#e2e2e2}.filled{fill:#fbf0b5;background:#fbf0b5}
table{border-collapse:collapse;font-variant-numeric:tabular-nums}th,td{padding:1px 12px;text-align:right}
th{border-bottom:1px solid #999}@media print{body{margin:0;font-size:11px;print-color-adjust:exact}})";

enum class Trust { sure, doubtful, filled, missing };
constexpr std::array trust_classes{"", "doubtful", "filled", "missing"};

struct ReportedAngle {
  const char* title;
  int coordinate;  ///< A `SideCoordinate` if it has limbs.
  int first_limb;  ///< Of the two that it depends on, in the order of their confidences.
};

constexpr int no_limb = -1, arms = 0, legs = 2;
constexpr std::array<ReportedAngle, 10> reported_angles{
    {{"Hip flexion", biomechanics::hip_flexion, legs},
     {"Hip adduction", biomechanics::hip_adduction, legs},
     {"Knee flexion", biomechanics::knee_angle, legs},
     {"Hip rotation, inward", biomechanics::hip_rotation, legs},
     {"Ankle dorsiflexion", biomechanics::ankle_angle, legs},
     {"Lumbar extension", biomechanics::lumbar_extension, no_limb},
     {"Pelvic tilt, backward", biomechanics::pelvis_tilt, no_limb},
     {"Pelvic list, right side down", biomechanics::pelvis_list, no_limb},
     {"Arm flexion", biomechanics::arm_flex, arms},
     {"Elbow flexion", biomechanics::elbow_flex, arms}}};

class TrialReport final : public MotionOutput {
 public:
  TrialReport(const Path& path, const body::Body& body, double frame_rate)
      : MotionOutput(path), body_(body), frame_rate_(frame_rate) {}

  void begin(const body::Ground& ground) override {
    up_ = ground.up;
    solver_.emplace(body_, body::y_up_from_rig(ground));
  }

  void write(const body::PoseRow& row) override {
    // Frames that the camera dropped are shown as missing.
    const double step_s = 1 / frame_rate_;
    if (!times_s_.empty() && row.time_s - times_s_.back() > 3.5 * step_s) {
      write({row.frame, times_s_.back() + step_s});
      times_s_.push_back(row.time_s - step_s);
      rows_.push_back(rows_.back());
      ++drops_;
    }
    times_s_.push_back(row.time_s);
    Row& own = rows_.emplace_back(Row{row.is_filled                                    ? Trust::filled
                                      : !row.state                                     ? Trust::missing
                                      : row.confidence < body::thresholds.poor_overlap ? Trust::doubtful
                                                                                       : Trust::sure,
                                      row.limb_confidence});
    own.degrees.fill(NAN);
    if (!row.state) return;
    std::ranges::transform((*solver_)(*row.state), own.degrees.begin(),
                           [](double angle) { return angle / degree; });
    gait_samples_.push_back(biomechanics::GaitSample::of(body_, row, up_));
    height_m_ = height_m_ > 0 ? height_m_ : body_.height(*row.state);

    // The model's tilt and list are about the room's axes. These are about the person's, whichever way they
    // face.
    const Quaternion root = body::root_orientation(*row.state);
    const Vec3 ahead = rotated(root, {1, 0, 0}), left = rotated(root, {0, 1, 0});
    own.degrees[biomechanics::pelvis_tilt] =
        std::atan2(dot(ahead, up_), dot(cross(ahead, left), up_)) / degree;
    own.degrees[biomechanics::pelvis_list] = std::asin(std::clamp(dot(left, up_), -1.0F, 1.0F)) / degree;
  }

  void close() override {
    const biomechanics::Gait gait = biomechanics::find_gait(gait_samples_);
    append(fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{0}</title><style>{1}</style></head><body>
<h1>{0}</h1>
{2}{3}{4}</body></html>
)",
                       escape_markup(decode_text(path().stem().string())), report_style, summary(),
                       angle_plots(gait), walking(gait)));
    TextOutput::close();
  }

 private:
  struct Row {
    Trust trust;
    std::array<float, 4> limb_confidence;
    std::array<float, std::tuple_size_v<biomechanics::Coordinates>> degrees{};
  };

  [[nodiscard]] std::string summary() const {
    if (gait_samples_.empty()) return "<p>Nobody was found.</p>\n";
    const auto count = [&](Trust trust) { return std::ranges::count(rows_, trust, &Row::trust); };
    return fmt::format(
        "<p>{} frames over {:.2f} s, of a person {:.2f} m tall. Frames that are <span "
        "class=\"doubtful\">doubtful</span>: "
        "{}; <span class=\"filled\">filled in</span>: {}; <span class=\"missing\">without a pose</span>: {}. "
        "A plot is "
        "also shaded where its own limbs are doubtful.{}</p>\n",
        std::ssize(rows_) - 2 * drops_, times_s_.back() - times_s_.front(), height_m_, count(Trust::doubtful),
        count(Trust::filled), count(Trust::missing) - 2 * drops_,
        drops_ > 0 ? " Where the camera dropped frames, it is shaded as without a pose." : "");
  }

  [[nodiscard]] std::vector<double> curve_of(const ReportedAngle& angle, bool is_left) const {
    const int coordinate = angle.first_limb == no_limb
                               ? angle.coordinate
                               : biomechanics::coordinate_of(
                                     static_cast<biomechanics::SideCoordinate>(angle.coordinate), is_left);
    std::vector<double> values;
    for (const Row& row : rows_) values.push_back(row.degrees[coordinate]);
    return values;
  }

  /// It includes 0, and spans 20 degrees at least, so that noise does not look like motion.
  [[nodiscard]] SvgPlot::Range range_of(const ReportedAngle& angle) const {
    SvgPlot::Range range{0, 0};
    for (const bool is_left : {true, false}) {
      for (const double value : curve_of(angle, is_left))
        range = {std::min(range.min, value), std::max(range.max, value)};
    }
    const double lack = std::max(20 - (range.max - range.min), 0.0);
    return {range.min - lack / 2, range.max + lack / 2};
  }

  void shade(const ReportedAngle& angle, SvgPlot& plot) const {
    const auto trust_in = [&](std::size_t i) {
      const auto& limbs = rows_[i].limb_confidence;
      const bool has_poor_limb =
          angle.first_limb != no_limb && std::min(limbs[angle.first_limb], limbs[angle.first_limb + 1]) <
                                             body::thresholds.poor_limb_confidence;
      return rows_[i].trust == Trust::sure && has_poor_limb ? Trust::doubtful : rows_[i].trust;
    };
    const auto boundary_before = [&](std::size_t i) {
      return (times_s_[std::max<std::size_t>(i, 1) - 1] + times_s_[std::min(i, rows_.size() - 1)]) / 2;
    };
    for (std::size_t first = 0, end = 0; first < rows_.size(); first = end) {
      while (end < rows_.size() && trust_in(end) == trust_in(first)) ++end;
      if (trust_in(first) != Trust::sure)
        plot.add_band({boundary_before(first), boundary_before(end)},
                      trust_classes.at(static_cast<std::size_t>(trust_in(first))));
    }
  }

  [[nodiscard]] std::string angle_plots(const biomechanics::Gait& gait) const {
    if (gait_samples_.empty()) return "";
    std::string html = fmt::format(
        "<h2>Joint angles</h2>\n<p>In degrees, as in OpenSim's Rajagopal model: <span "
        "class=\"left\">left</span> and "
        "<span class=\"right\">right</span>.{}</p>\n<div class=\"plots\">\n",
        gait.steps.empty() ? "" : " Ticks are heel strikes.");
    for (const ReportedAngle& angle : reported_angles) {
      SvgPlot plot(angle.title, {times_s_.front(), times_s_.back()}, " s", range_of(angle), 450);
      shade(angle, plot);
      plot.add_line(times_s_, curve_of(angle, false), angle.first_limb == no_limb ? "both" : "right");
      if (angle.first_limb != no_limb) plot.add_line(times_s_, curve_of(angle, true), "left");
      for (const Step& step : gait.steps)
        plot.add_tick(step.heel_strike.time_s, step.is_left ? "left" : "right");
      html += plot.svg();
    }
    return html + "</div>\n";
  }

  /// Each stride from a heel strike to that foot's next, over one another.
  [[nodiscard]] std::string cycle_plot(const ReportedAngle& angle, std::span<const Step> steps) const {
    SvgPlot plot(fmt::format("{} over the stride", angle.title), {0, 100}, "%", range_of(angle), 300);
    const std::array curves{curve_of(angle, false), curve_of(angle, true)};
    for (std::size_t i = 0; i + 2 < steps.size(); ++i) {
      if (!steps[i + 1].duration_s || !steps[i + 2].duration_s) continue;
      const double begin_s = steps[i].heel_strike.time_s, end_s = steps[i + 2].heel_strike.time_s;
      const auto first = std::ranges::lower_bound(times_s_, begin_s);
      std::vector<double> percents(first, std::ranges::upper_bound(times_s_, end_s));
      for (double& time_s : percents) time_s = 100 * (time_s - begin_s) / (end_s - begin_s);
      plot.add_line(
          percents,
          std::span(curves[steps[i].is_left ? 1 : 0]).subspan(first - times_s_.begin(), percents.size()),
          steps[i].is_left ? "left" : "right");
    }
    return plot.svg();
  }

  static std::string table_of(std::span<const Step> steps) {
    std::string html =
        "<table><tr><th>foot</th><th>heel strike, frame</th><th>s</th><th>toe-off, frame</th><th>s</th>"
        "<th>step length, m</th><th>step time, s</th></tr>\n";
    for (const auto& [is_left, strike, toe_off, length_m, is_vaulted, duration_s, is_doubtful] : steps) {
      html += fmt::format(
          R"(<tr{0}><td class="{1}">{1}</td><td>{2}</td><td>{3:.3f}</td>{4}<td>{5:.2f}</td><td>{6}</td></tr>)"
          "\n",
          is_doubtful ? R"( class="doubtful")" : "", is_left ? "left" : "right", strike.frame, strike.time_s,
          toe_off ? fmt::format("<td>{}</td><td>{:.3f}</td>", toe_off->frame, toe_off->time_s)
                  : "<td></td><td></td>",
          length_m, duration_s ? fmt::format("{:.3f}", *duration_s) : "");
    }
    return html + "</table>\n";
  }

  [[nodiscard]] std::string walking(const biomechanics::Gait& gait) const {
    constexpr std::size_t max_shown_steps = 10;
    if (gait.steps.empty())
      return "<h2>Walking</h2>\n<p>The person does not walk for three steps in a row.</p>\n";
    const std::string table = table_of(gait.steps);
    return fmt::format(
        "<h2>Walking</h2>\n<p>{} steps. Cadence: <b>{:.1f}</b> steps a minute. Step length: <b>{:.2f}</b> m "
        "left and "
        "<b>{:.2f}</b> m right.</p>\n<div class=\"plots cycles\">\n{}{}{}</div>\n{}",
        gait.steps.size(), gait.steps_per_minute(), gait.mean_step_length_m(true),
        gait.mean_step_length_m(false), cycle_plot(reported_angles[0], gait.steps),
        cycle_plot(reported_angles[2], gait.steps), cycle_plot(reported_angles[4], gait.steps),
        gait.steps.size() > max_shown_steps
            ? "<details><summary>Heel strikes and toe-offs</summary>\n" + table + "</details>\n"
            : table);
  }

  body::Body body_;
  double frame_rate_;
  std::ptrdiff_t drops_ = 0;  ///< Each has two rows, at its ends.
  Vec3 up_{};
  std::optional<biomechanics::InverseKinematics> solver_;
  std::vector<double> times_s_;
  std::vector<Row> rows_;
  std::vector<biomechanics::GaitSample> gait_samples_;
  float height_m_ = 0;
};

}  // namespace

std::unique_ptr<MotionOutput> open_trial_report(const Path& path, const body::Body& body, double frame_rate) {
  return std::make_unique<TrialReport>(path, body, frame_rate);
}

}  // namespace marey::io
