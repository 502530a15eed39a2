# Host bodies are compiled once for each instruction set, and isa.hpp picks among them at run time.
marey_sources(bodies)
list(FILTER bodies EXCLUDE REGEX "/isa\\.cpp$")
marey_layer(host_tasks SOURCES isa.cpp ON scheduler cl_kernels)

function(add_instruction_set name lanes)
  add_library(marey_host_${name} OBJECT ${bodies})
  set_target_properties(marey_host_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_link_libraries(marey_host_${name} PRIVATE marey_scheduler)
  target_compile_definitions(marey_host_${name} PRIVATE MAREY_ISA=${name} MAREY_LANES=${lanes})
  target_compile_options(marey_host_${name} PRIVATE -fno-math-errno -ffp-contract=fast ${ARGN})
  target_sources(marey_host_tasks PRIVATE $<TARGET_OBJECTS:marey_host_${name}>)
endfunction()

# The baseline goes first: of an inline function that several objects hold, the linker keeps the first.
add_instruction_set(baseline 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(avx2 8 -march=x86-64-v3)
  add_instruction_set(avx512 16 -march=x86-64-v4)
endif()

# These agree with their kernels bit for bit.
set_source_files_properties(corners.cpp refill_tracks.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
