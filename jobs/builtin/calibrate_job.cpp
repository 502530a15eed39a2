#include <fmt/format.h>

#include "engine/calibrate/rig_fit.hpp"
#include "engine/geometry/rodrigues.hpp"
#include "engine/opencv_views.hpp"
#include "io/image_files.hpp"
#include "io/rigs/rig_file.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "jobs/builtin/model_room.hpp"
#include "jobs/types/tables.hpp"
#include "marey/parallel.hpp"

namespace marey::jobs {
namespace {

/// What the names of a camera's images begin with, or else its video's or its folder's name.
std::string camera_name_of(const Path& input, const std::vector<Path>& images) {
  if (std::filesystem::is_directory(input)) return weakly_canonical(absolute(input / "")).filename();
  if (images.size() < 2) return input.stem();
  std::string name = images.front().stem();
  for (const Path& image : images) {
    const std::string stem = image.stem();
    name.erase(std::ranges::mismatch(name, stem).in1, name.end());
  }
  name.erase(name.find_last_not_of("0123456789") + 1);
  return name.erase(name.find_last_not_of("_- .") + 1);
}

/// A raw stream declares no length, and must be read through.
std::int64_t count_frames(const Run& run, io::FrameSource& source) {
  if (const auto declared = source.expected_frames()) return *declared;
  std::int64_t count = 0;
  for (source.seek(0); source.read({}, {}); ++count) run.stop_if_asked();
  return count;
}

/// The shell makes one list of left*.png and right*.png.
void require_one_series(const std::vector<std::string>& images) {
  std::map<Path, int> counts;
  for (const Path image : images) {
    std::string pattern = image.stem();
    std::erase_if(pattern, [](char letter) { return letter >= '0' && letter <= '9'; });
    ++counts[image.parent_path() / pattern];
  }
  std::erase_if(counts, [](const auto& series) { return series.second < 3; });
  if (counts.size() < 2) return;
  throw UsageError(
      fmt::format("--views lists images like {} and like {}; quote each camera's glob, or put one camera's "
                  "images in one folder",
                  counts.begin()->first.string(), counts.rbegin()->first.string()));
}

/// How far the corners reach from the image's centre, as a share of the way to its corners.
double reach_of(const calibration::BoardCamera& camera) {
  const cv::Point2f half = cv::Point(camera.lens.size.width, camera.lens.size.height) / 2;
  double reach = 0;
  for (const auto& [frame, corners] : camera.detections) {
    for (const cv::Point2f& corner : corners) reach = std::max(reach, cv::norm(corner - half));
  }
  return reach / cv::norm(half);
}

class CalibrateJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "calibrate",
            .summary = "Calibrate one camera or a rig from images or videos of a chessboard",
            .example =
                "marey calibrate --views 'left*.jpg' 'right*.jpg' --board 9x6 --square 0.025 --out rig.toml",
            .usual_out = "calibration.toml",
            .batch_example = "trials/* --views '{}/cam*.mp4' --board 9x6 --square 0.025",
            .handed_images = {},
            .has_overlay = false,
            .can_profile = false};
  }

  Parameters parameters() override {
    using namespace option;
    return {
        file("views", views_, required_file, "INPUT...",
             "a video, a folder or a quoted glob for each camera, all in step"),
        text("board", board_, required_file, "WxH",
             "its inner corners, where four squares meet: 9x6 for 10 by 7 squares"),
        out(out_, "RIG.toml", "with the first camera at the origin"),
        number("square", square_, 0, 10, "m", "the side of a square, which gives a rig its scale"),
        choice("lens", lens_, {"standard", "wide", "pinhole"}, "five terms of distortion, eight, or none"),
        number("samples", samples_, 3, 500, "", "the most frames to look at, spread over the views")};
  }

 private:
  struct Views {
    std::vector<calibration::BoardCamera> cameras;
    io::Sources sources;
    int samples = 0;  ///< How many frames have been looked at for the board.
    Cloud boards{};   ///< The corners of all its poses.
  };

  /// It has no graph: the work is done before the frames, which only the viewer goes through.
  void define_builtin(Definition& job) override {
    const calibration::Board board = parse_board();
    Views& views = job.cache.keep("", [&] {
      Views opened;
      opened.sources = open(job.run, opened.cameras);
      return opened;
    });
    if (views.cameras.size() > 1 && square_ == 0 && !job.is_viewed())
      throw UsageError("a rig takes --square, the side of a square in metres");

    const auto fitted = std::make_shared<std::vector<calibration::BoardCamera>>();
    job.hooks.before_frames = [=, this, &job, &views] {
      if (views.samples != samples_) look_for(job.run, board, views.sources, views.cameras);
      views.samples = samples_;
      const auto poses = fit(board, views.sources, *fitted = views.cameras);
      for (const calibration::BoardCamera& camera : *fitted) report_on(job, camera, fitted->size() > 1);
      if (job.is_viewed()) show(job, views, rig_of(*fitted), board, poses);
    };
    job.add_output("calibration", text_type(".toml", [=] { return io::rig_as_toml(rig_of(*fitted)); }),
                   {.files = {out_}});
    job.add_output(
        "boards",
        {.layer = [&views](const Frame& /*frame*/, const Content* /*earlier*/) { return views.boards; }},
        {.help = "all of its poses, in the 3D view"});
    job.add_output(
        "corners",
        {.layer = [=](const Frame& frame,
                      const Content* /*earlier*/) { return corners_in(frame.images.grey, board); }},
        {.help = "found in this frame"});
    if (!job.is_viewed()) job.limit_to_one_result();
  }

  void report_on(const Definition& job, const calibration::BoardCamera& camera, bool is_in_rig) const {
    Run& run = job.run;
    if (job.is_viewed()) return run.listener.note(describe(camera));
    run.listener.say(describe(camera) + "\n");
    run.add_figure("rms_px " + camera.name, camera.lens.rms_px);
    if (is_in_rig) run.add_figure("rms_in_rig_px " + camera.name, camera.rms_in_rig_px);
    if (lens_ != calibration::LensModel::pinhole && reach_of(camera) < 0.55)
      run.listener.warn(fmt::format(
          "'{}' saw the board only near its centre, so its distortion is a guess further out", camera.name));
    if (std::max(camera.lens.rms_px, camera.rms_in_rig_px) > 1 + camera.lens.size.width / 2000.0)
      run.listener.warn(
          fmt::format("'{}' fits poorly; look for blur, a bent board, views out of step, or try --lens wide",
                      camera.name));
  }

  /// Gives the viewer its frames, and the room with the boards in it.
  static void show(Definition& job, Views& views, const Rig& rig, const calibration::Board& board,
                   const std::map<std::int64_t, cv::Affine3d>& poses) {
    std::vector<Vec3>& points = views.boards.points = {};
    double distance = 0;
    for (const auto& [frame, pose] : poses) {
      for (const cv::Point3f& corner : board.points()) {
        const cv::Point3f point = pose * corner;
        points.push_back({point.x, point.y, point.z});
        distance += cv::norm(point);
      }
    }
    const ModelRoom model(rig.names, rig.cameras,
                          static_cast<float>(distance / static_cast<double>(points.size())));
    model.rescale(points);
    job.room = model.room;
    job.read(views.sources);
    job.reads_grey = true;
    if (!job.lead->has_own_times()) job.rate = 2;
    for (const auto& source : views.sources)
      job.range.end = std::min(job.range.end, source->expected_frames().value_or(job.range.end));
    if (job.range.end == io::FrameRange().end)
      job.range.end = views.cameras[0].detections.rbegin()->first + 1;
  }

  static Points corners_in(const Buffer<GreySet>& greys, const calibration::Board& board) {
    Points points;
    for (int view = 0; view < greys.shape.count(); ++view) {
      const calibration::BoardCorners found = board.find_in(as_mat(greys.view()[view]));
      for (const auto [x, y] : found) {
        const cv::Point2f along = found[1] - found[0];
        points.items.push_back(
            {{x, y}, 0, std::hypot(along.x, along.y) / 4, std::atan2(along.y, along.x), view});
      }
    }
    return points;
  }

  [[nodiscard]] calibration::Board parse_board() const {
    const std::size_t cross = io::lower_case(board_).find('x');
    if (cross == std::string::npos)
      throw UsageError(
          fmt::format("board is '{}', but must be its inner corners across and down, such as 9x6", board_));
    Size corners;
    option::number("board", corners.width, 3, 64, "", "").assign({board_.substr(0, cross)});
    option::number("board", corners.height, 3, 64, "", "").assign({board_.substr(cross + 1)});
    return {corners, square_ > 0 ? square_ : 1};
  }

  io::Sources open(Run& run, std::vector<calibration::BoardCamera>& cameras) const {
    run.keep_to_host();
    // One image cannot calibrate a camera, so a list of them is one camera's, from a glob without quotes.
    if (views_.size() > 1 && std::ranges::all_of(views_, io::is_one_image)) {
      require_one_series(views_);
      const std::string name = camera_name_of(views_[0], {views_.begin(), views_.end()});
      cameras = {{name.empty() ? "cam01" : name}};
      return run.inputs.open_series(views_);
    }
    if (views_.size() > max_views)
      throw UsageError(
          fmt::format("--views lists {} cameras, and the limit is {}", views_.size(), max_views));
    io::Sources sources = run.inputs.open(views_);
    std::set<std::string> names{""};
    for (const std::string& view : views_)
      names.insert(
          cameras.emplace_back(calibration::BoardCamera{camera_name_of(view, io::find_images(view))}).name);
    for (std::size_t i = 0; i < cameras.size() && names.size() <= cameras.size(); ++i)
      cameras[i].name = fmt::format("cam{:02}", i + 1);
    return sources;
  }

  /// All cameras are looked at in the same frames.
  void look_for(Run& run, const calibration::Board& board, const io::Sources& sources,
                std::vector<calibration::BoardCamera>& cameras) const {
    const io::FrameRange range = run.options.range();
    std::int64_t length = 0;
    for (const auto& source : sources) {
      const std::int64_t frames = count_frames(run, *source);
      if (frames <= range.begin)
        throw io::file_error(source->name(), fmt::format("it ends before frame {}", range.begin));
      length = std::max(length, std::min(frames, range.end) - range.begin);
    }
    const std::int64_t stride = (length - 1) / samples_ + 1;
    const int samples = static_cast<int>((length - 1) / stride + 1);

    const Engine& engine = run.engine();
    for (int view = 0; view < std::ssize(sources); ++view) {
      io::FrameSource& source = *sources[view];
      cameras[view].detections.clear();
      for (int first = 0; first < samples; first += engine.threads()) {
        run.stop_if_asked();
        std::vector<Buffer<GreyImage>> batch;
        for (int i = first; i < std::min(first + engine.threads(), samples); ++i) {
          source.seek(range.begin + i * stride);
          if (!source.read(batch.emplace_back(engine.allocate<GreyImage>(source.size())).view(), {})) {
            batch.pop_back();
            break;
          }
          if (source.was_lost()) as_mat(batch.back().view()).setTo(0);  // Its stand-in is of another moment.
        }
        std::vector<calibration::BoardCorners> found(batch.size());
        engine.execute([&] {
          parallel_for(static_cast<int>(batch.size()), 1, [&](int begin, int end) {
            for (int i = begin; i < end; ++i) found[i] = board.find_in(as_mat(batch[i].view()));
          });
        });
        for (int i = 0; i < std::ssize(found); ++i) {
          if (!found[i].empty()) cameras[view].detections[range.begin + (first + i) * stride] = found[i];
        }
        run.listener.progress(view * samples + first + std::ssize(batch), samples * std::ssize(sources));
        if (std::ssize(batch) < engine.threads()) break;
      }
      if (cameras[view].detections.empty()) {
        throw io::file_error(
            source.name(),
            fmt::format("no frame shows a whole chessboard of {} inner corners; count where four "
                        "squares meet, which is one less than the squares each way",
                        board_));
      }
    }
  }

  std::map<std::int64_t, cv::Affine3d> fit(const calibration::Board& board, const io::Sources& sources,
                                           std::vector<calibration::BoardCamera>& cameras) const {
    for (std::size_t i = 0; i < cameras.size(); ++i) {
      try {
        cameras[i].lens = calibration::fit_lens(board, sources[i]->size(), lens_, cameras[i].detections);
      } catch (const Error& error) {
        throw io::file_error(sources[i]->name(), error.what());
      } catch (const cv::Exception& error) {
        throw io::file_error(sources[i]->name(), "no lens fits the boards in it: " + error.err);
      }
    }
    return calibration::place_cameras(board, cameras);
  }

  static Rig rig_of(const std::vector<calibration::BoardCamera>& cameras) {
    Rig rig;
    for (const auto& [name, detections, lens, pose, rms, frames] : cameras) {
      const cv::Vec3d shift = pose.translation();
      rig.names.push_back(name);
      rig.cameras.push_back(make_camera(lens.size,
                                        {lens.matrix(0, 0), lens.matrix(1, 1), lens.matrix(0, 2),
                                         lens.matrix(1, 2), 0, lens.distortion, false},
                                        rotation_vector(pose.rotation()), {shift[0], shift[1], shift[2]}));
    }
    return rig;
  }

  static std::string describe(const calibration::BoardCamera& camera) {
    const std::string own =
        fmt::format("{}: RMS {:.3f} px over {} frames, focal length {:.1f} px", camera.name,
                    camera.lens.rms_px, camera.detections.size(), camera.lens.matrix(0, 0));
    return camera.shared_frames == 0 ? own
                                     : fmt::format("{}; in the rig, {:.3f} px over {}", own,
                                                   camera.rms_in_rig_px, camera.shared_frames);
  }

  std::vector<std::string> views_;
  std::string board_;
  std::string out_;
  double square_ = 0;
  calibration::LensModel lens_ = calibration::LensModel::standard;
  int samples_ = 120;
};

}  // namespace

std::unique_ptr<Job> make_calibrate_job() { return std::make_unique<CalibrateJob>(); }

}  // namespace marey::jobs
