// Follows corners through a video: track_points clip.mp4
#include <cstdio>
#include <deque>
#include <marey/marey.hpp>

int main(int argc, char** argv) try {
  using namespace marey;
  const Engine engine;
  Video video(engine, argc > 1 ? argv[1] : "-");

  Graph graph;
  const auto frame = graph.input<GreyImage>("frame", video.size());
  const auto pyramid = graph.add(BuildPyramid{.levels = 4}, frame);
  const auto alive = graph.state<Tracks>("tracks", {.capacity = 4000});
  const auto next_id = graph.state<Record<int>>("next id");
  const auto moved = graph.add(TrackPoints{}, graph.previous(pyramid), pyramid, alive);
  const auto [tracks, later_id] =
      graph.add(RefillTracks{}, moved, graph.add(DetectCorners{}, frame), next_id);
  graph.carry(alive, tracks);  // This frame's tracks are the next frame's state.
  graph.carry(next_id, later_id);
  Pipeline pipeline = engine.compile(graph, {tracks});

  // With several frames in flight, decoding and transfers hide behind compute.
  std::deque<Pending> in_flight;
  for (int index = 0;; ++index, in_flight.pop_front()) {
    while (std::ssize(in_flight) < pipeline.depth()) {
      const auto next = video.next();
      if (!next) break;
      in_flight.push_back(pipeline.submit(next->grey));
    }
    if (in_flight.empty()) return 0;
    const auto found = in_flight.front().get(tracks);
    const auto followed = std::ranges::count_if(found, [](const Track& track) { return track.age > 0; });
    std::printf("frame %d: %d tracks, %td from the frame before\n", index, found.size(), followed);
  }
} catch (const marey::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
