#include "marey/tracks.hpp"

#include <opencv2/imgproc.hpp>

#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

constexpr Size small_frame{320, 240};

/// Spread over the middle of an image.
std::vector<Track> points_in(Size size, int count) {
  cv::RNG random(5);
  std::vector<Track> points(count);
  for (int id = 0; id < count; ++id) {
    points[id] = {.x = random.uniform(0.2F, 0.8F) * static_cast<float>(size.width - 1),
                  .y = random.uniform(0.2F, 0.8F) * static_cast<float>(size.height - 1),
                  .id = id};
  }
  return points;
}

Value<Tracks> constant_tracks(Graph& graph, const std::vector<Track>& tracks) {
  return graph.constant<Tracks>("tracks", {static_cast<int>(tracks.size()) + 3}, tracks);
}

Value<Pyramid> pyramid_of(Graph& graph, const cv::Mat& image) {
  return graph.add(BuildPyramid{}, constant_image(graph, image));
}

std::vector<Track> track(const Engine& engine, const cv::Mat& a, const cv::Mat& b,
                         const std::vector<Track>& points, TrackingOptions options = {}) {
  Graph graph;
  const auto moved = graph.add(TrackPoints{options}, pyramid_of(graph, a), pyramid_of(graph, b),
                               constant_tracks(graph, points));
  const Pending result = run_once(engine, graph, {moved});
  return {result.get(moved).begin(), result.get(moved).end()};
}

void check_step(const std::vector<Track>& tracks, double dx, double dy, double tolerance) {
  REQUIRE_FALSE(tracks.empty());
  for (const Track& track : tracks) {
    CHECK(track.status == track_ok);
    CHECK(std::hypot(track.dx - dx, track.dy - dy) < tolerance);
  }
}

/// Gaussian spots, drawn exactly where they lie.
cv::Mat speckle(double dx) {
  cv::RNG random(3);
  cv::Mat_<float> sum(small_frame.height, small_frame.width, 20.0F);
  for (int spot = 0; spot < 9000; ++spot) {
    const cv::Point2d centre{random.uniform(5.0, small_frame.width - 6.0) + dx,
                             random.uniform(5.0, small_frame.height - 6.0)};
    for (int i = 0; i < 81; ++i) {
      const cv::Point at = cv::Point(centre) + cv::Point(i % 9 - 4, i / 9 - 4);
      sum(at) += static_cast<float>(70 * std::exp(-std::pow(cv::norm(cv::Point2d(at) - centre), 2) / 2));
    }
  }
  return cv::Mat_<std::uint8_t>(sum);
}

}  // namespace

TEST_SUITE("motion-ops") {
  TEST_CASE("tracking agrees at every size and window, and with no points") {
    const auto check = [](Size size, int window, int count) {
      INFO(size.width, "x", size.height, ", window ", window);
      const cv::Mat image = texture(size);
      Graph graph;
      add_and_check(graph, TrackPoints{{.window_px = window, .levels = window < 9 ? 0 : 4}},
                    pyramid_of(graph, image), pyramid_of(graph, shifted(image, 0.4, -0.3)),
                    constant_tracks(graph, points_in(size, count)));
    };
    for (const Size size : awkward_sizes) check(size, 21, 65);
    for (const int window : {3, 7, 31, 63}) check(small_frame, window, 200);
    check(small_frame, 21, 0);
  }

  TEST_CASE("between identical frames every point stays where it was" *
            doctest::skip(max_device_dop().has_value())) {
    const cv::Mat image = texture(small_frame);
    for (const Engine* engine : both_engines()) {
      for (const int count : {1, 2, 65}) {
        for (int levels = 0; levels <= 4; ++levels)
          check_step(track(*engine, image, image, points_in(small_frame, count), {.levels = levels}), 0, 0,
                     1e-3);
      }
    }
  }

  TEST_CASE("a large step is found, also when the second frame is dimmed or lifted" *
            doctest::skip(max_device_dop().has_value())) {
    const cv::Mat image = texture(small_frame);
    const cv::Mat moved = shifted(image, 17.5, -11.25);
    for (const Engine* engine : both_engines()) {
      for (const cv::Mat& second : {moved, cv::Mat(moved * 0.6), cv::Mat(moved * 0.5 + 90)}) {
        check_step(track(*engine, image, second, points_in(small_frame, 50)), 17.5, -11.25, 0.08);
      }
      CHECK(track(*engine, image, moved * 0.6, points_in(small_frame, 1))[0].gain ==
            doctest::Approx(0.6).epsilon(0.01));
    }
  }

  TEST_CASE("a 0.2 px shift of fine speckle is measured within 0.03 px" *
            doctest::skip(max_device_dop().has_value())) {
    for (const Engine* engine : both_engines())
      check_step(track(*engine, speckle(0), speckle(0.2), points_in(small_frame, 100)), 0.2, 0, 0.03);
  }

  TEST_CASE("points that are outside, or are panned off an edge, end as outside" *
            doctest::skip(max_device_dop().has_value())) {
    const cv::Mat scene = texture({400, 320});
    const cv::Mat image = scene({40, 40, 320, 240});
    for (const Engine* engine : both_engines()) {
      for (const Track& ended :
           track(*engine, image, image, {{-5, -5}, {320, 240}, {NAN, 9}, {9, 1e30F}, {-INFINITY, 9}})) {
        CHECK(ended.status == track_outside);
      }
      for (const auto& [point, pan] : {std::pair{Track{2, 120}, cv::Point{6, 0}},
                                       {Track{317, 120}, {-6, 0}},
                                       {Track{160, 2}, {0, 6}},
                                       {Track{160, 237}, {0, -6}}}) {
        CHECK(track(*engine, image, scene(cv::Rect(40, 40, 320, 240) + pan), {point})[0].status ==
              track_outside);
      }
    }
  }

  TEST_CASE("a covered point and a flat one end, and the others keep their ids" *
            doctest::skip(max_device_dop().has_value())) {
    cv::Mat first = texture(small_frame);
    first({20, 160, 60, 60}) = 99;
    const cv::Mat second = first.clone();
    texture({50, 50}, 9, 0.8).copyTo(second({135, 95, 50, 50}));
    for (const Engine* engine : both_engines()) {
      const auto tracks = track(*engine, first, second,
                                {{.x = 60, .y = 60, .id = 4},
                                 {.x = 160, .y = 120, .id = 5},
                                 {.x = 260, .y = 60, .id = 6},
                                 {50, 190}});
      check_step({tracks[0], tracks[2]}, 0, 0, 0.01);
      CHECK(tracks[2].id == 6);
      CHECK(tracks[1].status != track_ok);
      CHECK(tracks[1].x == 160);
      CHECK(tracks[3].status == track_flat);
    }
  }

  TEST_CASE("the backward check ends wrong matches that would otherwise pass") {
    const auto passing = [](float most_return_px) {
      const TrackingOptions options{.least_correlation = -1, .most_return_px = most_return_px};
      return std::ranges::count(track(host_engine(), texture(small_frame, 1), texture(small_frame, 2),
                                      points_in(small_frame, 200), options),
                                track_ok, &Track::status);
    };
    CHECK(passing(0) > 100);
    CHECK(passing(1) < passing(0) / 2);
  }

  TEST_CASE("refilling agrees, keeps the live tracks, and gives new ones fresh ids and room") {
    for (const int count : {0, 1, 300, 700}) {
      auto old = points_in(small_frame, count);
      for (Track& track : old) track.status = track.id % 3 == 1 ? track_mismatch : track_ok;
      Graph graph;
      const auto [merged, next_id] =
          add_and_check(graph, RefillTracks{6}, constant_tracks(graph, old),
                        graph.add(DetectCorners{}, constant_image(graph, texture(small_frame))),
                        graph.constant<Record<int>>("id", {}, 1000));
      const Pending result = run_once(host_engine(), graph, {merged, next_id});
      std::erase_if(old, [](const Track& track) { return track.status != track_ok; });
      const auto tracks = result.get(merged);
      const int kept = static_cast<int>(old.size());
      REQUIRE(tracks.size() == count + 3);
      CHECK(result.get(next_id) == 1000 + tracks.size() - kept);
      for (int i = 0; i < tracks.size(); ++i) {
        CHECK(tracks[i].id == (i < kept ? old[i].id : 1000 + i - kept));
        const auto is_near = [&](const Track& other) {
          return std::hypot(other.x - tracks[i].x, other.y - tracks[i].y) < 6;
        };
        CHECK(std::ranges::any_of(old, is_near) == (i < kept));
      }
    }
  }
}

}  // namespace marey::test
