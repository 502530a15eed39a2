// The filters for deep images: their bodies against each other, and against OpenCV.
#include "marey/float_filters.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/geometry/rig.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// A picture with fractions, and with levels beyond 0 and 255, in a graph of its own.
template <class Pixel>
struct DeepSubject {
  explicit DeepSubject(Size size) {
    std::vector<cv::Mat> channels(std::is_same_v<Pixel, float> ? 1 : 3);
    for (int seed = 0; cv::Mat & channel : channels)
      texture(size, ++seed).convertTo(channel, CV_32F, 1.213, -20);
    cv::merge(channels, picture);
    image = graph.constant<Image<Pixel>>("image", size, as_view<Pixel>(picture));
  }

  template <class Operation, class... Others>
  cv::Mat through(const Operation& operation, const Others&... others) {
    const auto filtered = add_and_check(graph, operation, image, others...);
    const Pending result = run_once(host_engine(), graph, {filtered});
    return as_mat(result.get(filtered)).clone();
  }

  [[nodiscard]] cv::Mat grey() const {
    cv::Mat luma = picture;
    if (picture.channels() == 3) cv::cvtColor(picture, luma, cv::COLOR_BGR2GRAY);
    return luma;
  }

  cv::Mat picture;
  Graph graph;
  Value<Image<Pixel>> image;
};

template <class Check>
void for_deep_subjects(const Check& check) {
  for (const Size size : {Size{131, 97}, {13, 50}, {1, 1}}) {
    INFO(size.width, "x", size.height);
    check(DeepSubject<float>(size));
    check(DeepSubject<FloatBgr>(size));
  }
}

double largest_difference(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

}  // namespace

TEST_SUITE("filters") {
  TEST_CASE("grey, levels and Sobel of floats are OpenCV's, and equalising flattens their histogram") {
    for_deep_subjects([]<class Pixel>(DeepSubject<Pixel> subject) {
      cv::Mat expected;
      subject.grey().convertTo(expected, CV_8U);
      CHECK(largest_difference(subject.through(RoundToLevels<Pixel>{}), expected) <= 1);
      Graph& graph = subject.graph;
      const auto counts = graph.add(CountLevels<uchar>{}, graph.add(RoundToLevels<Pixel>{}, subject.image));
      const cv::Mat equalised = subject.through(EqualiseFloats<Pixel>{}, counts);

      if constexpr (std::is_same_v<Pixel, FloatBgr>) {
        CHECK(largest_difference(subject.through(FloatsToGrey{}), subject.grey()) < 1e-3);
      } else {
        cv::Mat x, y;
        cv::Sobel(subject.picture, x, CV_32F, 1, 0);
        cv::Sobel(subject.picture, y, CV_32F, 0, 1);
        cv::magnitude(x, y, expected);
        CHECK(largest_difference(subject.through(SobelFloats{}), expected) < 0.01);
        CHECK(largest_difference(subject.through(SobelFloats{gradient_y}), cv::abs(y)) < 0.01);
        // Each pixel becomes the share of those that are darker, with the rest of its own level in between.
        const auto share_below = [&](double level) {
          return 255.0 * cv::countNonZero(subject.picture < level) / static_cast<double>(equalised.total());
        };
        for (int i = 0; i < static_cast<int>(equalised.total()); i += 97) {
          const double own = subject.picture.template at<float>(i), level = std::round(own);
          if (level < 1 || level > 254) continue;
          const double wanted =
              std::lerp(share_below(level - 0.5), share_below(level + 0.5), own - level + 0.5);
          CHECK(std::abs(equalised.at<float>(i) - wanted) < 0.01);
        }
      }
    });
  }

  TEST_CASE("warping floats is OpenCV's") {
    // OpenCV rounds positions to a 32nd of a pixel, which this map keeps to.
    const Homography map{{0.75F, 0.125F, -2.5F, -0.25F, 1.125F, 0.5F, 0, 0, 1}};
    for_deep_subjects([&]<class Pixel>(DeepSubject<Pixel> subject) {
      cv::Mat expected;
      cv::warpPerspective(subject.picture, expected, cv::Matx33f(map.h), subject.picture.size(),
                          cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
      const auto homography = subject.graph.template constant<Record<Homography>>("map", {}, map);
      CHECK(largest_difference(subject.through(Warp<Pixel>{.is_inverse = true}, homography), expected) <
            0.01);
    });
  }

  TEST_CASE("resizing and blurring floats is OpenCV's, with nothing rounded") {
    for_deep_subjects([]<class Pixel>(DeepSubject<Pixel> subject) {
      const auto [width, height] = subject.image.shape;
      cv::Mat expected;
      cv::resize(subject.picture, expected, {pieces(2 * width, 5), pieces(height, 3)}, 0, 0, cv::INTER_AREA);
      CHECK(largest_difference(subject.through(Resize<Pixel>{{expected.cols, expected.rows}}), expected) <
            0.01);
      cv::resize(subject.picture, expected, {2 * width, height + 3}, 0, 0, cv::INTER_LINEAR);
      CHECK(largest_difference(subject.through(Resize<Pixel>{{expected.cols, expected.rows}}), expected) <
            0.01);
      cv::GaussianBlur(subject.picture, expected, {13, 13}, 2);
      CHECK(largest_difference(subject.through(GaussianBlur<Pixel>{2}), expected) < 0.01);
    });
  }

  TEST_CASE("undistorting floats takes each pixel from where the lens put it") {
    for_deep_subjects([]<class Pixel>(DeepSubject<Pixel> subject) {
      const Size size = subject.image.shape;
      const double focal = size.width + size.height;
      const Camera camera = make_camera(
          size, {focal, focal, 0.5 * (size.width - 1), 0.5 * (size.height - 1), 0, {0.4, 0, 0, 0}, false}, {},
          {});
      const std::vector<SourcePoint> table = undistortion_table(camera);
      Graph& graph = subject.graph;
      const cv::Mat by_formula =
          subject.through(Undistort<Pixel>{}, graph.constant<Record<Camera>>("camera", {}, camera));
      const cv::Mat by_table = subject.through(
          Remap<Pixel>{}, graph.constant<Image<SourcePoint>>(
                              "table", size, ImageView<const SourcePoint>{table.data(), size}));
      CHECK(largest_difference(by_formula, by_table) < 0.02);

      // OpenCV rounds places to a 32nd of a pixel.
      cv::Mat expected;
      cv::undistort(subject.picture, expected,
                    cv::Matx33f(camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1),
                    std::vector{0.4, 0.0, 0.0, 0.0});
      CHECK(cv::norm(by_formula, expected, cv::NORM_L1) /
                static_cast<double>(expected.total() * expected.channels()) <
            0.5);
    });
  }

  TEST_CASE("the bilateral filter and diffusion of floats are those of bytes, without the rounding") {
    for_deep_subjects([]<class Pixel>(DeepSubject<Pixel> subject) {
      using Bytes = std::conditional_t<std::is_same_v<Pixel, float>, uchar, Bgr>;
      cv::Mat bytes;
      subject.picture.convertTo(bytes, CV_8U);
      bytes.convertTo(subject.picture, CV_32F);
      Graph& graph = subject.graph;
      subject.image = graph.template constant<Image<Pixel>>("whole", subject.image.shape,
                                                            as_view<Pixel>(subject.picture));
      const auto in_bytes = graph.constant<Image<Bytes>>("bytes", subject.image.shape, as_view<Bytes>(bytes));
      const auto check = [&](const auto& for_floats, const auto& for_bytes) {
        const auto rounded = graph.add(for_bytes, in_bytes);
        cv::Mat expected;
        const Pending result = run_once(host_engine(), graph, {rounded});
        as_mat(result.get(rounded)).convertTo(expected, CV_32F);
        CHECK(largest_difference(subject.through(for_floats), expected) < 0.51);
      };
      check(Bilateral<Pixel>{2, 30}, Bilateral<Bytes>{2, 30});
      check(Diffuse<Pixel>{1}, Diffuse<Bytes>{1});
    });
  }
}

}  // namespace marey::test
