#include "jobs/types/features.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/scale_space.h"
#include "engine/opencv_views.hpp"
#include "io/image_files.hpp"
#include "jobs/types/tables.hpp"

namespace marey::jobs {
namespace {

std::vector<ValueId> all_of(const RegistrationValues& values) {
  return {values.from.keypoints, values.to.keypoints, values.matches, values.map, values.support};
}

/// xa, ya, xb, yb.
std::array<float, 4> ends_of(const Frame& frame, const RegistrationValues& values, const Match& match) {
  const Keypoint &a = frame.get(values.from.keypoints)[match.from],
                 &b = frame.get(values.to.keypoints)[match.to];
  return {a.x, a.y, b.x, b.y};
}

/// With a last number of 1.
std::array<std::array<double, 3>, 3> scaled_rows(const Homography& map) {
  std::array<std::array<double, 3>, 3> rows{};
  for (int i = 0; i < 9; ++i) rows.at(i / 3).at(i % 3) = double{map.h[i]} / map.h[8] + 0.0;
  return rows;
}

/// Black where the image does not reach.
cv::Mat warped_to(const cv::Mat& image, const Homography& map, Size size) {
  cv::Mat warped;
  cv::warpPerspective(image, warped, cv::Matx33f(map.h), {size.width, size.height}, cv::INTER_CUBIC);
  return warped;
}

}  // namespace

OutputType keypoints_type(const std::vector<Value<Keypoints>>& views) {
  OutputType type{.needs = {views.begin(), views.end()}};
  type.tensors = [=](const Frame& frame) {
    const auto keypoints = frame.get(views.front());
    return NamedTensors{{"points", points_tensor(keypoints)},
                        {"scales", rows_tensor(keypoints, &Keypoint::scale)},
                        {"angles", rows_tensor(keypoints, &Keypoint::angle)},
                        {"overflowed", number_tensor(keypoints.overflowed() ? 1 : 0)}};
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    Points points;
    for (int view = 0; view < std::ssize(views); ++view) {
      for (const Keypoint& one : frame.get(views[view]))
        points.items.push_back({{one.x, one.y}, one.strength, std::sqrt(2.0F) * one.scale, one.angle, view});
    }
    return points;
  };
  return type;
}

OutputType features_type(const FeatureValues& features, std::function<Path(std::int64_t frame)> name_of) {
  OutputType type = keypoints_type({features.keypoints});
  type.needs.push_back(features.descriptors);
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    const auto path_for = [=](std::int64_t frame) {
      return file_or_within(path, name_of(frame).filename().string() + ".txt");
    };
    if (path_for(job.range.begin) == Path(path) && job.range.end - job.range.begin > 1)
      throw UsageError(path + ": one file holds one image's features; name a folder");
    return [=, &run = job.run](const Frame& frame) {
      auto& file = run.files.create(path_for(frame.images.index));
      run.engine().execute([&] {
        file.write(features_as_colmap(frame.get(features.keypoints), frame.get(features.descriptors)));
      });
      file.close();
    };
  };
  type.tensors = [=, of_keypoints = type.tensors](const Frame& frame) {
    NamedTensors tensors = of_keypoints(frame);
    const auto descriptors = frame.get(features.descriptors);
    tensors["descriptors"] =
        Tensor::of(reinterpret_cast<const std::uint8_t*>(descriptors.begin()),
                   {frame.get(features.keypoints).size(), descriptor_length}, frame.owner());
    return tensors;
  };
  return type;
}

OutputType scale_space_type(const Value<ScaleSpace>& space,
                            std::function<Value<ScaleSpace>(const Frame&)> space_of) {
  return {.needs = {space}, .layer = [=](const Frame& frame, const Content* /*earlier*/) {
            const auto [floats, layout] = frame.get(space_of(frame));
            const auto images = std::make_shared<std::vector<cv::Mat>>();
            Raster raster{.layout = Raster::Layout::levels, .owner = images};
            for (int level = 0; level < octave_layers * math::octave_count(layout); ++level) {
              const Octave octave = math::octave_of(layout, level / octave_layers);
              cv::Mat(octave.height, octave.width, CV_32F,
                      const_cast<float*>(floats) + math::level_offset(octave, level % octave_layers),
                      octave.pitch * sizeof(float))
                  .convertTo(images->emplace_back(), CV_8U, 255);
              raster.planes.push_back({images->back().data, {octave.width, octave.height}});
            }
            return raster;
          }};
}

bool has_map(const Frame& frame, const RegistrationValues& values) {
  return frame.get(values.support).evidence >= min_map_evidence;
}

OutputType matches_type(const RegistrationValues& values, float tolerance_px) {
  OutputType type{.needs = all_of(values)};
  type.open_file = csv_file("xa,ya,xb,yb\n", [=](const Frame& frame, std::string& rows) {
    for (const Match& match : frame.get(values.matches))
      rows += fmt::format("{:.3f}\n", fmt::join(ends_of(frame, values, match), ","));
  });
  type.tensors = [=](const Frame& frame) {
    return NamedTensors{{"", rows_tensor(frame.get(values.matches),
                                         [&](const Match& match) { return ends_of(frame, values, match); })}};
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    MatchLines lines{.spans_views = true};
    for (const Match& match : frame.get(values.matches)) {
      const auto [xa, ya, xb, yb] = ends_of(frame, values, match);
      const bool fits =
          has_map(frame, values) && fits_map(frame.get(values.map), match, frame.get(values.from.keypoints),
                                             frame.get(values.to.keypoints), tolerance_px);
      lines.items.push_back({{xa, ya}, {xb, yb}, fits});
    }
    return lines;
  };
  return type;
}

OutputType map_type(const RegistrationValues& values, MapModel model) {
  OutputType type{.needs = all_of(values)};
  type.open_file = [=](Definition& job, const std::string& name, const std::string& path) {
    return [=, &file = job.run.files.create(file_or_within(path, name + ".json"))](const Frame& frame) {
      const nlohmann::ordered_json json{{"version", 1},
                                        {"model", model == MapModel::affine ? "affine" : "homography"},
                                        {"homography", scaled_rows(frame.get(values.map))},
                                        {"inliers", frame.get(values.support).inliers},
                                        {"matches", frame.get(values.matches).size()}};
      file.write(json.dump(2) + "\n");
    };
  };
  type.tensors = [=](const Frame& frame) {
    return NamedTensors{{"homography", rows_tensor(scaled_rows(frame.get(values.map)))},
                        {"inliers", number_tensor(frame.get(values.support).inliers)}};
  };
  return type;
}

OutputType warped_type(const RegistrationValues& values) {
  OutputType type{.needs = all_of(values), .needs_colour = true};
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    if (!io::has_image_ending(path)) throw UsageError(path + ": this must be an image, such as a .png file");
    return [=, has_colour = job.lead->has_colour(), &file = job.run.files.create(path)](const Frame& frame) {
      const auto greys = frame.images.grey.view();
      const cv::Mat image = has_colour ? as_mat(frame.images.colour.view()[0]) : as_mat(greys[0]);
      file.write(io::encode_image(path, warped_to(image, frame.get(values.map), greys[1].size)));
    };
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    Raster raster{ImageKind::colour, Raster::Layout::separate};
    if (!has_map(frame, values)) return raster;
    const auto second = frame.images.grey.view()[1];
    const cv::Mat first = warped_to(as_mat(frame.images.grey.view()[0]), frame.get(values.map), second.size);
    const auto blend = std::make_shared<cv::Mat>();
    cv::merge(std::vector{as_mat(second), as_mat(second), first}, *blend);
    raster.planes = {{blend->data, second.size}};
    raster.owner = blend;
    return raster;
  };
  return type;
}

}  // namespace marey::jobs
