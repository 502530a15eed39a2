marey_sources(sources)
marey_embed(shipped_profiles ${PROJECT_SOURCE_DIR}/profiles/*.json)
marey_layer(scheduler SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/shipped_profiles.cpp
            PRIVATE PkgConfig::OpenCL TBB::tbb Threads::Threads fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(marey_scheduler PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_features(marey_scheduler PUBLIC cxx_std_20)

# runtime/handover.hpp says why.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  set_source_files_properties(parallel.cpp runtime/host_threads.cpp PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS MAREY_DECLARE_HANDOVERS)
endif()
