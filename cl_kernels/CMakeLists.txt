# The kernels and the headers that they include are embedded as text.
file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.cl *.h)
list(TRANSFORM texts PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE text_paths)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${texts}" -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
  DEPENDS ${text_paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
  VERBATIM)

add_library(marey_cl_kernels STATIC sources.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
target_include_directories(marey_cl_kernels PUBLIC ${PROJECT_SOURCE_DIR})
