#include "jobs/builtin/hull_space.hpp"

#include <fmt/format.h>

#include "engine/body/ground.hpp"
#include "engine/multiview/view_check.hpp"

namespace marey::jobs {
namespace {

constexpr int window_frames = 120;

std::optional<multiview::Box> parse_box(const std::vector<std::string>& words) {
  if (words.empty()) return std::nullopt;
  multiview::Box box{};
  for (std::size_t i = 0; i < 6 && words.size() == 6; ++i)
    option::number("box", (i < 3 ? box.min : box.max)[i % 3], -1e6, 1e6, "", "").assign({words[i]});
  if (!(box.min.x < box.max.x && box.min.y < box.max.y && box.min.z < box.max.z))
    throw UsageError("--box takes six numbers: the least x, y and z, and then the greatest");
  return box;
}

}  // namespace

HullSpace::HullSpace(Run& run, HullSettings& settings)
    : run_(run),
      settings_(settings),
      given_box_(parse_box(settings.box)),
      footage_(open_footage(run, settings.files)) {
  if (footage_.names().size() < 2) throw UsageError("one camera is in use, but a hull takes at least two");
}

GridCounts HullSpace::counts() const {
  return given_box_.value_or(multiview::Box{{}, {1, 1, 1}}).counts(settings_.resolution);
}

void HullSpace::survey() {
  if (!reader_) {
    reader_.emplace(engine_.emplace(run_.engine()), footage_, [this] { run_.stop_if_asked(); });
    const bool finds_lags = settings_.files.lags.empty();
    const capture::FrameWindow window =
        capture::read_checked_window(*reader_, footage_, run_.options.range(), window_frames, finds_lags);
    if (const std::string lags = capture::describe_lags(footage_); !lags.empty() && finds_lags)
      run_.listener.warn(lags);
    if (!given_box_ || settings_.unit == Unit::automatic)
      box_ = multiview::box_around(first_.emplace(first_hull(window)));
  }
  if (given_box_ && settings_.unit != Unit::automatic) return;
  if (!first_) first_ = first_hull(reader_->read(run_.options.range(), window_frames));
  if (settings_.unit != checked_unit_) settle_unit();
}

void HullSpace::settle_unit() {
  const auto height_m = given_height(settings_.height_m);
  const auto given = metres_per(settings_.unit);
  const multiview::SubjectSize size{longest_,
                                    given.value_or(multiview::infer_metres_per_unit(longest_, height_m)),
                                    given.has_value(), height_m};

  // With a unit given, the subject may be any object, short of the sizes that a wrong unit gives a person.
  const float metres = size.metres();
  const bool looks_like_slip = (metres >= 0.5F && metres < multiview::min_height_m) ||
                               (size.fitting_unit() != nullptr && (metres < 0.05F || metres > 3));
  const bool has_arms_up = !height_m && metres > multiview::max_height_m && metres <= 3;
  if (!size.is_plausible() && !has_arms_up && (!given || height_m || looks_like_slip)) {
    throw io::file_error(settings_.files.rig_name(),
                         size.describe_fault() + (given ? "; for an object of this size, add --box"
                                                        : "; for an object, give --unit"));
  }

  settings_.unit = unit_of(size.metres_per_unit);
  checked_unit_ = settings_.unit;
  run_.listener.note(
      fmt::format("the rig is in {}, and the subject is {:.3g} m long", name_of(settings_.unit), metres));
  if (const std::string doubt = size.describe_doubt(); !given && !doubt.empty()) run_.listener.warn(doubt);
  if (const multiview::LengthUnit* unit = size.fitting_unit(); !size.is_plausible() && unit != nullptr)
    run_.listener.warn(
        fmt::format("the subject is {:.3g} m long; if it is a person, give --unit {}", metres, unit->name));
}

std::int64_t HullSpace::look_ahead(io::FrameRange range) {
  if (given_box_) return range.end;
  const capture::FrameWindow window = reader_->read(range, window_frames);
  boxes_.clear();
  for (const multiview::StoredFrame& stored : window.frames) {
    if (const auto hull = coarse_hull_of(stored)) boxes_[stored.frame] = multiview::box_around(*hull);
  }
  return window.is_last ? range.end : window.end;
}

GridPlace HullSpace::place_at(std::int64_t frame) {
  if (given_box_) return given_box_->place(counts(), 1 / *metres_per(settings_.unit));
  if (boxes_.contains(frame)) box_ = boxes_[frame];
  return box_.place(counts());
}

body::Ground HullSpace::ground() const {
  const Vec3 up = body::guess_up(footage_.whole_rig(), first_ ? &*first_ : nullptr);
  return {up, first_ ? first_->extent_along(up).floor * *metres_per(settings_.unit) : 0};
}

std::optional<multiview::CoarseHull> HullSpace::coarse_hull_of(const multiview::StoredFrame& stored) const {
  std::optional<multiview::CoarseHull> hull;
  if (const auto where = multiview::locate_subject(stored.blobs, reader_->packer().cameras())) {
    const auto images = reader_->packer().unpack(stored);
    run_.engine().execute([&] {
      hull =
          multiview::carve_coarse_hull(images.view(), reader_->packer().cameras(), *where, settings_.rule());
    });
  }
  return hull;
}

/// From the middle of a window on, since its first frames may show only a hand.
multiview::CoarseHull HullSpace::first_hull(capture::FrameWindow window) {
  for (;; window = reader_->read({window.end, run_.options.range().end}, window_frames)) {
    const std::size_t count = window.frames.size();
    for (std::size_t i = 0; i < count; ++i) {
      const auto hull = coarse_hull_of(window.frames[(count / 2 + i) % count]);
      if (!hull) continue;
      longest_ = hull->size();

      // Someone may crouch in that frame.
      for (const std::size_t other : std::set{count / 8, 7 * count / 8}) {
        if (const auto seen = coarse_hull_of(window.frames[other]))
          longest_ = std::max(longest_, seen->size());
      }
      return *hull;
    }
    if (window.broke_off) std::rethrow_exception(window.broke_off);
    if (!window.is_last) continue;
    throw io::file_error(footage_.source(0).name(),
                         fmt::format("no frame from {} on shows one subject in two views; check the "
                                     "silhouettes and their order, or give --box and --unit",
                                     run_.options.range().begin));
  }
}

}  // namespace marey::jobs
