#include <fmt/format.h>

#include "engine/limits.hpp"
#include "io/point_list.hpp"
#include "jobs/builtin/motion_outputs.hpp"
#include "jobs/types/motion.hpp"

namespace marey::jobs {
namespace {

void require_point_count(const Path& path, std::size_t count) {
  if (count == 0 || count > max_points)
    throw io::file_error(path, fmt::format("it lists {} points, but must list 1 to {}", count, max_points));
}

void add_point(std::vector<Track>& points, double x, double y) {
  const auto coordinate = [](double value) { return static_cast<float>(std::clamp(value, -3e38, 3e38)); };
  points.push_back({coordinate(x), coordinate(y), 0, 0, 1, static_cast<int>(points.size()), track_ok, -1});
}

std::vector<Track> read_points(const Run& run, const Path& path, Size frame) {
  const io::PointList list = io::read_point_list(path, frame);
  for (const std::string& warning : list.warnings) run.listener.warn(warning);
  std::vector<Track> points;
  for (const auto& [x, y] : list.points) add_point(points, x, y);
  require_point_count(path, points.size());
  return points;
}

std::vector<Track> points_in(const std::string& name, Tensor tensor) {
  const bool is_float = tensor.type == Tensor::Type::float32;
  if (tensor.shape.size() == 3 && tensor.shape[1] == 1) {  // As OpenCV gives them.
    tensor.shape.erase(tensor.shape.begin() + 1);
    tensor.strides.erase(tensor.strides.begin() + 1);
  }
  if (tensor.shape.size() != 2 || tensor.shape[1] != 2 || (!is_float && tensor.type != Tensor::Type::float64))
    throw UsageError(name + ": points are rows of x and y (n x 2 or n x 1 x 2), as float32 or float64");
  require_point_count(name, tensor.shape[0]);
  const auto at = [&](int row, int axis) {
    return is_float ? tensor.at<float>(row, axis) : tensor.at<double>(row, axis);
  };
  std::vector<Track> points;
  for (int row = 0; row < tensor.shape[0]; ++row) add_point(points, at(row, 0), at(row, 1));
  return points;
}

class TrackJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "track",
            .summary = "Follow points through a clip",
            .example = "marey track clip.mp4 --out tracks.csv --overlay tracks.mp4",
            .usual_out = "tracks.csv"};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{input(input_), out(out_, "F.csv", "a row for each track in each frame"),
                         file("points", points_, optional_file, "P.csv",
                              "track these points (columns x,y) from the first frame, and no others")
                             .with(Parameter::points | Parameter::per_input),
                         mask_parameter(mask_)};
    return joined(
        {own, grouped("Corners", {"method", "subpixel"}, parameters_of(detector_)),
         grouped("Tracking", {"levels", "iterations", "min-texture", "min-correlation", "max-return"},
                 parameters_of(tracking_))});
  }

 private:
  void define_builtin(Definition& job) override {
    job.open_inputs({input_});
    const auto frame = job.grey();
    const auto& tensors = job.run.options.tensors;
    const auto given = points_.empty()             ? std::vector<Track>{}
                       : tensors.contains(points_) ? points_in(points_, tensors.at(points_))
                                                   : read_points(job.run, points_, frame.shape);

    const auto pyramid = job.add(BuildPyramid{tracking_.levels}, frame);
    const auto corners = given.empty()
                             ? add_corners(job, frame, detector_, add_mask(job, job.run, mask_, frame.shape))
                             : job.constant<Corners>("no corners", {0}, std::vector<Corner>{});
    const int capacity = given.empty() ? detector_.corners.most : static_cast<int>(given.size());
    const TrackValues tracks =
        add_tracks(job, pyramid, corners, capacity, tracking_, detector_.corners.least_distance_px);

    add_pyramid_layer(job, pyramid);
    if (given.empty()) {
      add_response_layer(job, frame, detector_);
      job.output("corners", corners, inner_layer("found in this frame"));
    } else {
      job.hooks.before_first = [=](Pipeline& pipeline) { pipeline.set(tracks.state, given); };
    }
    job.add_output("tracks", tracks_type(tracks.alive, tracks.moved),
                   {.files = {out_}, .help = "each track with its last steps", .label = "trails"});
  }

  std::string input_;
  std::string out_;
  std::string points_;
  std::string mask_;
  DetectorOptions detector_;
  TrackingOptions tracking_;
};

}  // namespace

std::unique_ptr<Job> make_track_job() { return std::make_unique<TrackJob>(); }

}  // namespace marey::jobs
