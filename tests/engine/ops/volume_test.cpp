#include "engine/depth/neighbours.hpp"
#include "engine/ops/stereo.hpp"
#include "engine/ops/surfaces.hpp"
#include "engine/ops/sweep.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/layered_scene.hpp"

namespace marey::test {
namespace {

/// Where all is texture, the planes are the same, and the totals agree as closely as single costs do.
struct SweepOfTexture : ops::SweepPlanes {
  static constexpr auto within_one = Agreement::statistical(1, 0.99);
  static constexpr std::array agreement{
      Agreement::statistical(0, 0.99), within_one, within_one, within_one, within_one, within_one};
};

/// Semi-global matching as the textbook has it, on truncated absolute differences of single pixels.
std::vector<int> plain_totals(const cv::Mat& left, const cv::Mat& right, int levels, Smoothness smoothness) {
  const int width = left.cols, height = left.rows;
  std::vector<int> totals(left.total() * levels), path(totals.size());
  const std::array<cv::Point, 8> ways{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {-1, 1}, {1, -1}}};
  for (const cv::Point way : std::span(ways).first(smoothness.paths)) {
    for (int i = 0; i < width * height; ++i) {
      const cv::Point at(way.x < 0 ? width - 1 - i % width : i % width,
                         way.y < 0 ? height - 1 - i / width : i / width);
      const cv::Point from = at - way;
      const int own = (at.y * width + at.x) * levels;
      for (int d = 0; d < levels; ++d) {
        path[own + d] =
            2 * std::min(std::abs(left.at<uchar>(at) - right.at<uchar>(at.y, std::max(at.x - d, 0))), 30);
        if (cv::Rect(0, 0, width, height).contains(from)) {
          const int* before = &path[(from.y * width + from.x) * levels];
          const int edge = std::abs(left.at<uchar>(at) - left.at<uchar>(from));
          int best = INT_MAX;
          for (int e = 0; e < levels; ++e) {
            const int jump = std::max(smoothness.step, 16 * smoothness.jump / (16 + edge));
            best = std::min(best, before[e] + (e == d ? 0 : std::abs(e - d) == 1 ? smoothness.step : jump));
          }
          path[own + d] += best - *std::min_element(before, before + levels);
        }
        totals[own + d] += path[own + d];
      }
    }
  }
  return totals;
}

}  // namespace

TEST_SUITE("depth") {
  TEST_CASE("aligning rows undoes a shift, a roll and a zoom, and no offset changes no pixel") {
    const auto aligned = [](const cv::Mat& image, RowOffset offset) {
      Graph graph;
      const auto value = add_and_check(graph, ops::AlignRows{}, constant_image(graph, image),
                                       graph.constant<Record<RowOffset>>("offset", {}, offset));
      const Pending result = run_once(host_engine(), graph, {value});
      return as_mat(result.get(value)).clone();
    };
    for (const Size size : awkward_sizes) {
      CHECK(cv::norm(aligned(texture(size), {}), texture(size), cv::NORM_INF) == 0);
      const cv::Mat plain(size.height, size.width, CV_8U, 77);
      CHECK(cv::norm(aligned(plain, {-2.5F, 0.02F, 0.01F}), plain, cv::NORM_INF) == 0);
      aligned(texture(size), {1.3F, -0.02F, 0.01F});
    }
    const cv::Mat image = texture({201, 101});
    const cv::Matx33d centred(1, 0, -100, 0, 1, -50, 0, 0, 1),
        offset(1.01, -0.02, 0, 0.02, 1.01, 1.5, 0, 0, 1);
    const cv::Mat error = aligned(warped(image, centred.inv() * offset * centred), {1.5F, 0.02F, 0.01F});
    const cv::Rect inside(8, 8, 185, 85);
    CHECK(cv::norm(error(inside), image(inside), cv::NORM_L1) / inside.area() < 1.5);
  }

  TEST_CASE("blocks are found near the coarse disparity and far from it") {
    for (const Size size : {Size{161, 59}, {8, 8}, {400, 9}}) {
      for (const float coarse : {5.0F, -20.0F}) {
        Graph graph;
        const cv::Mat guess(size.height / 4, size.width / 4, CV_32F, coarse);
        cv::Mat noise(size.height, size.width, CV_8U);
        cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
        const Size small{guess.cols, guess.rows};
        const auto blocks = add_and_check(
            graph, ops::MatchBlocks{-40, 60}, constant_image(graph, noise),
            constant_image(graph, shifted(noise, -21, 0)),
            graph.constant<Image<float>>("coarse", small, ImageView<const float>{guess.ptr<float>(), small}));
        const Pending result = run_once(host_engine(), graph, {blocks});
        for (int column = 3; column < blocks.shape.width - 1; ++column) {
          CHECK(result.get(blocks)(column, 0).disparity == 21);
          CHECK(result.get(blocks)(column, 0).distance == 0);
        }
      }
    }
  }

  TEST_CASE("stereo's two bodies agree, with every cost and aggregation, and in bands") {
    const auto search = [](int levels, int paths, int memory_mb = 1024) {
      return ops::VolumeSearch{levels, {paths, 24, 127}, memory_mb};
    };
    for (const auto& [size, op] : std::vector<std::pair<Size, ops::MatchStereo>>{
             {{33, 7}, {{census_cost, 1, 0, 2}, search(37, 8)}},
             {{10, 10}, {{ncc_cost, 2, -3, 2}, search(16, 4)}},
             {{1, 1}, {{sad_cost, 0, 0, 4}, search(1, 0)}},
             {{161, 119}, {{census_cost, 1, 0, 2}, search(129, 4, 2)}},
             {{161, 119}, {{ncc_cost, 7, 2, 4}, search(16, 0)}},
             {{33, 7}, {{gradient_cost, 1, -2, 2}, search(37, 4)}},
             {{161, 119}, {{gradient_cost, 4, 0, 4}, search(70, 0)}},
             {{16, 300}, {{sad_cost, 4, -5, 4}, search(16, 8)}},
             {{120, 5}, {{census_cost, 1, 0, 2}, search(1024, 4)}}}) {
      CAPTURE(op.search.levels);
      Graph graph;
      const auto left = constant_image(graph, texture(size));
      const auto picks =
          add_and_check(graph, op, left, constant_image(graph, shifted(texture(size), -3.3, 0) * 0.8));
      const auto [disparity, confidence] =
          add_and_check(graph, ops::CheckDisparity{op.cost.first_disparity}, frozen(graph, picks));
      const auto matched = frozen(graph, disparity);
      const auto smooth = frozen(graph, add_and_check(graph, ops::MedianDisparity{}, matched, left));
      const auto [samples, links, greys, weights] =
          add_and_check(graph, ops::SampleSurfaces{}, matched, confidence, smooth, left);
      const auto planes =
          add_and_check(graph, ops::FitAffine{4, 0.03F}, frozen(graph, samples), frozen(graph, links));
      add_and_check(graph, ops::SnapToSurfaces{-5, 100}, smooth, left, frozen(graph, weights),
                    frozen(graph, planes), greys);
    }
  }

  TEST_CASE("picks are those of textbook semi-global matching") {
    constexpr int levels = 19;
    const cv::Mat left = texture({45, 21}), right = shifted(left, -4.5, 0.7);
    for (const int paths : {4, 8}) {
      const Smoothness smoothness{paths, 9, 127};
      Graph graph;
      const auto picks = graph.add(ops::MatchStereo{{sad_cost, 0, 0, 2}, {levels, smoothness}},
                                   constant_image(graph, left), constant_image(graph, right));
      const Pending result = run_once(host_engine(), graph, {picks});
      const std::vector<int> totals = plain_totals(left, right, levels, smoothness);
      int equal = 0;
      for (int i = 0; i < left.rows * left.cols; ++i) {
        const auto first = totals.begin() + i * levels, best = std::min_element(first, first + levels);
        equal += result.get(picks).data[i].level == best - first && result.get(picks).data[i].total == *best
                     ? 1
                     : 0;
      }
      CHECK(equal == left.rows * left.cols);
    }
  }

  TEST_CASE("bands keep to their memory, and keep every row once") {
    for (const Size size : {Size{1920, 1080}, {16384, 16384}, {7, 3}}) {
      for (const ops::VolumeSearch search :
           {ops::VolumeSearch{128, {4}, 1024}, {1024, {8}, 1024}, {40, {0}, 16}}) {
        int next = 0;
        for (const Band& band : search.bands(size)) {
          REQUIRE(band.first_kept == std::exchange(next, band.first_kept + band.kept_rows));
          REQUIRE((band.top <= band.first_kept && next <= band.top + band.rows &&
                   band.top + band.rows <= size.height));
          REQUIRE(1.0 * band.rows * size.width * search.levels * (2 + search.smoothness.paths) / 2 <=
                  1048576.0 * search.memory_mb);
        }
        CHECK(next == size.height);
      }
    }
  }

  TEST_CASE("the sweep's two bodies agree, through lenses and on views of unequal sizes") {
    for (const auto& [size, k1, radius, count, levels] :
         {std::tuple{Size{19, 17}, -0.1, 1, 3, 5}, {{161, 119}, 0.0, 2, 4, 37}, {{90, 50}, 0.1, 4, 2, 16}}) {
      CAPTURE(size.width);
      std::vector<Size> sizes(count, size);
      sizes.back() = {size.width + 6, size.height - 2};
      const auto views = host_engine().allocate<GreySet>(ImageSetShape(sizes));
      std::vector<Camera> cameras;
      for (int i = 0; i < count; ++i) {
        Camera& camera = cameras.emplace_back(
            LayeredScene::camera_at(sizes[i], 0.15 * i * (i % 2 == 0 ? -1 : 1), 0.03 * i, k1));
        LayeredScene::seen_by(camera).image.copyTo(as_mat(views.view()[i]));
        camera.pixel_offset = static_cast<int>(views.shape.offset_of(i));
      }
      Graph graph;
      const auto images = graph.constant<GreySet>("views", views.shape, GreySet::ConstView(views.view()));
      const Sweep sweep{0.25F, 0.35F / static_cast<float>(levels), count};
      const auto picks = add_and_check(graph, SweepOfTexture{{sweep, radius, {levels, {4, 8, 127}, 1}}},
                                       images, graph.constant<Array<Camera>>("cameras", count, cameras));
      add_and_check(graph, ops::DepthOfPicks{{sweep, 100, 40}}, frozen(graph, picks), images);
    }
  }
}

}  // namespace marey::test
