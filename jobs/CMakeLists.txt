marey_sources(sources)
marey_layer(jobs SOURCES ${sources} ON io
            PRIVATE opencv_core opencv_imgproc fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_compile_definitions(marey_jobs PRIVATE MAREY_VERSION="${PROJECT_VERSION}")
target_compile_options(marey_jobs PRIVATE $<$<CONFIG:Release>:-O2>)
