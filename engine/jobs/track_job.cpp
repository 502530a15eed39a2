#include <fmt/compile.h>

#include <cmath>
#include <numbers>

#include "engine/io/number_table.hpp"
#include "engine/jobs/motion_parameters.hpp"
#include "engine/limits.hpp"
#include "engine/motion/drawing.hpp"
#include "engine/play/layers.hpp"

namespace marey {
namespace {

std::vector<Track> read_points(const Path& path) {
  std::vector<Track> points;
  for (const auto& [line, cells] : read_number_table(path, {"x", "y"})) {
    if (!cells[0] || !cells[1]) throw file_error(path, fmt::format("line {} lacks its x or y", line));
    const auto coordinate = [](double value) { return static_cast<float>(std::clamp(value, -3e38, 3e38)); };
    points.push_back({coordinate(*cells[0]), coordinate(*cells[1]), 0, 0, 1, static_cast<int>(points.size()),
                      track_ok, -1});
  }
  if (points.empty() || points.size() > most_points) {
    throw file_error(path,
                     fmt::format("it lists {} points, but must list 1 to {}", points.size(), most_points));
  }
  return points;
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

class TrackJob final : public Job {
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
    const Sources sources = run.open_stream(input_);
    const Size size = sources[0]->size();
    Graph graph;
    const Values values = add_to(graph, run, size);
    const TrackValues& tracks = values.tracks;

    auto& csv = run.create<TextOutput>(file_or_within(out_, "tracks.csv"),
                                       "frame,time_s,id,x,y,speed,direction,status\n");
    VideoOutput* overlay = run.create_overlay(size, sources[0]->frame_rate());
    Pipeline& pipeline = run.compile(graph, {tracks.moved, tracks.alive});
    pipeline.set(tracks.state, values.given);

    Trails trails;
    std::string rows;
    run.stream(
        sources, overlay != nullptr ? Reading::both : Reading::grey,
        [&](const Frames& frames) { return pipeline.submit(frames.first()); },
        [&](const Frames& frames, const Pending& result) {
          const std::string frame_and_time = fmt::format("{},{:.6f},", frames.index, frames.time_s);
          int going_on = 0;
          rows.clear();
          for (const Track& track : result.get(tracks.moved)) {
            append_row(rows, frame_and_time, track);
            going_on += track.status == track_ok ? 1 : 0;
          }
          const auto alive = result.get(tracks.alive);
          for (int i = going_on; i < alive.size(); ++i) append_row(rows, frame_and_time, alive[i]);
          csv.write(rows);
          if (overlay == nullptr) return;
          trails.draw(frames.colour.view()[0], alive);
          overlay->write(frames.colour.view()[0], frames.time_s);
        });
  }

  std::unique_ptr<Take> take(JobRun& run) override {
    return make_graph_take(run, run.open_stream(input_), [this, &run](const Sources& sources) {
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
    const auto given = points_.empty() ? std::vector<Track>{} : read_points(points_);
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
