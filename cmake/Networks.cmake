# BlazePose's two networks, which are built into the library. They come from Google's MediaPipe wheel, unless
# they are in MAREY_NETWORK_FOLDER already. NOTICE credits them.
set(MAREY_NETWORK_FOLDER ${PROJECT_BINARY_DIR}/networks CACHE PATH "Holds BlazePose's two .tflite files")
set(MAREY_NETWORK_WHEEL
    https://files.pythonhosted.org/packages/2f/ee/2e9e730dc4d98c8a9541b57bad173bebddf0e4c78f179acc100248c58066/mediapipe-0.10.14-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl
    CACHE STRING "The URL of MediaPipe 0.10.14's wheel")

function(marey_fetch_network module name sha256)
  set(file ${MAREY_NETWORK_FOLDER}/${name})
  set(wheel ${PROJECT_BINARY_DIR}/mediapipe/wheel.zip)
  set(member mediapipe/modules/${module}/${name})
  if(NOT EXISTS ${file})
    if(NOT EXISTS ${wheel})
      file(DOWNLOAD ${MAREY_NETWORK_WHEEL} ${wheel} STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 180)
      if(NOT status MATCHES "^0;")
        file(REMOVE ${wheel})
        message(FATAL_ERROR "Cannot download ${MAREY_NETWORK_WHEEL} (${status}). Fetch it in another way, and "
                            "unzip ${member} from it to ${file}")
      endif()
    endif()
    file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${PROJECT_BINARY_DIR}/mediapipe PATTERNS ${member})
    file(COPY ${PROJECT_BINARY_DIR}/mediapipe/${member} DESTINATION ${MAREY_NETWORK_FOLDER})
  endif()
  file(SHA256 ${file} found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${file} has the SHA-256 ${found}, not ${sha256}. Delete it, and it is fetched again")
  endif()
endfunction()

file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/mediapipe)
marey_fetch_network(pose_detection pose_detection.tflite
                    9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c)
marey_fetch_network(pose_landmark pose_landmark_full.tflite
                    e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/mediapipe)
