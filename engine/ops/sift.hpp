// The four stages of SIFT (Lowe, 2004).
#pragma once

#include "host_tasks/features.hpp"

namespace marey::ops {

struct BuildScaleSpace {
  static constexpr auto name = "scale_space";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  bool doubles = true;

  [[nodiscard]] Plan<ScaleSpace> plan(Size image) const;
  static void on_host(HostContext& host, GreyImage::ConstView image, ScaleSpace::View space);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<ScaleSpace> space);
};

/// The strongest, strongest first, with no angle yet. The list overflows when there are more.
struct FindKeypoints {
  static constexpr auto name = "keypoints";
  static constexpr auto agreement = Agreement::statistical(0.001, 0.99);

  KeypointRule rule;
  int max_keypoints;

  [[nodiscard]] Plan<Keypoints> plan(ScaleSpaceShape space) const;
  void on_host(HostContext& host, ScaleSpace::ConstView space, Keypoints::View keypoints) const;
  void on_device(DeviceContext& device, OnDevice<ScaleSpace> space, OnDevice<Keypoints> keypoints) const;
};

/// Each keypoint once for each of its main directions, in the same order and up to the same capacity.
struct OrientKeypoints {
  static constexpr auto name = "orientations";
  static constexpr auto agreement = Agreement::statistical(0.001, 0.99);

  [[nodiscard]] static Plan<Keypoints> plan(ScaleSpaceShape space, Capacity keypoints);
  static void on_host(HostContext& host, ScaleSpace::ConstView space, Keypoints::ConstView keypoints,
                      Keypoints::View oriented);
  static void on_device(DeviceContext& device, OnDevice<ScaleSpace> space, OnDevice<Keypoints> keypoints,
                        OnDevice<Keypoints> oriented);
};

struct DescribeKeypoints {
  static constexpr auto name = "descriptors";
  static constexpr auto agreement = Agreement::statistical(1, 0.999);

  bool is_rooted = false;

  [[nodiscard]] static Plan<Descriptors> plan(ScaleSpaceShape space, Capacity keypoints);
  void on_host(HostContext& host, ScaleSpace::ConstView space, Keypoints::ConstView keypoints,
               Descriptors::View descriptors) const;
  void on_device(DeviceContext& device, OnDevice<ScaleSpace> space, OnDevice<Keypoints> keypoints,
                 OnDevice<Descriptors> descriptors) const;
};

}  // namespace marey::ops
