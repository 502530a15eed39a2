marey_sources(sources)
add_executable(marey ${sources})
target_link_libraries(marey PRIVATE marey_engine CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
