marey_sources(sources)
marey_layer(engine SOURCES ${sources} ON host_tasks
            PRIVATE opencv_core opencv_imgproc opencv_calib3d opencv_${MAREY_ARUCO_MODULE} fmt::fmt)
