#include "io/scene_files.hpp"

#include "io/frame_folder.hpp"
#include "io/joints_csv.hpp"
#include "io/video_output.hpp"
#include "marey/data.hpp"

namespace marey::io {

SceneFiles write_scene(const Path& folder, const demo::Stage& stage, int frames,
                       const std::function<void()>& between_frames) {
  SceneFiles files{folder / "calibration.toml", folder / "truth.csv", {}, {}, {}};
  write_file(files.rig, stage.rig_text());

  std::vector<demo::Figure> figures;
  TextOutput truth(files.truth, joints_csv_header());
  for (int frame = 0; frame < frames; ++frame) {
    figures.push_back(demo::walker_at(frame / scene_frame_rate));
    truth.write(joints_csv_row({frame, frame / scene_frame_rate, figures.back().joints, 1}));
  }
  truth.close_and_publish();

  for (int view = 0; view < std::ssize(stage.rig().cameras); ++view) {
    const Size size{stage.rig().cameras[view].width, stage.rig().cameras[view].height};
    std::vector<std::uint8_t> silhouette(size.area());
    std::vector<Bgr> colour(size.area() + block_slack);
    FrameFolderOutput masks(files.silhouettes.emplace_back(folder / stage.rig().names[view]));
    VideoOutput video(files.views.emplace_back(files.silhouettes.back() + ".mp4"), {size, scene_frame_rate});
    for (int frame = 0; frame < frames; ++frame) {
      between_frames();
      stage.render(figures[frame], view, {silhouette.data(), size}, {colour.data(), size});
      masks.write(frame, {silhouette.data(), size});
      video.write({colour.data(), size}, frame / scene_frame_rate);
    }
    VideoOutput empty(files.backgrounds.emplace_back(folder / ("empty" + std::to_string(view + 1) + ".mp4")),
                      {size, scene_frame_rate});
    stage.render({}, view, {silhouette.data(), size}, {colour.data(), size});
    empty.write({colour.data(), size}, 0);
    empty.close_and_publish();
    masks.close_and_publish();
    video.close_and_publish();
  }
  return files;
}

}  // namespace marey::io
