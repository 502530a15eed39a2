// An operation of one's own, with a body for the host and one for OpenCL: own_operation clip.mp4
#include <cstdio>
#include <marey/marey.hpp>

using namespace marey;

/// A motion history image: white where a pixel has just changed, fading from frame to frame.
struct UpdateHistory {
  static constexpr auto name = "history";
  static constexpr auto agreement = Agreement::exact();

  int min_change = 24;
  int fade = 16;

  /// Every pixel could run at once, and the rows may be shared out between the host and devices.
  static Plan<GreyImage> plan(Size before, Size now, Size history) {
    if (before != now || history != now) throw Error("history: its images must have one size");
    return {now.area(), {now}, Split::evenly(now.height, now.width)};
  }

  void on_host(HostContext& host, GreyImage::ConstView before, GreyImage::ConstView now,
               GreyImage::ConstView history, GreyImage::View updated) const {
    parallel_for(host.range(), 16, [&](int begin, int end) {
      for (int y = begin; y < end; ++y) {
        for (int x = 0; x < now.size.width; ++x) {
          const bool has_changed = std::abs(now(x, y) - before(x, y)) >= min_change;
          updated(x, y) = has_changed ? 255 : std::max(history(x, y) - fade, 0);
        }
      }
    });
  }

  void on_device(DeviceContext& device, OnDevice<GreyImage> before, OnDevice<GreyImage> now,
                 OnDevice<GreyImage> history, OnDevice<GreyImage> updated) const {
    const Program program{"history.cl", R"(
      kernel void update(global const uchar* before, global const uchar* now, global const uchar* history,
                         global uchar* updated, int begin, int end, int min_change, int fade) {
        const int i = begin + get_global_id(0);
        if (i < end) updated[i] = abs_diff(now[i], before[i]) >= min_change ? 255 : max(history[i] - fade, 0);
      })",
                          ""};
    const int begin = device.range().begin * now.shape.width, end = device.range().end * now.shape.width;
    device.launch(program, "update", Grid::in_any_groups(end - begin, 256), before, now, history, updated,
                  begin, end, min_change, fade);
  }
};

/// The history after the last frame.
std::vector<std::uint8_t> history_of(const char* clip, Placement placement) {
  const Engine engine({.placement = placement, .falls_back = false});
  Video video(engine, clip);
  Graph graph;
  const auto frame = graph.input<GreyImage>("frame", video.size());
  const auto history = graph.state<GreyImage>("history", video.size());
  const auto updated = graph.add(UpdateHistory{}, graph.previous(frame), frame, history);
  graph.carry(history, updated);
  Pipeline pipeline = engine.compile(graph, {updated});

  std::optional<Pending> last;
  while (const auto next = video.next()) last = pipeline.submit(next->grey);
  const auto image = last->get(updated);
  const TaskReport task = pipeline.report().tasks.back();
  std::printf("%s on %s: %.3f ms a frame\n", task.name.c_str(), task.device.c_str(), task.ms);
  return {image.data, image.data + image.size.area()};
}

int main(int argc, char** argv) try {
  if (argc != 2) throw UsageError("usage: own_operation CLIP");
  const auto on_host = history_of(argv[1], Placement::host),
             on_device = history_of(argv[1], Placement::device);
  std::printf("%td pixels changed in the last frame; the bodies %s\n", std::ranges::count(on_host, 255),
              on_host == on_device ? "agree" : "differ");
  return on_host == on_device ? 0 : 1;
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
