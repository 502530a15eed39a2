#include <fmt/format.h>

#include "cl_kernels/math/image_map.h"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/types/features.hpp"

namespace marey::jobs {
namespace {

class RegisterJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "register",
            .summary = "Find the homography or affine map from one image to another",
            .example = "marey register a.jpg b.jpg --out map.json --warped a-on-b.png",
            .usual_out = "map.json",
            .batch_example = "trials/* --a '{}/before.jpg' --b '{}/after.jpg'",
            .handed_images = {2, 3},
            .has_overlay = false};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{
        file("a", a_, operand, "A", "the image that the map starts from"),
        file("b", b_, operand, "B", "the image that it leads to"),
        out(out_, "F.json", "the map as a homography, and its number of inliers"),
        output("matches", matches_, "M.csv", "xa,ya,xb,yb of every match that passes the ratio test"),
        output("warped", warped_, "F.png", "A as it lies on B"),
        choice("model", options_.model, {"homography", "affine"}, "of the map"),
        number("ratio", options_.ratio, 0.5, 1, "", "a match must be this much nearer than the next best"),
        number("inlier-distance", options_.tolerance_px, 0.5, 50, "px", "of a match from the map, in B"),
        number("refinements", options_.refinements, 0, 30, "",
               "steps on the intensities, after the fit to matches"),
        number("max-features", options_.sift.most, 0, max_matched_features, "",
               "the strongest of each image; 0 is all")};
    return joined({own, grouped("Features", parameters_of(options_.sift))});
  }

 private:
  void define_builtin(Definition& job) override {
    const io::Sources& sources = job.open_stills({a_, b_});
    if (job.handed == nullptr) job.run.expect_work(4.0 * static_cast<double>(io::shape_of(sources).pixels()));
    for (const auto& source : sources)
      require_size_for_sift(source->name(), source->size(), options_.sift, math::shift_tile + 2);
    const auto a = job.grey(0), b = job.grey(1);
    options_.seed = job.seed();
    const RegistrationValues values = add_registration(job, a, b, options_);

    job.add_output("map", map_type(values, options_.model), {.files = {out_}});
    job.add_output("A on B", warped_type(values),
                   {.files = {warped_}, .help = "A in red and B in cyan, so that what agrees is grey"});
    job.add_output("features", keypoints_type({values.from.keypoints, values.to.keypoints}),
                   inner_layer("each with its size and direction"));
    job.add_output("matches", matches_type(values, options_.tolerance_px),
                   {.files = {matches_}, .help = "green ones fit the map, and orange ones do not"});

    job.hooks.check_needs = job.outputs.front().type.needs;
    job.hooks.check = [&job, values](const Frame& frame) {
      check(job, frame, values);
      return true;
    };
  }

  static void check(const Definition& job, const Frame& frame, const RegistrationValues& values) {
    const std::string a = job.sources->front()->name(), b = job.sources->back()->name();
    const auto from = frame.get(values.from.keypoints), to = frame.get(values.to.keypoints);
    const int matches = frame.get(values.matches).size();
    if (from.overflowed() || to.overflowed()) {
      job.run.listener.warn(fmt::format("{} has more features than the limit of {}; the strongest were used",
                                        from.overflowed() ? a : b,
                                        (from.overflowed() ? from : to).capacity()));
    }
    if (!has_map(frame, values)) {
      job.reject(Error(fmt::format(
          "{} and {} have nothing in common that one map explains: their {} and {} features give {} matches, "
          "of which {} agree, and it takes {}",
          a, b, from.size(), to.size(), matches, frame.get(values.support).evidence, min_map_evidence)));
    } else if (job.run.options.destination == Destination::files) {
      job.run.listener.note(
          fmt::format("{} of {} matches fit the map", frame.get(values.support).inliers, matches));
    }
  }

  std::string a_, b_;
  std::string out_, matches_, warped_;
  RegistrationOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_register_job() { return std::make_unique<RegisterJob>(); }

}  // namespace marey::jobs
