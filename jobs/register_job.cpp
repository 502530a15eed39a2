#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/image_map.h"
#include "engine/opencv_views.hpp"
#include "io/image_files.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/feature_layers.hpp"
#include "jobs/vision_parameters.hpp"
#include "marey/registration.hpp"

namespace marey {
namespace {

/// Black where the image does not reach.
cv::Mat warped_to(const cv::Mat& image, const Homography& map, Size size) {
  cv::Mat warped;
  cv::warpPerspective(image, warped, cv::Matx33f(map.h), {size.width, size.height}, cv::INTER_CUBIC);
  return warped;
}

/// With a last number of 1.
std::array<std::array<double, 3>, 3> scaled_rows(const Homography& map) {
  std::array<std::array<double, 3>, 3> rows{};
  for (int i = 0; i < 9; ++i) rows.at(i / 3).at(i % 3) = double{map.h[i]} / map.h[8] + 0.0;
  return rows;
}

class RegisterJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"register", "Find the homography or affine map from one image to another",
            "marey register a.jpg b.jpg --out map.json --warped a-on-b.png"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    Parameters table{
        file("a", a_, operand, "A", "the image that the map starts from"),
        file("b", b_, operand, "B", "the image that it leads to"),
        output("out", out_, required_file, "F.json", "the map as a homography, and its number of inliers"),
        output("matches", matches_, optional_file, "M.csv",
               "xa,ya,xb,yb of every match that passes the ratio test"),
        output("warped", warped_, optional_file, "F.png", "A as it lies on B"),
        choice("model", options_.model, {"homography", "affine"}, "of the map"),
        number("ratio", options_.ratio, 0.5, 1, "", "a match must be this much nearer than the next best"),
        number("inlier-distance", options_.tolerance_px, 0.5, 50, "px", "of a match from the map, in B"),
        number("refinements", options_.refinements, 0, 30, "",
               "steps on the intensities, after the fit to matches"),
        number("max-features", options_.sift.most, 0, max_matched_features, "",
               "the strongest of each image; 0 is all")};
    append(table, options_.sift);
    return table;
  }

  void run(JobRun& run) override {
    refuse_overlay(run, "register");
    require_image_name(warped_);
    const io::Sources sources = run.open({a_, b_});
    run.expect_work(4.0 * static_cast<double>(io::shape_of(sources).pixels()));
    Graph graph;
    const RegistrationValues values = add_to(graph, sources, run);
    auto& json = run.create<io::TextOutput>(file_or_within(out_, "map.json"));
    auto* csv = matches_.empty()
                    ? nullptr
                    : &run.create<io::TextOutput>(file_or_within(matches_, "matches.csv"), "xa,ya,xb,yb\n");
    auto* picture = warped_.empty() ? nullptr : &run.create<io::TextOutput>(warped_);
    Pipeline& pipeline = run.compile(graph, outputs_of(values));

    run.limit_to_one_frame();
    run.stream(
        sources, picture != nullptr ? Reading::both : Reading::grey,
        [&](const io::Frames& frames) { return submit(pipeline, frames); },
        [&](const io::Frames& frames, const Pending& result) {
          const auto from = result.get(values.from.keypoints), to = result.get(values.to.keypoints);
          const auto matches = result.get(values.matches);
          for (const Match& match : matches) {
            if (csv != nullptr)
              csv->write(fmt::format("{:.3f},{:.3f},{:.3f},{:.3f}\n", from[match.from].x, from[match.from].y,
                                     to[match.to].x, to[match.to].y));
          }
          require_map(run, result, values);

          const Homography& map = result.get(values.map);
          const int inliers = result.get(values.support).inliers;
          json.write(as_json(map, inliers, matches.size()));
          run.note(fmt::format("{} of {} matches fit the map", inliers, matches.size()));
          if (picture != nullptr) {
            const cv::Mat image =
                sources[0]->has_colour() ? as_mat(frames.colour.view()[0]) : as_mat(frames.grey.view()[0]);
            picture->write(io::encode_image(warped_, warped_to(image, map, sources[1]->size())));
          }
        });
  }

  [[nodiscard]] Range image_counts() const override { return {2, 3}; }
  io::Sources open_for_routine(JobRun& run) override { return run.open({a_, b_}); }

  Routine routine(JobRun& run, const io::Sources& sources) override {
    a_ = sources[0]->name(), b_ = sources[1]->name();
    Routine routine{.has_one_frame = true};
    const RegistrationValues values = add_to(routine.graph, sources, run);
    routine.outputs = outputs_of(values);
    routine.read = [=, this, &run](const io::Frames& /*frames*/, const Pending& result) {
      require_map(run, result, values);
      const auto from = result.get(values.from.keypoints), to = result.get(values.to.keypoints);
      const auto ends_of = [&](const Match& match) {
        return std::array{from[match.from].x, from[match.from].y, to[match.to].x, to[match.to].y};
      };
      return NamedTensors{{"homography", rows_tensor(scaled_rows(result.get(values.map)))},
                          {"inliers", number_tensor(result.get(values.support).inliers)},
                          {"matches", rows_tensor(result.get(values.matches), ends_of)}};
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, run.open({a_, b_}), [this, &run](const io::Sources& sources) {
      Recipe recipe{.usual_out = "map.json", .has_one_frame = true};
      const RegistrationValues values = add_to(recipe.graph, sources, run);
      const auto pictures = std::make_shared<io::Frames>();
      recipe.submit = [pictures](Pipeline& pipeline, const io::Frames& frames) {
        return submit(pipeline, *pictures = frames);
      };
      const std::vector<ValueId> needs = outputs_of(values);

      const auto read_blend = [=](const Pending& result, const Content* /*earlier*/) {
        Raster raster{Raster::Kind::colour, Raster::Spread::apart};
        if (!has_map(result, values)) return raster;
        const auto second = pictures->grey.view()[1];
        const cv::Mat first =
            warped_to(as_mat(pictures->grey.view()[0]), result.get(values.map), second.size);
        const auto blend = std::make_shared<cv::Mat>();
        cv::merge(std::vector{as_mat(second), as_mat(second), first}, *blend);
        raster.planes = {{blend->data, second.size}}, raster.owner = blend;
        return raster;
      };
      const auto read_matches = [=, this, &run](const Pending& result, const Content* /*earlier*/) {
        const auto from = result.get(values.from.keypoints), to = result.get(values.to.keypoints);
        if (!has_map(result, values)) run.note(describe_failure(result, values));
        Matches matches{.spans_views = true};
        for (const Match& match : result.get(values.matches)) {
          matches.items.push_back({{from[match.from].x, from[match.from].y},
                                   {to[match.to].x, to[match.to].y},
                                   has_map(result, values) && fits_map(result.get(values.map), match, from,
                                                                       to, options_.tolerance_px)});
        }
        return matches;
      };
      recipe.layers = {
          {{"A on B", "A in red and B in cyan, so that what agrees is grey", true}, needs, read_blend},
          keypoints_layer({values.from.keypoints, values.to.keypoints}, false),
          {{"matches", "green ones fit the map, and orange ones do not", true}, needs, read_matches}};
      return recipe;
    });
  }

 private:
  static Pending submit(Pipeline& pipeline, const io::Frames& frames) {
    return pipeline.submit(frames.first(), frames.grey.view()[1]);
  }

  RegistrationValues add_to(Graph& graph, const io::Sources& sources, const JobRun& run) const {
    for (const auto& source : sources)
      require_size_for_sift(source->name(), source->size(), options_.sift, math::shift_tile + 2);
    const auto a = graph.input<GreyImage>("a", sources[0]->size());
    const auto b = graph.input<GreyImage>("b", sources[1]->size());
    RegistrationOptions options = options_;
    options.seed = run.options().seed;
    return add_registration(graph, a, b, options);
  }

  static std::vector<ValueId> outputs_of(const RegistrationValues& values) {
    return {values.from.keypoints, values.to.keypoints, values.matches, values.map, values.support};
  }

  void require_map(const JobRun& run, const Pending& result, const RegistrationValues& values) const {
    const bool is_a_cut = result.get(values.from.keypoints).overflowed();
    if (is_a_cut || result.get(values.to.keypoints).overflowed())
      run.warn(fmt::format("{} has more features than the limit of {}; the strongest were used",
                           is_a_cut ? a_ : b_,
                           (is_a_cut ? values.from : values.to).keypoints.shape.capacity));
    if (!has_map(result, values)) throw Error(describe_failure(result, values));
  }

  static bool has_map(const Pending& result, const RegistrationValues& values) {
    return result.get(values.support).evidence >= min_map_evidence;
  }

  [[nodiscard]] std::string describe_failure(const Pending& result, const RegistrationValues& values) const {
    return fmt::format(
        "{} and {} have nothing in common that one map explains: their {} and {} features give {} matches, "
        "of which {} agree, and it takes {}",
        a_, b_, result.get(values.from.keypoints).size(), result.get(values.to.keypoints).size(),
        result.get(values.matches).size(), result.get(values.support).evidence, min_map_evidence);
  }

  [[nodiscard]] std::string as_json(const Homography& map, int inliers, int matches) const {
    const nlohmann::ordered_json json{{"version", 1},
                                      {"model", options_.model == MapModel::affine ? "affine" : "homography"},
                                      {"homography", scaled_rows(map)},
                                      {"inliers", inliers},
                                      {"matches", matches}};
    return json.dump(2) + "\n";
  }

  std::string a_, b_;
  std::string out_, matches_, warped_;
  RegistrationOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_register_job() { return std::make_unique<RegisterJob>(); }

}  // namespace marey
