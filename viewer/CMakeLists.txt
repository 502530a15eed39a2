marey_sources(sources)
add_library(marey_viewer STATIC ${sources})
set_target_properties(marey_viewer PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(marey_viewer
  PUBLIC marey_engine
  PRIVATE PkgConfig::Viewer opencv_core opencv_imgproc fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(marey_viewer INTERFACE MAREY_HAS_VIEWER PRIVATE GLFW_INCLUDE_NONE)
target_compile_options(marey_viewer PRIVATE $<$<CONFIG:Release>:-O2>)
set_source_files_properties(frame/fonts.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS MAREY_FONT_FOLDER="${MAREY_FONT_FOLDER}")
