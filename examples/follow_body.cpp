// Prints where a person's pelvis is, from each camera's silhouettes: follow_body calibration.toml cam1
// cam2...
#include <cstdio>
#include <marey/marey.hpp>

using namespace marey;

namespace {

/// A silhouette for each camera; none after the last frame.
std::vector<Buffer<GreyImage>> next_views(std::vector<Video>& videos) {
  std::vector<Buffer<GreyImage>> views;
  for (Video& video : videos) {
    const auto frame = video.next();
    if (!frame) return {};
    views.push_back(frame->grey);
  }
  return views;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw UsageError("usage: follow_body RIG SILHOUETTES SILHOUETTES...");
  const Engine engine;
  const Rig rig = read_rig(argv[1]);
  std::vector<Video> videos;
  for (int i = 2; i < argc; ++i) videos.emplace_back(engine, argv[i]);

  // Keep the first frames, to find the person in.
  std::vector<std::vector<Buffer<GreyImage>>> kept;
  std::vector<std::vector<GreyImage::ConstView>> opening;
  while (kept.size() < 20) {
    const auto views = next_views(videos);
    if (views.empty()) break;
    opening.emplace_back();
    for (const auto& view : kept.emplace_back(views)) opening.back().push_back(view.view());
  }

  const auto first = find_first_pose(engine, opening, rig.cameras);
  if (!first) throw Error("nobody is in the first frames");

  Graph graph;
  std::vector<Value<GreyImage>> silhouettes;
  for (const Video& video : videos) silhouettes.push_back(graph.input<GreyImage>("silhouette", video.size()));
  const BodyValues body = add_body_tracker(graph, silhouettes, rig.cameras, {.up = first->up});
  Pipeline pipeline = engine.compile(graph, {body.pose});
  pipeline.set(body.state, first->state);

  for (int frame = first->frame;; ++frame) {
    const auto views = frame < std::ssize(kept) ? kept[frame] : next_views(videos);
    if (views.empty()) return 0;
    const Pending result = pipeline.submit_list(std::vector<Pipeline::Input>(views.begin(), views.end()));
    const BodyPose& pose = result.get(body.pose);
    if (pose.is_lost) throw Error("the person is lost");
    const auto [x, y, z] = pose.joints[0];
    std::printf("frame %d: %s at (%.2f, %.2f, %.2f) m\n", frame, joint_names[0], x, y, z);
  }
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
