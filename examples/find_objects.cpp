// Prints the objects that a fixed camera sees, and writes their mask: find_objects clip.mp4 mask.mp4
#include <cstdio>
#include <marey/marey.hpp>

int main(int argc, char** argv) try {
  using namespace marey;
  if (argc != 3) throw UsageError("usage: find_objects CLIP MASK.mp4");
  const Engine engine;
  Video video(engine, argv[1], {.colour = true});

  Graph graph;
  const auto frame = graph.input<ColourImage>("frame", video.size());
  const auto smooth = graph.add(GaussianBlur<Bgr>{.sigma_px = 0.8F}, frame);
  const BackgroundValues found = add_background(graph, smooth, {.history_frames = 200});
  Pipeline pipeline = engine.compile(graph, {found.objects, found.mask});

  VideoWriter masks(argv[2], video.size(), video.frame_rate());
  while (const auto next = video.next()) {
    const Pending result = pipeline.submit(next->colour);
    for (const MovingObject& object : result.get(found.objects))
      std::printf("%.2f s: object %d at (%d, %d)\n", next->time_s, object.id, object.region.x,
                  object.region.y);
    masks.write(result.get(found.mask));
  }
  masks.close();
} catch (const marey::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
