marey_sources(sources)
add_library(marey_engine STATIC ${sources})
set_target_properties(marey_engine PROPERTIES UNITY_BUILD_MODE GROUP)
target_compile_definitions(marey_engine PRIVATE MAREY_VERSION="${PROJECT_VERSION}")
target_link_libraries(marey_engine
  PUBLIC marey_scheduler
  PRIVATE marey_cl_kernels marey_host_tasks PkgConfig::FFmpeg TIFF::TIFF opencv_core opencv_imgproc opencv_imgcodecs opencv_calib3d
          fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus pugixml::pugixml PkgConfig::YamlCpp
          ${MAREY_UNISTRING_LIBRARY})
