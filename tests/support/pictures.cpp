#include "tests/support/pictures.hpp"

#include <opencv2/imgproc.hpp>

namespace marey::test {

cv::Mat texture(Size size, int seed, double sigma) {
  cv::RNG random(seed);
  cv::Mat sum(size.height, size.width, CV_32F, 128.0);
  for (const double scale : {sigma, 3 * sigma, 9 * sigma}) {
    cv::Mat noise(sum.size(), CV_32F);
    random.fill(noise, cv::RNG::NORMAL, 0, 80 * scale);
    cv::GaussianBlur(noise, noise, {}, scale);
    sum += noise;
  }
  cv::Mat image;
  sum.convertTo(image, CV_8U);
  return image;
}

cv::Mat colour_texture(Size size, int seed, double sigma) {
  cv::Mat picture;
  cv::merge(
      std::array{texture(size, seed, sigma), texture(size, seed + 1, sigma), texture(size, seed + 2, sigma)},
      picture);
  return picture;
}

cv::Mat warped(const cv::Mat& image, const cv::Matx33d& to_from) {
  cv::Mat result;
  cv::warpPerspective(image, result, to_from, image.size(), cv::INTER_LANCZOS4, cv::BORDER_REFLECT);
  return result;
}

cv::Mat shifted(const cv::Mat& image, double dx, double dy) {
  return warped(image, {1, 0, dx, 0, 1, dy, 0, 0, 1});
}

cv::Mat checkerboard(Size size, int square) {
  cv::Mat_<std::uint8_t> board(size.height, size.width);
  board.forEach([square](std::uint8_t& pixel, const int* at) {
    pixel = (at[0] / square + at[1] / square) % 2 == 0 ? 30 : 220;
  });
  return board;
}

std::string with_exif_orientation(std::string jpeg, int orientation) {
  std::string exif(
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0",
      36);
  exif[exif.find('?')] = static_cast<char>(orientation);
  return jpeg.insert(2, exif);
}

}  // namespace marey::test
