#include "io/value_range.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"

namespace marey::io {
namespace {

/// Beyond this, a float stands for "no data", as NaN does.
constexpr float max_float_value = 1e30F;

/// How far stuck pixels, pure black and pure white may extend the content's range, as a share of its span.
constexpr double outlier_reach = 0.25;

constexpr double max_stuck_share = 0.003;

ValueRange union_of(ValueRange a, ValueRange b) {
  return {std::min(a.black, b.black), std::max(a.white, b.white)};
}

/// The minimum and maximum of the values for which `counts` is true. If there are none, black is above white.
template <class Number, class Counts>
ValueRange extremes_of(const cv::Mat& image, const Counts& counts) {
  constexpr Number lowest = std::numeric_limits<Number>::lowest(),
                   highest = std::numeric_limits<Number>::max();
  Number low = highest, high = lowest;
  for (int y = 0; y < image.rows; ++y) {
    for (const Number value : std::span(image.ptr<Number>(y), image.cols * image.channels())) {
      low = std::min(low, counts(value) ? value : highest);
      high = std::max(high, counts(value) ? value : lowest);
    }
  }
  return {static_cast<double>(low), static_cast<double>(high)};
}

/// The range of all of a frame's values, and that of its content, which leaves out outliers. The second is
/// computed only if the first exceeds `known`.
template <class Number>
std::pair<ValueRange, ValueRange> ranges_of(const cv::Mat& frame, double white, ValueRange known) {
  constexpr bool is_float = std::is_floating_point_v<Number>;
  const auto is_data = [](Number value) {
    return !is_float || std::abs(static_cast<float>(value)) < max_float_value;
  };
  const ValueRange all = extremes_of<Number>(frame, is_data);
  if (union_of(all, known) == known) return {all, known};

  // The median removes hot and dead pixels and columns, and keeps small objects.
  cv::Mat content;
  cv::medianBlur(frame, content, 3);

  // Also remove black borders, saturated areas and missing data, with a margin in which they blend into the
  // picture.
  if (is_float || all.black <= 0 || all.white >= white) {
    const cv::Mat values = frame.reshape(1);
    cv::Mat is_blank = (values == 0) | (values == white);
    if (is_float) is_blank |= ~(cv::abs(values) < max_float_value);
    is_blank = is_blank.reshape(frame.channels());
    cv::dilate(is_blank, is_blank, cv::Mat(), {-1, -1}, 2);
    content.reshape(1).setTo(0, is_blank.reshape(1));
  }
  ValueRange kept = extremes_of<Number>(content, [](Number value) { return value != 0; });

  // Bright points that are too many to be faults of the sensor are particles or stars.
  const double limit = kept.white + outlier_reach * kept.span();
  if (kept.span() > 0 && all.white > limit) {
    const cv::Mat values = frame.reshape(1);
    const cv::Mat is_bright = (values > limit) & (values <= all.white) & (values != white);
    if (cv::countNonZero(is_bright) > max_stuck_share * static_cast<double>(values.total())) {
      cv::Scalar mean, deviation;
      cv::meanStdDev(values, mean, deviation, is_bright);
      kept.white = std::min(mean[0] + 2 * deviation[0], all.white);
    }
  }
  return {all, kept};
}

}  // namespace

DeepFormat DeepFormat::of(int type) {
  switch (type) {
    case CV_8S:
      return {type, INT8_MAX};
    case CV_16U:
      return {type, UINT16_MAX};
    case CV_16S:
      return {type, INT16_MAX};
    case CV_32S:
      return {type, INT32_MAX};
    default:
      return {type, 1};
  }
}

bool DeepFormat::is_float() const { return type == CV_32F || type == CV_64F; }

void RangeMeter::add(const cv::Mat& frame) {
  if (frame.depth() == CV_8U) return;

  ValueRange all, content;
  if (frame.depth() == CV_16U) {
    std::tie(all, content) = ranges_of<std::uint16_t>(frame, format_.white, content_);
  } else {
    cv::Mat floats;
    frame.convertTo(floats, CV_32F);
    std::tie(all, content) = ranges_of<float>(floats, format_.white, content_);
  }
  all_ = union_of(all_, all);
  content_ = union_of(content_, content);
}

ValueRange RangeMeter::range(double margin) const {
  if (is_blank()) return {0, std::max(format_.white, all_.white)};
  ValueRange used = all_;
  if (content_.span() > 0) {
    const double reach = outlier_reach * content_.span();
    used = {std::max(all_.black, content_.black - reach), std::min(all_.white, content_.white + reach)};
  }
  for (const double white : {1.0, 255.0, format_.white}) {
    if (used.black >= 0 && used.white <= white && used.span() >= white / 2) return {0, white};
  }
  const double room = margin * used.span();
  const double black = used.black >= 0 ? std::max(used.black - room, 0.0) : used.black - room;
  if (format_.is_float()) return {black, used.white + room};
  return {std::floor(black), std::ceil(std::min(used.white + room, std::max(format_.white, used.white)))};
}

double share_outside(const cv::Mat& frame, DeepFormat format, ValueRange range) {
  constexpr int samples_a_side = 64;
  cv::Mat_<double> samples;
  cv::Mat few;
  cv::resize(frame, few, {samples_a_side, samples_a_side}, 0, 0, cv::INTER_NEAREST);
  few.reshape(1).convertTo(samples, CV_64F);
  const auto outside = std::count_if(samples.begin(), samples.end(), [&](double value) {
    return (value < range.black || value > range.white) && value != 0 && value != format.white &&
           std::abs(value) < max_float_value;
  });
  return static_cast<double>(outside) / static_cast<double>(samples.total());
}

void to_8_bits(const cv::Mat& pixels, ValueRange range, ImageView<std::uint8_t> grey, ImageView<Bgr> colour) {
  cv::Mat bytes = pixels;
  if (pixels.depth() != CV_8U) {
    const double gain = 255 / range.span();
    // A float far out of range would overflow on its way to a byte, and turn black as NaN does.
    cv::Mat bounded = pixels.reshape(1);
    if (pixels.depth() >= CV_32S) {
      bounded = bounded.clone();
      bounded.setTo(range.white, bounded > range.white);
    }
    bounded.reshape(pixels.channels()).convertTo(bytes, CV_8U, gain, -range.black * gain);
  }
  const bool is_grey = bytes.channels() == 1;
  if (grey.data != nullptr && is_grey) bytes.copyTo(as_mat(grey));
  if (grey.data != nullptr && !is_grey) cv::cvtColor(bytes, as_mat(grey), cv::COLOR_BGR2GRAY);
  if (colour.data != nullptr && is_grey) cv::cvtColor(bytes, as_mat(colour), cv::COLOR_GRAY2BGR);
  if (colour.data != nullptr && !is_grey) bytes.copyTo(as_mat(colour));
}

}  // namespace marey::io
