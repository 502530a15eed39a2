find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF REQUIRED)
find_package(FlatBuffers REQUIRED)
find_library(MAREY_UNISTRING_LIBRARY unistring REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs calib3d features2d video)

# Through pkg-config, because FindOpenCL prefers a CUDA toolkit's copy to the system's loader.
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenCL REQUIRED IMPORTED_TARGET OpenCL)
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil libswscale)
pkg_check_modules(AVFilter REQUIRED libavfilter)  # Its headers only: it is loaded for interlaced video.
pkg_check_modules(YamlCpp REQUIRED IMPORTED_TARGET yaml-cpp)

# The viewer is left out where its packages are missing. OpenGL itself is loaded only when a window opens.
if(MAREY_BUILD_VIEWER)
  pkg_check_modules(Viewer IMPORTED_TARGET imgui glfw3 epoxy)
  find_path(MAREY_FONT_FOLDER Inter-Regular.otf PATHS /usr/share/fonts PATH_SUFFIXES opentype/inter inter rsms-inter-fonts)
  if(NOT Viewer_FOUND OR NOT MAREY_FONT_FOLDER)
    message(WARNING "Building without the viewer, which takes Dear ImGui, GLFW, Epoxy and the font Inter")
    set(MAREY_BUILD_VIEWER OFF)
  endif()
endif()
