# The kernels and the headers that they include are embedded as text.
marey_embed(embedded_files *.cl *.h ${PROJECT_SOURCE_DIR}/include/marey/*.h)
marey_layer(cl_kernels SOURCES sources.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
target_include_directories(marey_cl_kernels PUBLIC ${PROJECT_SOURCE_DIR})
