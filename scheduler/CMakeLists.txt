marey_sources(sources)
marey_embed(shipped_profiles ${PROJECT_SOURCE_DIR}/profiles/*.json)
add_library(marey_scheduler STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/shipped_profiles.cpp)
set_target_properties(marey_scheduler PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(marey_scheduler PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_features(marey_scheduler PUBLIC cxx_std_20)
target_link_libraries(marey_scheduler
  PRIVATE PkgConfig::OpenCL TBB::tbb Threads::Threads fmt::fmt nlohmann_json::nlohmann_json)

# runtime/handover.hpp says why.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  set_source_files_properties(parallel.cpp runtime/host_threads.cpp PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS MAREY_DECLARE_HANDOVERS)
endif()
