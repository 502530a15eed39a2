marey_sources(sources)
marey_layer(playback SOURCES ${sources} ON jobs PRIVATE opencv_core opencv_imgproc opencv_imgcodecs fmt::fmt tomlplusplus::tomlplusplus)
target_compile_options(marey_playback PRIVATE -O1)
