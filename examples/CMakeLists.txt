cmake_minimum_required(VERSION 3.25)
project(MareyExamples LANGUAGES CXX)

if(NOT TARGET Marey::marey)
  find_package(Marey REQUIRED)
endif()

foreach(example find_objects track_points own_operation moving_objects follow_body stabilise)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Marey::marey)
endforeach()
