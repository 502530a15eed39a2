marey_sources(sources)
marey_embed(report_page ${CMAKE_CURRENT_SOURCE_DIR}/profile/page/*)
marey_layer(tools SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp ON jobs
            PRIVATE opencv_core opencv_imgproc fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(marey_tools PRIVATE -O1)  # The work is in the jobs that they run.
