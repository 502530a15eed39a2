find_package(doctest REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS ximgproc)

add_library(marey-faults SHARED faults/faults.cpp faults/quirks.cpp)
target_include_directories(marey-faults PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(marey-faults PRIVATE PkgConfig::OpenCL ${CMAKE_DL_LIBS})

add_library(marey-fake-camera MODULE faults/camera.cpp)
target_link_libraries(marey-fake-camera PRIVATE ${CMAKE_DL_LIBS})

marey_sources(sources)
list(FILTER sources EXCLUDE REGEX "/tests/faults/")
if(NOT MAREY_BUILD_VIEWER)
  list(FILTER sources EXCLUDE REGEX "/tests/viewer/")
endif()
add_executable(marey-tests ${sources})
set_target_properties(marey-tests PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(marey-tests PRIVATE marey-faults marey_tools marey_playback doctest::doctest opencv_core
                      opencv_imgproc opencv_imgcodecs opencv_calib3d opencv_features2d opencv_video opencv_ximgproc
                      opencv_${MAREY_ARUCO_MODULE} fmt::fmt
                      nlohmann_json::nlohmann_json TIFF::TIFF PkgConfig::FFmpeg)
target_compile_definitions(marey-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           MAREY_FAKE_CAMERA="$<TARGET_FILE:marey-fake-camera>")
target_include_directories(marey-tests SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/io)
target_compile_options(marey-tests PRIVATE -O1)  # They take longer to optimise than to run.
add_dependencies(marey-tests marey marey-fake-camera)

if(MAREY_BUILD_VIEWER)
  pkg_check_modules(Xcb REQUIRED IMPORTED_TARGET xcb)
  target_link_libraries(marey-tests PRIVATE marey_viewer PkgConfig::Xcb)
  add_dependencies(marey-tests stabilise)
  set(viewer_suite viewer)
endif()

find_library(MAREY_RADEON_SHIM amdgpu_noop_drm_shim)  # Debian 13 has it.
if(MAREY_RADEON_SHIM)
  set(radeon_suite radeonsi)
endif()
target_compile_definitions(marey-tests PRIVATE MAREY_RADEON_SHIM="${MAREY_RADEON_SHIM}")

# A suite that needs MAREY_DATA exits with 77 without it, which CTest shows as skipped.
foreach(suite scheduler several-devices kernels blocks motion-ops body-ops filters studio flow motion background segment body capture networks keypoints people hull features depth calibrate calibrate-person io
              export properties inputs outputs calls batch cli faulty-driver every-kernel ${radeon_suite} play play-body ${viewer_suite}
              motion-data flow-data segment-data body-data people-data hull-data features-data depth-data video-data rig-data calibrate-data export-data released-data)
  add_test(NAME ${suite} COMMAND marey-tests --test-suite=${suite})
  set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1500
                       ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
endforeach()

set_tests_properties(every-kernel PROPERTIES LABELS slow TIMEOUT 3600)

# Other projects' readers check the exports, and LiteRT the networks. `./run test` installs them.
set_property(TEST export export-data networks APPEND PROPERTY ENVIRONMENT
             MAREY_LITERT_SCRIPT=${CMAKE_CURRENT_SOURCE_DIR}/readers/litert_outputs.py
             MAREY_READER_PYTHON=${PROJECT_SOURCE_DIR}/build/readers/bin/python
             MAREY_SOURCE=${PROJECT_SOURCE_DIR})

set_property(TEST several-devices APPEND PROPERTY ENVIRONMENT "POCL_DEVICES=pthread pthread" RUSTICL_ENABLE=llvmpipe)

# Every kernel on other vendors' compilers and under a race detector.
foreach(vendor rusticl oclgrind intel-cpu amd intel)
  add_test(NAME ${vendor} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vendors/check ${vendor} $<TARGET_FILE:marey-tests>)
  set_tests_properties(${vendor} PROPERTIES LABELS vendors SKIP_RETURN_CODE 77 TIMEOUT 1500 ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
endforeach()
set_property(TEST oclgrind intel-cpu APPEND PROPERTY LABELS slow)
# The longest start first, so that no core is idle at the end.
set_tests_properties(oclgrind rusticl amd intel body-data PROPERTIES COST 1000)

# `./run test` puts their tools in build/python. Those labelled slow build all anew, or start a cluster.
if(MAREY_BUILD_PYTHON)
  set(python ${PROJECT_SOURCE_DIR}/build/python/bin/python)
  add_test(NAME python COMMAND ${python} -m pytest -q python --ignore python/test_cluster.py)
  add_test(NAME cluster COMMAND ${python} -m pytest -q python/test_cluster.py)
  foreach(way install released-examples deb fetch-content wheel)
    add_test(NAME ${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages/check ${way} ${PROJECT_BINARY_DIR})
  endforeach()
  set_tests_properties(python cluster install released-examples deb fetch-content wheel PROPERTIES
                       WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} TIMEOUT 2400
                       ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;PYTHONDONTWRITEBYTECODE=1")
  set_property(TEST python cluster APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  set_property(TEST python wheel APPEND PROPERTY ENVIRONMENT MAREY_BUILD=${PROJECT_BINARY_DIR})
  set_tests_properties(python PROPERTIES COST 1000)
  set_tests_properties(released-examples PROPERTIES SKIP_RETURN_CODE 77)
  set_tests_properties(cluster deb fetch-content wheel PROPERTIES LABELS slow)
endif()
