find_package(CLI11 REQUIRED)
marey_sources(sources)
add_executable(marey-bench ${sources} ../tests/viewer/desktop.cpp ../tests/support/truth.cpp
               ../tests/support/board_studio.cpp)
set_target_properties(marey-bench PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(marey-bench PRIVATE marey_tools marey_playback opencv_core opencv_imgproc opencv_imgcodecs opencv_calib3d
                      opencv_features2d opencv_video opencv_${MAREY_ARUCO_MODULE} PkgConfig::OpenCL CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
