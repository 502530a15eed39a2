find_package(CLI11 REQUIRED)
marey_sources(sources)
add_executable(marey ${sources})
set_target_properties(marey PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(marey PRIVATE marey_tools $<TARGET_NAME_IF_EXISTS:marey_viewer> CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(marey PRIVATE -O1)  # It only parses options.
