marey_sources(sources)
marey_layer(tools SOURCES ${sources} ON jobs PRIVATE opencv_core opencv_imgproc fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(marey_tools PRIVATE -O1)  # The work is in the jobs that they run.
