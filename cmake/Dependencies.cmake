find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(pugixml REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs calib3d video)

# Through pkg-config, because FindOpenCL prefers a CUDA toolkit's copy to the system's loader.
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenCL REQUIRED IMPORTED_TARGET OpenCL)
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil libswscale)
