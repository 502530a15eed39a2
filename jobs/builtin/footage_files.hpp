// The files of a job on several cameras: the rig, and the recordings that must fit it.
#pragma once

#include "io/keypoints/keypoint_files.hpp"
#include "io/multiview/footage.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

struct FootageFiles {
  std::vector<std::string> rig;
  std::vector<std::string> views;
  std::vector<std::string> backgrounds;
  std::vector<std::string> silhouettes;
  std::vector<std::string> cameras;  ///< Names; all of the rig's if empty.
  std::vector<std::string> lags;     ///< Frames, for each camera in use; to be found if empty.

  /// All but the rig's row, which jobs spell differently.
  Parameters parameters();

  /// For messages about the rig.
  [[nodiscard]] const std::string& rig_name() const { return rig.front(); }
  [[nodiscard]] Error misfit(const std::string& how) const {
    return io::file_error(rig_name(), "the rig does not fit its views: " + how);
  }
};

/// Reads the rig, and keeps outputs off its files. It decides how photographs are turned, so it comes before
/// them.
Rig open_rig(Run& run, const FootageFiles& files);

/// Those of `--cameras`; else those that stills are named after; else all.
Rig cameras_in_use(const FootageFiles& files, const Rig& rig);

/// An input for each camera: by name if they are stills that bear the cameras' names, else by order.
std::vector<std::string> inputs_for(const FootageFiles& files, const std::vector<std::string>& cameras,
                                    const char* option, const std::vector<std::string>& given);

/// The error of an option that does not list one input for each camera.
Error wrong_count(const FootageFiles& files, const std::vector<std::string>& cameras, const char* option,
                  std::size_t given);

/// Throws if there are more than the limit.
void require_few_cameras(const FootageFiles& files, std::size_t count);

/// Where a rig stores no image size, it is taken to be about twice the principal point.
Size likely_size(const Camera& camera);

/// Also keeps outputs off them.
std::vector<std::unique_ptr<io::KeypointFiles>> open_keypoint_files(Run& run,
                                                                    const std::vector<std::string>& inputs);

/// The same, if there is one input for each camera in use or none at all.
std::vector<std::unique_ptr<io::KeypointFiles>> open_keypoint_files(Run& run, const FootageFiles& files,
                                                                    const std::vector<std::string>& inputs);

/// Fitted to the size of its recording.
Camera camera_for(const Run& run, const FootageFiles& files, const std::string& name, const Camera& camera,
                  const io::FrameSource& source);

/// The one camera in use, fitted to the size of its recording.
Camera camera_of(Run& run, const FootageFiles& files, const io::FrameSource& source);

/// A camera of which there are only keypoints.
struct BlankView {
  Path name;
  std::int64_t frames;
};

std::vector<BlankView> blank_views_for(const std::vector<std::string>& inputs,
                                       const std::vector<std::unique_ptr<io::KeypointFiles>>& files);

struct FootageNeeds {
  bool greys = false;  ///< The views are read even beside silhouettes.
  bool may_use_median =
      false;                   ///< Views may be their own backgrounds, which fails for someone who stays put.
  bool has_keypoints = false;  ///< They need no silhouettes, and are found in the views.
  std::vector<BlankView> blank_views{};  ///< For each camera, if there are neither views nor silhouettes.
};

/// Opens the recordings, and checks their number and sizes against the rig.
io::Footage open_footage(Run& run, const FootageFiles& files, FootageNeeds needs = {});

/// Makes the footage the job's frames, with the views or else the silhouettes to draw on.
void show_footage(Definition& job, const FootageFiles& files, const io::Footage& footage);

/// The footage's cameras in metres.
std::shared_ptr<const Room> room_of(const io::Footage& footage, float metres_per_unit,
                                    const body::Ground& ground);

}  // namespace marey::jobs
