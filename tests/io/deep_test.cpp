// Images of more than 8 bits, TIFF stacks and interlaced video.
#include <tiffio.h>

#include <numeric>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/io/clips.hpp"

namespace marey::test {
namespace {

/// Uses every grey level from 0 to 255, in patches that a median keeps.
cv::Mat level_ramp() {
  cv::Mat_<uchar> small(16, 16);
  std::iota(small.begin(), small.end(), 0);
  cv::Mat ramp;
  cv::resize(small, ramp, {64, 64}, 0, 0, cv::INTER_NEAREST);
  return ramp;
}

cv::Mat deepened(const cv::Mat& levels, int type, io::ValueRange range) {
  cv::Mat deep;
  levels.convertTo(deep, type, range.span() / 255, range.black);
  return deep;
}

io::ValueRange range_used_by(const cv::Mat& image) {
  io::RangeMeter meter(io::DeepFormat::of(image.depth()));
  meter.add(image);
  return meter.range();
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE("a deep image is scaled by the range that it uses") {
    const Folder folder;
    const cv::Mat ramp = level_ramp();
    cv::Mat colour_ramp;
    cv::cvtColor(ramp, colour_ramp, cv::COLOR_GRAY2BGR);
    for (const auto& [name, type, range] : {std::tuple{"a.png", CV_16U, io::ValueRange{0, 4080}},
                                            {"a.pgm", CV_16U, {7700, 7955}},
                                            {"a.tif", CV_16S, {-1000, 1040}},
                                            {"a.tif", CV_32F, {293.15, 310}},
                                            {"a.tif", CV_64F, {-1e-3, 1e-3}},
                                            {"a.pfm", CV_32F, {0, 1}}}) {
      INFO(std::string(name), " of type ", type);
      cv::imwrite(folder / name, deepened(ramp, type, range));
      const Clip clip = read_clip(folder / name);
      REQUIRE(clip.error == "");
      CHECK(cv::norm(clip.frames.at(0), ramp, cv::NORM_INF) == 0);
      CHECK_SAYS(clip.messages,
                 fmt::format("{}: values from {} to {} are scaled", name, range.black, range.white));
    }
    cv::imwrite(folder / "colour.png", deepened(colour_ramp, CV_16U, {300, 1320}));
    CHECK(cv::norm(read_clip(folder / "colour.png").frames.at(0), ramp, cv::NORM_INF) == 0);
  }

  TEST_CASE("stuck pixels, black borders and missing data do not take the range") {
    cv::Mat thermal = deepened(level_ramp(), CV_16U, {7700, 7900});
    thermal.at<ushort>(20, 20) = 60000;
    thermal.col(33).setTo(12);
    cv::copyMakeBorder(thermal, thermal, 8, 8, 0, 0, cv::BORDER_CONSTANT, 0);
    thermal({0, 0, 20, 6}).setTo(65535);
    CHECK(range_used_by(thermal) == io::ValueRange{7650, 7950});

    cv::Mat floats = deepened(level_ramp(), CV_32F, {20, 40});
    floats({30, 30, 9, 9}).setTo(NAN);
    floats({10, 30, 9, 9}).setTo(INFINITY);
    floats({50, 30, 9, 9}).setTo(-FLT_MAX);
    CHECK(range_used_by(floats) == io::ValueRange{20, 40});
    cv::Mat levels(floats.size(), CV_8U);
    io::to_8_bits(floats, {20, 40}, as_view(levels), {});
    CHECK(
        (levels.at<uchar>(34, 34) == 0 && levels.at<uchar>(34, 14) == 255 && levels.at<uchar>(34, 54) == 0));

    cv::Mat particles = deepened(level_ramp(), CV_16U, {100, 355});
    for (int i = 0; i < static_cast<int>(particles.total()); i += 67) particles.at<ushort>(i) = 3000 + i / 2;
    CHECK(range_used_by(particles) == io::ValueRange{100, 5043});

    // Images that fill a usual range keep their look, and a mask stays one.
    CHECK(range_used_by(deepened(level_ramp(), CV_16U, {9000, 60000})) == io::ValueRange{0, 65535});
    CHECK(range_used_by(deepened(level_ramp(), CV_32F, {20, 230})) == io::ValueRange{0, 255});
    CHECK(range_used_by(deepened(level_ramp() > 100, CV_16U, {0, 1})) == io::ValueRange{0, 1});
  }

  TEST_CASE("a whole clip has one scale, whichever of its frames are read") {
    const Folder folder;
    std::filesystem::create_directory(folder / "in");
    constexpr int length = 100;
    const auto frame_at = [](int frame) {  // It begins black, and grows brighter.
      return frame == 0 ? cv::Mat(cv::Mat::zeros(64, 64, CV_16U))
                        : deepened(level_ramp(), CV_16U, {0, 510.0 * frame / 99});
    };
    std::vector<cv::Mat> frames;
    for (int frame = 0; frame < length; ++frame)
      cv::imwrite(folder / fmt::format("in/{}.png", frame), frames.emplace_back(frame_at(frame)));
    cv::imwrite(folder / "stack.tif", frames);
    ffmpeg(folder, "-i in/%d.png -c:v ffv1 sixteen.mkv");
    ffmpeg(folder, "-i in/%d.png -pix_fmt gray16le -f rawvideo raw");
    ffmpeg(folder, "-f rawvideo -pix_fmt gray12le -s 64x64 -i raw -c:v ffv1 twelve.mkv");
    for (const char* name : {"in", "stack.tif", "sixteen.mkv", "twelve.mkv"}) {
      CAPTURE(std::string(name));
      const Clip clip = read_clip(folder / name);
      REQUIRE(clip.frames.size() == length);
      CHECK_SAYS(clip.messages, "values from 0 to 510 ");
      for (const int frame : {0, 1, 50, 99})
        CHECK(cv::norm(clip.frames[frame], deepened(frames[frame], CV_8U, {0, 127.5}), cv::NORM_INF) <= 1);
      check_seeks(folder / name, {70, 3});
    }
  }

  TEST_CASE("one bright frame in hundreds is within the clip's range") {
    const Folder folder;
    std::vector frames(300, deepened(level_ramp(), CV_16U, {1000, 1255}));
    frames[103] = deepened(level_ramp(), CV_16U, {2000, 3020});
    cv::imwrite(folder / "flash.tif", frames);
    CHECK_SAYS(read_clip(folder / "flash.tif").messages, "values from 1000 to 3020 ");
  }

  TEST_CASE("a stack whose pages are not just its frames is refused") {
    const Folder folder;
    const auto read_described = [&](const std::string& description, int pages) {
      TIFF* file = TIFFOpen((folder / "a.tif").c_str(), "w");
      std::array<std::uint8_t, 400> row{};
      for (int page = 0; page < pages; ++page) {
        for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 400},
                                         {TIFFTAG_IMAGELENGTH, 1},
                                         {TIFFTAG_BITSPERSAMPLE, 8},
                                         {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}})
          TIFFSetField(file, tag, value);
        TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
        TIFFWriteScanline(file, row.data(), 0);
        TIFFWriteDirectory(file);
      }
      TIFFClose(file);
      if (pages == 1) resize_file(folder / "a.tif", 9000);
      return read_clip(folder / "a.tif");
    };
    CHECK(read_described("ImageJ=1.11a\nimages=6\nchannels=6\n", 6).frames.size() == 6);
    CHECK(read_described(R"(<OME><Pixels SizeC="1" SizeT="6" SizeZ="1" PhysicalSizeZ="2.0"/></OME>)", 6)
              .frames.size() == 6);
    CHECK_SAYS(read_described("ImageJ=1.11a\nimages=6\nchannels=2\nframes=3\n", 6).error, "hyperstack");
    CHECK_SAYS(read_described(R"(<OME><Pixels SizeC="2" SizeT="3" SizeZ="1"/></OME>)", 6).error,
               "hyperstack");
    CHECK_SAYS(read_described("ImageJ=1.11a\nimages=6\nframes=6\n", 1).error, "no pages");
  }

  TEST_CASE("a TIFF stack is a clip, also among others, and names the page at which it is cut") {
    const Folder folder;
    std::vector<cv::Mat> pages;
    for (int page = 0; page < 10; ++page) pages.push_back(texture({48, 32}, page + 1));
    std::filesystem::create_directory(folder / "parts");
    cv::imwrite(folder / "stack.tif", pages);
    cv::imwrite(folder / "parts/1.tif", std::vector(pages.begin(), pages.begin() + 6));
    cv::imwrite(folder / "parts/2.tif", std::vector(pages.begin() + 6, pages.end()));
    for (const char* name : {"stack.tif", "parts"}) {
      const Clip clip = read_clip(folder / name);
      REQUIRE(clip.frames.size() == pages.size());
      for (std::size_t i = 0; i < pages.size(); ++i)
        CHECK(cv::norm(clip.frames[i], pages[i], cv::NORM_INF) == 0);
      CHECK(clip.times_s[9] == doctest::Approx(0.9));
    }

    const std::string bytes = contents(folder / "stack.tif");
    const Clip cut = read_clip(folder.write("cut.tif", bytes.substr(0, bytes.size() * 55 / 100)));
    CHECK(cut.frames.size() == 5);
    CHECK_SAYS(cut.error, "cut.tif: the stack is cut short or damaged at page 5");

    cv::imwrite(folder / "photo.tif", std::vector{pages[0], texture({12, 8})});
    const Clip photo = read_clip(folder / "photo.tif");
    CHECK((photo.frames.size() == 1 && photo.error.empty()));
  }

  TEST_CASE("interlaced video shows the moment of each frame's first field, without combs") {
    const Folder folder;
    std::filesystem::create_directory(folder / "in");
    std::vector<cv::Mat> moments;
    cv::Mat wall;
    cv::GaussianBlur(texture({160, 96}), wall, {}, 1);
    for (int field = 0; field < 48; ++field) {
      cv::Mat& moment = moments.emplace_back(wall.clone());
      moment({2 + 3 * field, 20, 12, 56}).setTo(field % 8 < 4 ? 250 : 5);
      cv::imwrite(folder / fmt::format("in/{}.png", field), moment);
    }
    const std::string fields = "-flags +ilme+ildct ";
    for (const auto& [name, first, codec] :
         {std::tuple{"a.ts", "top", fields + "-c:v mpeg2video -q:v 1 -g 6 -top 1"},
          {"b.mp4", "bottom", fields + "-c:v libx264 -crf 5 -g 6 -top 0"},
          {"c.mkv", "bottom", "-c:v ffvhuff -field_order bb"}}) {
      CAPTURE(std::string(name));
      ffmpeg(folder,
             fmt::format("-r 50 -i in/%d.png -vf tinterlace=interleave_{} -r 25 -pix_fmt yuv420p {} {}",
                         first, codec, name));
      const Clip clip = read_clip(folder / name);
      REQUIRE(clip.frames.size() == 24);
      CHECK_SAYS(clip.messages, "is interlaced");
      // Left woven, 28 rows of each frame would be wrong in 6 pixels or more.
      for (int frame = 0; frame < 24; ++frame) {
        cv::Mat difference;
        cv::absdiff(clip.frames[frame], moments[2 * frame], difference);
        CHECK(cv::countNonZero(difference > 40) < 40);
      }
      check_seeks(folder / name, {18, 6, 5, 0, 23});
    }
  }
}

}  // namespace marey::test
