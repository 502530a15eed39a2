#include "engine/calibrate/aruco.hpp"

#if CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 7
#define MAREY_OLD_ARUCO
#include <opencv2/aruco.hpp>
#else
#include <opencv2/objdetect/aruco_detector.hpp>
#endif

namespace marey::calibration {

std::vector<int> aruco_dictionaries() {
  using namespace cv::aruco;
  return {
    DICT_4X4_1000, DICT_5X5_1000, DICT_6X6_1000, DICT_7X7_1000, DICT_ARUCO_ORIGINAL, DICT_APRILTAG_16h5,
        DICT_APRILTAG_25h9, DICT_APRILTAG_36h10, DICT_APRILTAG_36h11,
#if CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 9
        DICT_ARUCO_MIP_36h12
#endif
  };
}

std::vector<ArucoMarker> find_aruco_markers(const cv::Mat& grey, int dictionary) {
  cv::aruco::DetectorParameters parameters;
  parameters.adaptiveThreshWinSizeMin = 7;
  parameters.adaptiveThreshWinSizeStep = 16;
  parameters.minMarkerPerimeterRate = 40.0 / std::max(grey.cols, grey.rows);
  parameters.polygonalApproxAccuracyRate = 0.05;  // Wide lenses bend their sides.
  parameters.minMarkerDistanceRate = 0.02;        // Or else a marker is merged with the square around it.
  parameters.perspectiveRemoveIgnoredMarginPerCell = 0.25;

  std::vector<std::vector<cv::Point2f>> corners;
  std::vector<int> ids;
#ifdef MAREY_OLD_ARUCO
  cv::aruco::detectMarkers(grey, cv::aruco::getPredefinedDictionary(dictionary), corners, ids,
                           cv::makePtr<cv::aruco::DetectorParameters>(parameters));
#else
  cv::aruco::ArucoDetector(cv::aruco::getPredefinedDictionary(dictionary), parameters)
      .detectMarkers(grey, corners, ids);
#endif
  std::vector<ArucoMarker> markers;
  for (std::size_t i = 0; i < ids.size(); ++i) markers.push_back({ids[i], corners[i]});
  return markers;
}

}  // namespace marey::calibration
