marey_sources(sources)
list(FILTER sources EXCLUDE REGEX "/viewer/playback/")
marey_layer(viewer SOURCES ${sources} ON playback
            PRIVATE PkgConfig::Viewer opencv_core opencv_imgproc fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(marey_viewer INTERFACE MAREY_HAS_VIEWER PRIVATE GLFW_INCLUDE_NONE)
target_compile_options(marey_viewer PRIVATE $<$<CONFIG:Release>:-O2>)
set_source_files_properties(frame/theme.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS MAREY_FONT_FOLDER="${MAREY_FONT_FOLDER}")
