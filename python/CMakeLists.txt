# The package is put together in this folder's twin under the build folder, where tests import it.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
set(package ${CMAKE_CURRENT_BINARY_DIR}/marey)

# marey.blocks and its C++ come from the public headers.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/marey/*)
file(MAKE_DIRECTORY ${package})
add_custom_command(
  OUTPUT blocks.cpp ${package}/blocks.py
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_blocks.py ${PROJECT_SOURCE_DIR}/include/marey blocks.cpp
          ${package}/blocks.py
  DEPENDS ${headers} write_blocks.py declarations.py)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/blocks.cpp PROPERTIES COMPILE_OPTIONS -O0)  # It only builds graphs.

marey_sources(sources)
pybind11_add_module(marey_native NO_EXTRAS ${sources} ${CMAKE_CURRENT_BINARY_DIR}/blocks.cpp)
set_target_properties(marey_native PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                      UNITY_BUILD_MODE GROUP)
target_link_libraries(marey_native PRIVATE marey_cli)
target_link_options(marey_native PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(marey_native PRIVATE $<$<CONFIG:Release>:-O2>)

file(GLOB modules CONFIGURE_DEPENDS marey/*.py marey/*.pyi marey/py.typed)
add_custom_command(
  OUTPUT ${package}/_keywords.pyi
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/write_keywords.py ${package}
  DEPENDS marey_native write_keywords.py)
add_custom_target(
  marey-python ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${modules} ${package}
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:marey> ${package}/marey
  DEPENDS ${package}/_keywords.pyi marey)

if(SKBUILD)
  install(TARGETS marey_native marey DESTINATION marey)
  install(FILES ${package}/_keywords.pyi ${package}/blocks.py DESTINATION marey)
endif()
