// Filled gaps, and the report on a trial.
#include <set>

#include "engine/biomechanics/gait.hpp"
#include "engine/body/gap_filler.hpp"
#include "tests/io/export/exports.hpp"
#include "tests/support/keypoint_scene.hpp"
#include "tests/support/trial_files.hpp"

namespace marey::test {
namespace {

std::vector<body::PoseRow> filled(const body::Body& body, const std::vector<body::PoseRow>& rows,
                                  double max_gap_s) {
  std::vector<body::PoseRow> result;
  body::GapFiller filler(body, max_gap_s, [&](const body::PoseRow& row) { result.push_back(row); });
  for (const body::PoseRow& row : rows) filler.add(row);
  filler.finish();
  REQUIRE(result.size() == rows.size());
  return result;
}

/// A foot stands for 60% of a stride of 1.2 s, in which the walker covers 1.3 m of the floor or of a belt.
/// The left heel strikes at 0.3 s, and its steps are 0.1 m longer than the right's.
std::vector<biomechanics::GaitSample> made_up_walk(Vec3 ahead, float belt_speed, float bounce_m) {
  std::vector<biomechanics::GaitSample> samples;
  for (int frame = 0; frame < 300; ++frame) {
    const auto time_s = static_cast<float>(frame / rate);
    const float strides = (time_s - 0.3F) / 1.2F,
                height = 0.9F - bounce_m * std::cos(4 * half_turn * strides);
    biomechanics::GaitSample sample{
        frame, time_s, (1.3F / 1.2F - belt_speed) * time_s * ahead + Vec3{0, 0, height}, height, ahead};
    for (const int side : {0, 1}) {
      const float phase = strides + 0.5F * static_cast<float>(side), within = phase - std::floor(phase);
      const float lead =
          within < 0.6F ? 0.39F - 1.3F * within : 0.39F * std::cos(half_turn * (1 - within) / 0.4F);
      sample.heels[side] = (lead + (side == 0 ? 0.05F : 0)) * ahead - Vec3{0, 0, height};
      sample.toes[side] = sample.heels[side] + 0.2F * ahead;
    }
    std::tie(sample.leg_m, sample.is_upright) = std::pair(0.85F, true);
    samples.push_back(sample);
  }
  return samples;
}

}  // namespace

TEST_SUITE("export") {
  TEST_CASE_FIXTURE(
      Exports, "short gaps are filled near the true motion, and long ones and those at the ends are not") {
    const auto all = tumbling(60);
    auto rows = all;
    const std::set<int> short_gaps{10, 11, 12, 13, 14, 17, 40}, others{0, 1, 25, 26, 27, 28, 29, 30, 59};
    for (const std::set<int>& gaps : {short_gaps, others}) {
      for (const int gap : gaps) rows[gap] = {rows[gap].frame, rows[gap].time_s};
    }
    const auto result = filled(body, rows, 0.1);
    for (int i = 0; i < std::ssize(rows); ++i) {
      INFO("frame ", i);
      CHECK(result[i].frame == i);
      CHECK(result[i].is_filled == short_gaps.contains(i));
      CHECK(result[i].confidence == rows[i].confidence);
      REQUIRE(result[i].state.has_value() == !others.contains(i));
      if (result[i].state)
        CHECK(mm_apart(body.joints(*result[i].state), body.joints(*all[i].state)) <
              (result[i].is_filled ? 25 : 1e-3));
    }
    CHECK(std::ranges::none_of(filled(body, rows, 0), &body::PoseRow::is_filled));
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "--fill-gaps marks what it fills in every file that can, and the report shades it") {
    people = {[](double time_s) {
      const bool is_hidden = (time_s > 1 && time_s < 1.3) || (time_s > 2 && time_s < 2.8);
      return is_hidden ? std::nullopt : std::optional(uneven_walker(time_s));
    }};
    write_files(110);
    CHECK_SAYS(track("--fill-gaps 0.4 --smooth 6 --out out.mot --out 'a<b>.html'"),
               "the poses are interpolated in frames 3");
    const auto rows = read_number_table(*this / "out.csv", {"filled", "confidence", "pelvis_x"});
    CHECK(rows.at(36).cells[0] == 1);
    CHECK(rows.at(36).cells[1] == 0);
    CHECK(std::abs(rows.at(36).cells[2].value() - uneven_walker(36 / keypoint_rate)[0].x) < 0.05);
    CHECK(rows.at(20).cells[0] == 0);
    CHECK(rows.at(75).cells[0] == 0);
    CHECK_FALSE(rows.at(75).cells[2]);
    CHECK(read_mot(*this / "out.mot").at("filled").at(36) == 1);

    const std::string html = contents(*this / "a<b>.html");
    CHECK_SAYS(html, "<h1>a&#60;b&#62;</h1>");
    CHECK_SAYS(html, "<rect class=\"filled\"");
    CHECK_SAYS(html, "<rect class=\"missing\"");
    CHECK(html.find("nan") == std::string::npos);
  }

  TEST_CASE_FIXTURE(
      Exports, "the report shades a doubtful limb only in its own plots, and bears a trial without poses") {
    auto rows = tumbling(50);
    for (body::PoseRow& row : rows) row.limb_confidence = {row.frame / 10 == 2 ? 0.1F : 1, 1, 1, 1};
    const auto bands = [&] {
      const std::string html = contents(save("a.html", rows));
      const std::regex band("<rect class=\"doubtful\"");
      return std::distance(std::sregex_iterator(html.begin(), html.end(), band), std::sregex_iterator());
    };
    CHECK(bands() == 2);
    rows[40].confidence = 0.5F;
    CHECK(bands() == 12);
    rows.erase(rows.begin() + 5, rows.begin() + 15);
    CHECK_SAYS(contents(save("a.html", rows)), "<rect class=\"missing\"");
    CHECK_SAYS(contents(*this / "a.html"), "<p>40 frames");
    CHECK_SAYS(contents(save("a.html", {})), "Nobody was found");
    CHECK_SAYS(contents(save("a.html", tumbling(1))), "does not walk");
  }

  TEST_CASE("steps are found in any direction, on the floor and on a treadmill, but not in a run") {
    for (const auto& [ahead, belt_speed] :
         {std::pair{Vec3{1, 0, 0}, 0.0F}, {Vec3{-0.6F, 0.8F, 0}, 1.3F / 1.2F}}) {
      const biomechanics::Gait gait = biomechanics::find_gait(made_up_walk(ahead, belt_speed, 0.02F));
      REQUIRE(gait.steps.size() == 10);
      for (int i = 0; const biomechanics::Step& step : gait.steps) {
        CHECK(step.is_left == (i % 2 == 0));
        CHECK(std::abs(step.heel_strike.frame - (15 + 30 * i)) <= 1);
        if (i < 9) CHECK(std::abs(step.toe_off.value().frame - (51 + 30 * i)) <= 1);
        ++i;
      }
      CHECK(gait.steps_per_minute() == doctest::Approx(100).epsilon(0.01));
      CHECK(std::abs(gait.mean_step_length_m(true) - 0.7) < 0.02);
      CHECK(std::abs(gait.mean_step_length_m(false) - 0.6) < 0.02);
    }
    CHECK(biomechanics::find_gait(made_up_walk({1, 0, 0}, 0, -0.04F)).steps.empty());
  }
}

}  // namespace marey::test
