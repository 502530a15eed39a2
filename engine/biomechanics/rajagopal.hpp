// Dimensions of the full-body model of Rajagopal et al. (2016), in metres and for the right side. x is
// forward, y up and z to the right. docs/opensim-markers.xml has the same markers.
#pragma once

#include <opencv2/core.hpp>

namespace marey::biomechanics::rajagopal {

// Each joint in the frame of the segment before it.
inline const cv::Vec3d hip{-0.056276, -0.07849, 0.07726};
inline const cv::Vec3d knee{-0.00809, -0.40796, -0.00275};
inline const cv::Vec3d ankle{-0.01, -0.4, 0};
inline const cv::Vec3d back{-0.1007, 0.0815, 0};
inline const cv::Vec3d shoulder{0.003155, 0.3715, 0.17};
inline const cv::Vec3d elbow{0.013144, -0.286273, -0.009595};
inline const cv::Vec3d wrist{-0.015524, -0.248848, 0.039693};  ///< From the elbow, with the palm forward.

inline const cv::Vec3d knee_in_tibia{-0.00809, -0.003535, -0.001485};

// The joints' axes, as turns about x, y and z in turn.
inline const cv::Vec3d knee_axes{-1.64157, 1.44618, 1.5708};
inline const cv::Vec3d ankle_axes{0.175895, -0.105208, 0.0186622};
inline const cv::Vec3d elbow_axes{-0.0228627, 0.228018, 0.0051689};

/// As the knee bends, it also turns about its z and its y, and slides along its y and its z. There is a row
/// for every 20 degrees.
inline const std::array<cv::Vec4d, 7> knee_coupling{{{0, 0, 0, 0},
                                                     {0.0227, 0.1094, 0.00083, 0.0019},
                                                     {0.0332, 0.18392, 0.00125, 0.00349},
                                                     {0.03088, 0.22998, 0.00139, 0.00478},
                                                     {0.01893, 0.25401, 0.0014, 0.00576},
                                                     {0.00443, 0.26243, 0.00142, 0.00643},
                                                     {-0.00168, 0.26165, 0.0016, 0.00679}}};

// Markers on the pelvis, and from the ankle.
inline const cv::Vec3d asis{0.00953, 0.01808, 0.12846};
inline const cv::Vec3d sacrum{-0.155, 0.035, 0};
inline const cv::Vec3d heel{-0.0425, -0.0374, 0};
inline const cv::Vec3d toe{0.17, -0.0374, 0};
inline const cv::Vec3d small_toe{0.11, -0.0374, 0.055};

inline const cv::Vec3d between_hips{hip[0], hip[1], 0};
inline const cv::Vec3d between_shoulders{shoulder[0], shoulder[1], 0};
inline const double trunk_length = cv::norm(back + between_shoulders - between_hips);

}  // namespace marey::biomechanics::rajagopal
