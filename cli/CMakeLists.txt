find_package(CLI11 REQUIRED)
marey_sources(sources)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
marey_layer(cli SOURCES ${sources} ON tools playback OPTIONAL viewer
            PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(marey_cli PRIVATE -O1)  # It only parses options.

if(PROJECT_IS_TOP_LEVEL)
  add_executable(marey main.cpp)
  target_link_libraries(marey PRIVATE marey_cli)
endif()
