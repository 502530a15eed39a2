marey_sources(sources)
marey_layer(io SOURCES ${sources} ON engine
            PRIVATE PkgConfig::FFmpeg TIFF::TIFF opencv_core opencv_imgproc opencv_imgcodecs opencv_calib3d fmt::fmt
                    nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus pugixml::pugixml PkgConfig::YamlCpp
                    ${MAREY_UNISTRING_LIBRARY})

add_custom_command(
  OUTPUT tflite_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums ${CMAKE_CURRENT_SOURCE_DIR}/networks/tflite.fbs
  DEPENDS networks/tflite.fbs)
target_sources(marey_io PRIVATE tflite_generated.h)
target_include_directories(marey_io SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(networks/built_in.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS MAREY_NETWORK_FOLDER="${MAREY_NETWORK_FOLDER}")
