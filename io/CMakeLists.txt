marey_sources(sources)
marey_layer(io SOURCES ${sources} ON engine
            PRIVATE PkgConfig::FFmpeg TIFF::TIFF opencv_core opencv_imgproc opencv_imgcodecs opencv_calib3d fmt::fmt
                    nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus pugixml::pugixml PkgConfig::YamlCpp
                    ${MAREY_UNISTRING_LIBRARY})
