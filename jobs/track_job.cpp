#include <fmt/compile.h>

#include <cmath>
#include <numbers>

#include "engine/limits.hpp"
#include "engine/motion/drawing.hpp"
#include "io/point_list.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/layers.hpp"
#include "jobs/motion_parameters.hpp"

namespace marey {
namespace {

void require_point_count(const Path& path, std::size_t count) {
  if (count == 0 || count > max_points)
    throw io::file_error(path, fmt::format("it lists {} points, but must list 1 to {}", count, max_points));
}

void add_point(std::vector<Track>& points, double x, double y) {
  const auto coordinate = [](double value) { return static_cast<float>(std::clamp(value, -3e38, 3e38)); };
  points.push_back({coordinate(x), coordinate(y), 0, 0, 1, static_cast<int>(points.size()), track_ok, -1});
}

std::vector<Track> read_points(const JobRun& run, const Path& path, Size frame) {
  const io::PointList list = io::read_point_list(path, frame);
  for (const std::string& warning : list.warnings) run.warn(warning);
  std::vector<Track> points;
  for (const auto& [x, y] : list.points) add_point(points, x, y);
  require_point_count(path, points.size());
  return points;
}

std::vector<Track> points_in(const std::string& name, const Tensor& tensor) {
  const bool is_float = tensor.type == Tensor::Type::float32;
  if (tensor.shape.size() != 2 || tensor.shape[1] != 2 || (!is_float && tensor.type != Tensor::Type::float64))
    throw UsageError(name + ": points are rows of x and y, as float32 or float64");
  require_point_count(name, tensor.shape[0]);
  const auto at = [&](int row, int axis) {
    return is_float ? tensor.at<float>(row, axis) : tensor.at<double>(row, axis);
  };
  std::vector<Track> points;
  for (int row = 0; row < tensor.shape[0]; ++row) add_point(points, at(row, 0), at(row, 1));
  return points;
}

/// Those of the frame before, with the ones that ended here, and then the new ones.
std::vector<Track> tracks_of_frame(const Pending& result, const TrackValues& tracks) {
  const auto moved = result.get(tracks.moved), alive = result.get(tracks.alive);
  std::vector<Track> all(moved.begin(), moved.end());
  all.insert(all.end(), alive.begin() + std::ranges::count(moved, track_ok, &Track::status), alive.end());
  return all;
}

void append_row(std::string& rows, std::string_view frame_and_time, const Track& track) {
  constexpr std::array statuses{"ok", "outside", "flat", "mismatch", "inconsistent"};
  const float speed = std::hypot(track.dx, track.dy);
  // A step too short to print has no direction worth printing.
  const float direction =
      speed < 0.0005F ? 0 : std::atan2(track.dy, track.dx) * 180 / std::numbers::pi_v<float>;
  fmt::format_to(std::back_inserter(rows), FMT_COMPILE("{}{},{:.3f},{:.3f},{:.3f},{:.1f},{}\n"),
                 frame_and_time, track.id, track.x, track.y, speed, direction, statuses.at(track.status));
}

class TrackJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"track", "Follow points through a clip",
            "marey track clip.mp4 --out tracks.csv --overlay tracks.mp4"};
  }

  Parameters parameters() override {
    Parameters table{
        input_operand(input_),
        output("out", out_, Parameter::Role::required_file, "F.csv", "a row for each track in each frame"),
        file("points", points_, Parameter::Role::optional_file, "P.csv",
             "track these points (columns x,y) from the first frame, and no others"),
        mask_option(mask_)};
    append(table, detector_);
    append(table, tracking_);
    return table;
  }

  void run(JobRun& run) override {
    const io::Sources sources = run.open_stream(input_);
    const Size size = sources[0]->size();
    Graph graph;
    const Values values = add_to(graph, run, size);
    const TrackValues& tracks = values.tracks;

    auto& csv = run.create<io::TextOutput>(file_or_within(out_, "tracks.csv"),
                                           "frame,time_s,id,x,y,speed,direction,status\n");
    io::VideoOutput* overlay = run.create_overlay(*sources[0]);
    Pipeline& pipeline = run.compile(graph, {tracks.moved, tracks.alive});
    pipeline.set(tracks.state, values.given);

    motion::Trails trails;
    std::string rows;
    run.stream(
        sources, overlay != nullptr ? Reading::both : Reading::grey,
        [&](const io::Frames& frames) { return pipeline.submit(frames.first()); },
        [&](const io::Frames& frames, const Pending& result) {
          const std::string frame_and_time = fmt::format("{},{:.6f},", frames.index, frames.time_s);
          rows.clear();
          for (const Track& track : tracks_of_frame(result, tracks)) append_row(rows, frame_and_time, track);
          csv.write(rows);
          if (overlay == nullptr) return;
          trails.draw(frames.colour.view()[0], result.get(tracks.alive));
          overlay->write(frames.colour.view()[0], frames.time_s);
        });
  }

  io::Sources open_for_routine(JobRun& run) override { return run.open_stream(input_); }

  Routine routine(JobRun& run, const io::Sources& sources) override {
    Routine routine;
    const Values values = add_to(routine.graph, run, sources[0]->size());
    routine.outputs = {values.tracks.moved, values.tracks.alive};
    routine.before_first = [=](Pipeline& pipeline) { pipeline.set(values.tracks.state, values.given); };
    routine.read = [tracks = values.tracks](const io::Frames& /*frames*/, const Pending& result) {
      const std::vector<Track> all = tracks_of_frame(result, tracks);
      return NamedTensors{{"ids", rows_tensor(all, &Track::id)},
                          {"points", points_tensor(all)},
                          {"steps", rows_tensor(all,
                                                [](const Track& track) {
                                                  return std::array{track.dx, track.dy};
                                                })},
                          {"status", rows_tensor(all, &Track::status)}};
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, run.open_stream(input_), [this, &run](const io::Sources& sources) {
      Recipe recipe{.usual_out = "tracks.csv"};
      const Values values = add_to(recipe.graph, run, sources[0]->size());
      const auto alive = values.tracks.alive;
      recipe.layers = {pyramid_layer(values.pyramid)};
      if (values.given.empty()) {
        recipe.layers.push_back(response_layer(recipe.graph, values.frame, detector_));
        recipe.layers.push_back(corners_layer(values.corners, false));
      } else {
        recipe.before_first = [values](Pipeline& pipeline) {
          pipeline.set(values.tracks.state, values.given);
        };
      }
      recipe.layers.push_back(trails_layer(alive, true));
      recipe.curves = {{{"tracks that go on"}, alive, [=](const Pending& result) {
                          const auto has_moved = [](const Track& track) { return track.age > 0; };
                          return static_cast<float>(std::ranges::count_if(result.get(alive), has_moved));
                        }}};
      return recipe;
    });
  }

 private:
  struct Values {
    std::vector<Track> given;
    Value<GreyImage> frame;
    Value<Pyramid> pyramid;
    Value<Corners> corners;
    TrackValues tracks;
  };

  Values add_to(Graph& graph, JobRun& run, Size size) const {
    const auto& tensors = run.options().tensors;
    const auto given = points_.empty()             ? std::vector<Track>{}
                       : tensors.contains(points_) ? points_in(points_, tensors.at(points_))
                                                   : read_points(run, points_, size);
    run.protect(points_);
    const auto frame = graph.input<GreyImage>("frame", size);
    const auto pyramid = graph.add(BuildPyramid{tracking_.levels}, frame);
    const auto corners = given.empty()
                             ? add_corners(graph, frame, detector_, add_mask(run, graph, mask_, size))
                             : graph.constant<Corners>("no corners", {0}, std::vector<Corner>{});
    const int capacity = given.empty() ? detector_.corners.most : static_cast<int>(given.size());
    return {given, frame, pyramid, corners,
            add_tracks(graph, pyramid, corners, capacity, tracking_, detector_.corners.least_distance_px)};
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

}  // namespace marey
