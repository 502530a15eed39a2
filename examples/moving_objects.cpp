// A whole job, with the options of the command line and its results in memory: moving_objects clip.mp4
#include <cstdio>
#include <marey/jobs.hpp>

int main(int argc, char** argv) try {
  marey::JobStream stream("motion",
                          {.words = {{"input", {argv + 1, argv + argc}}, {"max-corners", {"1000"}}}});
  while (const auto result = stream.next()) {
    const marey::Tensor& ids = result->values.at("ids");
    const marey::Tensor& boxes = result->values.at("boxes");
    for (int i = 0; i < ids.shape[0]; ++i) {
      std::printf("%.3f s: object %d at (%d, %d)\n", result->time_s, ids.at<int>(i), boxes.at<int>(i, 0),
                  boxes.at<int>(i, 1));
    }
  }
} catch (const marey::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
