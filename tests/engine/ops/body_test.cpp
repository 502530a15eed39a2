#include <numeric>
#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/spans.h"
#include "engine/body/fit.hpp"
#include "engine/body/joint_error.hpp"
#include "engine/ops/body_costs.hpp"
#include "engine/ops/body_cues.hpp"
#include "engine/ops/particles.hpp"
#include "engine/ops/swarm.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/overlap.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/walker_views.hpp"

namespace marey::test {
namespace {

constexpr uint whole_body = (1U << limb_count) - 1;

/// The start of a tracker's graph, with constants for its inputs.
struct Scene : WalkerViews {
  explicit Scene(int views, BodyKind kind = BodyKind::capsules) : WalkerViews(views, kind) {}

  Value<Batch> scatter(int count, float noise = 2) {
    return graph.add(ops::ProposePoses{{around_prediction, count, whole_body, noise, 0, 0, 0, 1}}, model,
                     pose, graph.constant<Batch>("poses", {1, body.model.dof_count}, 0.0F), zeros(1),
                     graph.constant<ops::Survivors>("survivors", 2, std::array{0, 0}));
  }
  Value<Batch> spheres_of(const Value<Batch>& poses) {
    return graph.add(ops::PlaceParts{body.model.part_count, cuboids}, model, pose, poses);
  }
  Value<Batch> zeros(int count) { return graph.constant<Batch>("zeros", {count, 1}, 0.0F); }
  auto aim(int rows) { return graph.add(ops::AimViews{setup.up, rows}, pixels, cameras, pose); }

  /// As a constant, so that every instruction set starts from the same bytes.
  Value<Batch> frozen(const Value<Batch>& batch) {
    const Pending result = run_once(host_engine(), graph, {batch});
    return graph.constant<Batch>("frozen", batch.shape, result.get(batch));
  }

  /// Costs that differ from particle to particle, the same on every instruction set.
  Value<Batch> random_costs(int count) {
    costs.resize(BatchShape{count}.stride());
    cv::RNG(count).fill(costs, cv::RNG::UNIFORM, 0.1, 0.2);
    return graph.constant<Batch>("costs", {count, 1}, Batch::ConstView{{count, 1}, costs.data()});
  }
  Value<ops::Survivors> random_survivors(int count) {
    std::vector<int> indices(count + 1);
    cv::RNG(count).fill(indices, cv::RNG::UNIFORM, 0, count);
    return graph.constant<ops::Survivors>("survivors", count + 1, indices);
  }

  bool cuboids = body.kind == BodyKind::cuboids;
  std::vector<float> costs;
  Graph graph;
  Value<GreySet> pixels = graph.constant<GreySet>("images", images.shape, images.view());
  Value<Array<Camera>> cameras =
      graph.constant<Array<Camera>>("cameras", images.shape.count(), setup.cameras);
  Value<Record<BodyModel>> model = graph.constant<Record<BodyModel>>("model", {}, body.model);
  Value<Record<BodyState>> pose = graph.constant<Record<BodyState>>("pose", {}, state);
};

float first_of(const Graph& graph, const Value<Batch>& batch) {
  const Pending result = run_once(host_engine(), graph, {batch});
  return result.get(batch)(0);
}

/// The span cost the slow way: every pixel against every disc along every part.
double rasterised_cost(const Pending& result, const Value<Batch>& spheres, int particle,
                       const Value<GreyImage>& aimed, const Value<Array<Aim>>& aims) {
  const auto balls = result.get(spheres);
  double foreground = 0;
  double wrong = 0;
  for (int view = 0; view < aims.shape; ++view) {
    cv::Mat_<std::uint8_t> body(aimed_side, aimed_side, std::uint8_t{0});
    for (int ball = 0; ball < balls.fields / 4; ball += 2) {
      const auto a =
          aimed_disc(&result.get(aims)[view], math::load_sphere(&balls(particle), balls.stride(), ball));
      const auto b =
          aimed_disc(&result.get(aims)[view], math::load_sphere(&balls(particle), balls.stride(), ball + 1));
      for (int step = 0; step <= 100; ++step) {
        const double t = step / 100.0;
        const cv::Point2d centre{std::lerp(a.centre.x, b.centre.x, t) - 0.5,
                                 std::lerp(a.centre.y, b.centre.y, t) - 0.5};
        const double radius = std::lerp(a.radius, b.radius, t);
        for (int i = 0; i < 41 * 41; ++i) {
          const cv::Point at = cv::Point(centre) + cv::Point(i % 41 - 20, i / 41 - 20);
          if (cv::norm(cv::Point2d(at) - centre) < radius) body(at) = 1;
        }
      }
    }
    for (int i = 0; i < aimed_side * aimed_side; ++i) {
      const int coverage = result.get(aimed).row(view * aimed_side)[i];
      if (coverage == unseen_pixel) continue;
      foreground += coverage;
      wrong += body(i) != 0 ? spill_tenths * (254 - coverage) / 10 : coverage;
    }
  }
  return wrong / foreground;
}

}  // namespace

TEST_SUITE("body-ops") {
  TEST_CASE("the cue images agree") {
    for (const auto& [views, rows] : {std::pair{1, 8}, {3, 77}, {2, int{aimed_side}}}) {
      Scene s(views);
      const auto aimed =
          std::get<0>(add_and_check(s.graph, ops::AimViews{s.setup.up, rows}, s.pixels, s.cameras, s.pose));
      const Pending result = run_once(host_engine(), s.graph, {aimed});
      const auto fixed = constant_image(s.graph, as_mat(result.get(aimed)));
      add_and_check(s.graph, ops::BuildSpanTables{}, fixed);
      if (rows == aimed_side)
        add_and_check(s.graph, ops::MeasureEdgeDistances{}, fixed,
                      constant_image(s.graph, texture(aimed.shape)));
    }
  }

  TEST_CASE("an aimed view has the subject upright in its middle, and marks what the camera does not see") {
    Scene s(1);
    const auto aimed = std::get<0>(s.aim(aimed_side));
    const Pending result = run_once(host_engine(), s.graph, {aimed});
    const cv::Mat pixels = as_mat(result.get(aimed));
    const cv::Rect box = cv::boundingRect(cv::Mat((pixels > 127) & (pixels != unseen_pixel)));
    CHECK(box.height == doctest::Approx(int{aimed_side} / 1.5).epsilon(0.06));
    CHECK(box.contains({aimed_side / 2, aimed_side / 2}));
    CHECK(pixels.at<std::uint8_t>(0, 0) == unseen_pixel);
  }

  TEST_CASE("edge distances are those of OpenCV's distance transform") {
    cv::Mat silhouette = cv::Mat::zeros(aimed_side, aimed_side, CV_8U);
    cv::circle(silhouette, {150, 170}, 60, 254, cv::FILLED);
    Graph graph;
    const auto distances = graph.add(ops::MeasureEdgeDistances{}, constant_image(graph, silhouette),
                                     constant_image(graph, silhouette * 0));
    const Pending result = run_once(host_engine(), graph, {distances});
    const cv::Mat found = as_mat(result.get(distances));
    CHECK(cv::countNonZero(found == 0) == doctest::Approx(400).epsilon(0.1));
    cv::Mat expected;
    cv::distanceTransform(found != 0, expected, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    CHECK(cv::norm(found, cv::Mat_<std::uint8_t>(cv::min(expected.mul(expected), edge_reach * edge_reach)),
                   cv::NORM_INF) == 0);
  }

  TEST_CASE("every kind of proposal agrees, keeps the best first, and moves only its limbs") {
    for (const int count : {1, 67, 200}) {
      for (const int kind :
           {around_prediction, around_survivors, around_best, around_mean, probe_steps, newton_steps}) {
        INFO("kind ", kind, ", count ", count);
        Scene s(1);
        const auto old = s.scatter(75);
        const auto survivors = s.random_survivors(75);
        const uint limbs = count == 67 ? 1U << limb_left_arm : whole_body;
        const auto poses =
            add_and_check(s.graph, ops::ProposePoses{{kind, count, limbs, 0.5F, 0.4F, 1, 0.3F, 1, 9}},
                          s.model, s.pose, old, s.random_costs(75), survivors);
        const Pending result = run_once(host_engine(), s.graph, {poses, old});
        for (int dof = 0; dof < poses.shape.fields; ++dof) {
          const Dof& d = s.body.model.dofs[dof];
          const auto [least, most] = std::ranges::minmax(std::span(&result.get(poses)(0, dof), count));
          CHECK((least >= d.least && most <= d.most));
          CHECK((least < most) == (count > 1 && (limbs >> d.limb & 1) != 0));
        }
      }
    }
  }

  TEST_CASE("kinematics, priors and both likelihoods agree") {
    for (const auto& [count, views] : {std::pair{1, 1}, {37, 3}, {130, 9}}) {
      for (const BodyKind kind : {BodyKind::capsules, BodyKind::cones, BodyKind::cuboids}) {
        Scene s(views, kind);
        const auto poses = s.scatter(count, 4);
        const auto spheres = add_and_check(s.graph, ops::PlaceParts{s.body.model.part_count, s.cuboids},
                                           s.model, s.pose, poses);
        const auto costs =
            add_and_check(s.graph, ops::CheckPoses{{10, 1e-3F, 0.1F}}, s.model, s.pose, poses, spheres);
        const auto [aimed, aims] = s.aim(kind == BodyKind::capsules ? 50 : aimed_side);
        add_and_check(s.graph, ops::ScoreSpans{s.cuboids}, spheres, aims,
                      s.graph.add(ops::BuildSpanTables{}, aimed), costs);
        if (count == 1) {
          add_and_check(s.graph, ops::ProjectSkeleton{s.cuboids}, spheres, s.cameras);
          add_and_check(s.graph, ops::CountFit{}, s.model, spheres, aims, aimed);
        }
        if (kind == BodyKind::capsules) continue;
        const auto cones = add_and_check(s.graph, ops::ProjectCones{s.cuboids}, spheres, aims);
        add_and_check(s.graph, ops::ScoreSilhouettes{}, cones, aimed, costs);
        add_and_check(s.graph, ops::ScoreEdges{}, cones,
                      s.graph.add(ops::MeasureEdgeDistances{}, aimed, aimed), costs);
      }
    }
  }

  TEST_CASE("the span cost is that of rasterising") {
    Scene s(2);
    const auto spheres = s.spheres_of(s.scatter(6, 5));
    const auto [aimed, aims] = s.aim(aimed_side);
    const auto costs =
        s.graph.add(ops::ScoreSpans{}, spheres, aims, s.graph.add(ops::BuildSpanTables{}, aimed), s.zeros(6));
    const Pending result = run_once(host_engine(), s.graph, {costs, spheres, aimed, aims});
    for (int particle = 0; particle < 6; ++particle) {
      CHECK(std::abs(result.get(costs)(particle) - rasterised_cost(result, spheres, particle, aimed, aims)) <
            0.005);
    }
  }

  TEST_CASE("the counted fit and the span cost are those of the drawn body, with cuboids too") {
    for (const BodyKind kind : {BodyKind::capsules, BodyKind::cuboids}) {
      Scene s(1, kind);
      const auto spheres = s.spheres_of(s.scatter(1));
      const auto [aimed, aims] = s.aim(aimed_side);
      const auto counts = s.graph.add(ops::CountFit{}, s.model, spheres, aims, aimed);
      const auto drawn = s.graph.add(ops::ProjectSkeleton{s.cuboids}, spheres, s.cameras);
      const auto cost = s.graph.add(ops::ScoreSpans{s.cuboids}, spheres, aims,
                                    s.graph.add(ops::BuildSpanTables{}, aimed), s.zeros(1));
      const Pending result = run_once(host_engine(), s.graph, {counts, drawn, cost});
      body::Overlap overlap;
      overlap.add(kind, result.get(drawn), s.images.view()[0]);
      const body::Fit fit(result.get(counts));
      CHECK(fit.overlap > 0.4);
      CHECK(std::abs(fit.overlap - overlap.intersection_over_union()) < 0.04);
      CHECK(std::abs(fit.mismatch - result.get(cost)(0)) < 0.06);
    }
  }

  TEST_CASE("a swarm's steps agree, its leader is the cheapest so far, and it gathers round that") {
    for (const int count : {1, 67, 600}) {
      Scene s(1);
      const auto scattered = s.scatter(count), fixed = s.frozen(scattered), costs = s.random_costs(count);
      const auto nobody = s.graph.constant<Batch>("nobody", {1, scattered.shape.fields}, 0.0F);
      const auto [leader, least] = add_and_check(s.graph, ops::ChooseLeader{}, fixed, costs, nobody,
                                                 s.graph.constant<Batch>("dear", {1, 1}, 1.0F));
      const auto kept =
          std::get<0>(add_and_check(s.graph, ops::ChooseLeader{}, fixed, costs, nobody, s.zeros(1)));
      auto swarm = std::tuple{scattered, nobody};
      for (uint move = 0; move < 12; ++move) {
        const ops::MoveSwarm step{{0.3F, 0.5F, 1.5F, move > 0 ? 1 : 0, move}};
        const auto [poses, memory] = swarm;
        const auto paid =
            s.graph.constant<Batch>("ever less", {count, 1}, 1.0F / static_cast<float>(move + 1));
        swarm = move < 2 ? add_and_check(s.graph, step, s.model, s.pose, poses, paid, memory, leader)
                         : s.graph.add(step, s.model, s.pose, poses, paid, memory, leader);
      }
      const auto gathered = std::get<0>(swarm);
      const Pending result = run_once(host_engine(), s.graph, {scattered, leader, least, kept, gathered});
      const auto best =
          static_cast<int>(std::min_element(s.costs.begin(), s.costs.begin() + count) - s.costs.begin());
      CHECK(result.get(least)(0) == s.costs[best]);
      CHECK(result.get(leader)(0, 7) == result.get(scattered)(best, 7));
      CHECK(result.get(kept)(0, 7) == 0);
      const auto spread_of = [&](const Value<Batch>& poses) {
        float sum = 0;
        for (int i = 0; i < count; ++i)
          sum += std::abs(result.get(poses)(i, 7) - result.get(scattered)(best, 7));
        return sum;
      };
      CHECK(spread_of(gathered) <= 0.05 * spread_of(scattered));
    }
  }

  TEST_CASE("arms in front of the trunk cost less where the picture has edges, and others cost nothing") {
    for (const int count : {1, 67, 600}) {
      Scene s(3);
      const auto spheres = s.frozen(s.spheres_of(s.scatter(count, 6)));
      std::array<std::vector<float>, 2> costs;
      for (const int is_speckled : {0, 1}) {
        std::vector<Bgr> pixels(s.images.shape.pixels());
        if (is_speckled == 1)
          cv::randu(as_mat(ImageView<Bgr>{pixels.data(), {static_cast<int>(pixels.size()), 1}}), 0, 256);
        const auto colours = s.graph.constant<ColourSet>("colours", s.images.shape,
                                                         ColourSet::ConstView{pixels.data(), s.images.shape});
        const auto scored = add_and_check(s.graph, ops::ScoreArmEdges{}, s.model, spheres, s.cameras, colours,
                                          s.zeros(count));
        const Pending result = run_once(host_engine(), s.graph, {scored});
        costs.at(is_speckled).assign(&result.get(scored)(0), &result.get(scored)(0) + count);
      }
      CHECK(std::ranges::min(costs[0]) >= 0);
      if (count == 1) continue;
      CHECK(std::ranges::max(costs[0]) > 0.005);
      CHECK(std::reduce(costs[1].begin(), costs[1].end()) <
            -0.5 * std::reduce(costs[0].begin(), costs[0].end()));
    }

    Scene away(3);
    away.state.values[2] += 50;
    away.pose = away.graph.constant<Record<BodyState>>("out of view", {}, away.state);
    const std::vector<Bgr> black(away.images.shape.pixels());
    const auto colours = away.graph.constant<ColourSet>(
        "colours", away.images.shape, ColourSet::ConstView{black.data(), away.images.shape});
    CHECK(first_of(away.graph,
                   away.graph.add(ops::ScoreArmEdges{}, away.model, away.spheres_of(away.scatter(1)),
                                  away.cameras, colours, away.zeros(1))) == 0);
  }

  TEST_CASE("the paper's likelihoods rise as the body leaves the subject") {
    std::array<float, 2> last{};
    for (const float offset : {0.0F, 0.15F, 0.6F}) {
      Scene s(4, BodyKind::cones);
      const auto [aimed, aims] = s.aim(aimed_side);
      s.state.values[0] += offset, s.state.values[1] += offset;
      s.pose = s.graph.constant<Record<BodyState>>("moved", {}, s.state);
      const auto cones = s.graph.add(ops::ProjectCones{}, s.spheres_of(s.scatter(1)), aims);
      const std::array errors{
          first_of(s.graph, s.graph.add(ops::ScoreSilhouettes{}, cones, aimed, s.zeros(1))),
          first_of(s.graph, s.graph.add(ops::ScoreEdges{}, cones,
                                        s.graph.add(ops::MeasureEdgeDistances{}, aimed, aimed), s.zeros(1)))};
      CHECK((errors[0] > last[0] + 0.1F && errors[1] > last[1] + 0.1F));
      last = errors;
    }
  }

  TEST_CASE("a pose is penalised for passing a limit and for crossing its shanks, and not otherwise") {
    const auto penalty = [](int joint, int axis, float angle) {
      Scene s(1, BodyKind::cones);
      BatchShape shape{1, s.body.model.dof_count};
      std::vector<float> values(Batch::bytes(shape) / sizeof(float));
      const Batch::View pose{shape, values.data()};
      for (int dof = 0; dof < shape.fields; ++dof) pose(0, dof) = s.state.values[dof];
      pose(0, s.body.model.joints[s.body.landmarks.at(joint).joint].angles[axis].value) = angle;
      const auto poses = s.graph.constant<Batch>("pose", shape, Batch::ConstView(pose));
      return first_of(s.graph,
                      s.graph.add(ops::CheckPoses{{10, 0, 0}}, s.model, s.pose, poses, s.spheres_of(poses)));
    };
    CHECK(penalty(body::left_leg + 1, 1, 0.5F) == 0);
    CHECK(penalty(body::left_leg + 1, 1, -0.5F) > 1);
    CHECK(penalty(body::left_leg, 0, -0.3F) > 0.02);
  }

  TEST_CASE("resampling agrees, names the best, and leaves the share of survivors that was asked for") {
    for (const int count : {1, 8, 200, 2001}) {
      Scene s(1);
      const auto survivors = add_and_check(s.graph, ops::Resample{0.2F}, s.random_costs(count));
      const Pending result =
          run_once(max_device_dop() ? host_engine() : device_engine(), s.graph, {survivors});
      const auto cost = std::span(s.costs).first(count);
      CHECK(result.get(survivors)[0] == std::ranges::min_element(cost) - cost.begin());

      std::vector<double> copies(count);
      for (const int particle : result.get(survivors).subspan(1)) ++copies.at(particle);
      if (count >= 200)
        CHECK(count / cv::norm(copies, cv::NORM_L2SQR) == doctest::Approx(0.2).epsilon(0.015));
    }
  }

  TEST_CASE("the estimate agrees, and the next state has the joints of the chosen particle") {
    for (const bool averages : {true, false}) {
      Scene s(1);
      const auto [next, estimate] =
          add_and_check(s.graph, ops::EstimatePose{averages}, s.pose, s.scatter(50), s.random_survivors(50));
      const Pending result = run_once(host_engine(), s.graph, {next, estimate});
      BodyState chosen = s.state;
      for (int dof = 0; dof < estimate.shape.fields; ++dof) chosen.values[dof] = result.get(estimate)(0, dof);
      CHECK(body::joint_error({{.joints = s.body.joints(result.get(next))}},
                              {{.joints = s.body.joints(chosen)}})
                .all_mm < 0.1);
      CHECK(result.get(next).values[root_turn] == 0);
      CHECK(result.get(next).key != s.state.key);
    }
  }
}

}  // namespace marey::test
