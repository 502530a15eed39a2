// The limits by which the tracker judges its own results. An "overlap" is `Fit::overlap`, from 0 to 1.
#pragma once

namespace marey::body {

struct Thresholds {
  // Trusting a pose.

  /// Overlap. Below it most of the body is off the person.
  float lost_overlap = 0.5F;

  /// Overlap. Good fits have 0.8 and more on real footage, and an upside-down body can come near this.
  float poor_overlap = 0.7F;

  /// `Fit::limbs`, from 0 to 1. Below it no two views show the limb clear of the rest of the body.
  float poor_limb_confidence = 0.4F;

  // Doubting it. The usual overlap is a running mean, since it depends on the footage and the clothes.

  /// Share of each new overlap in the usual one. It averages over some 50 frames, longer than a stride.
  float usual_overlap_rate = 0.02F;

  /// Share of the usual overlap below which doubt begins. Ordinary frames vary by less.
  float doubt_begins = 0.85F;

  /// Share of the usual overlap at which doubt ends. It is higher, as a wrong pose soon fits fairly well.
  float doubt_ends = 0.95F;

  /// Share of the usual overlap below which a frame calls for a search even if the tracker then finds its way
  /// back, since the frames on that way are wrong.
  float deep_doubt = 0.75F;

  /// Doubtful frames in a row that call for a search. Results are delayed by up to this many.
  int max_doubtful_frames = 5;

  /// Overlap by which a search must beat the doubtful poses to replace them. Chance gives less.
  float min_search_gain = 0.03F;

  /// Metres. Where the initial track fits better and a joint differs by more, a limb has been lost.
  float max_drift_m = 0.12F;

  // Searching again. A search costs as much as tracking a hundred frames, so searches back off.

  /// Lost frames. Those let pass before a search go 0, 1, 3, 7 and so on, up to this: about a second.
  int max_backoff_frames = 31;

  /// Frames, beyond the present back-off, that a track must last to reset the back-off.
  int min_stable_frames = 10;

  /// Frames that a later search looks at. It needs no shape or lags, so fewer than the first one.
  int later_search_frames = 30;

  /// Frames with foreground in all views but no person, before the first search gives up. Someone who only
  /// walks in or past fits badly too, so this is four searches of the default length.
  int max_unexplained_frames = 480;

  // Initialising.

  /// Share of a neighbouring frame's overlap. Below it the footage has jumped, or the person has left.
  float sudden_drop = 0.75F;

  /// Share of the mismatch to which exchanging the legs must lower it. Chance does not go so low.
  float leg_exchange_mismatch = 0.9F;

  /// Multiple of the best rough pose's mismatch, up to which another heading is still tried.
  float rival_mismatch = 1.25F;

  /// Share of the first pose's overlap that a frame needs to join the shape fit, which a bad pose would bias.
  float keyframe_overlap = 0.85F;

  /// Share of the body that lies on a view's foreground. With less, that view shows someone else.
  float min_view_support = 0.55F;

  // Tracking with keypoints.

  /// Share of the stature. A joint that lies further from where most views put it may be lost.
  float stray_distance = 0.08F;

  // Taking given joints.

  /// Overlap that joints must gain to be read in a TRC file's axes. Wrong axes miss the person altogether.
  float min_trc_gain = 0.15F;
};

inline constexpr Thresholds thresholds;

}  // namespace marey::body
