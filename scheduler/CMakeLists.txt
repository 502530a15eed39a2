marey_sources(sources)
add_library(marey_scheduler STATIC ${sources})
target_include_directories(marey_scheduler PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(marey_scheduler PUBLIC cxx_std_20)
target_link_libraries(marey_scheduler
  PRIVATE PkgConfig::OpenCL TBB::tbb Threads::Threads fmt::fmt nlohmann_json::nlohmann_json)
