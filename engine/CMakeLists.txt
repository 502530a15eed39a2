marey_sources(sources)
set_property(TARGET marey_host_tasks APPEND PROPERTY MAREY_VISIBLE_FOLDERS io)  # TEMPORARY
marey_layer(engine SOURCES ${sources} ON host_tasks PRIVATE opencv_core opencv_imgproc opencv_calib3d fmt::fmt)
target_link_libraries(marey_engine PRIVATE marey_io)  # TEMPORARY
