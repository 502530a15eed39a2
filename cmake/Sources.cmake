# The sources of the calling folder and of the folders below it.
#
# With CMAKE_UNITY_BUILD, each folder compiles as one file, which reads the libraries' headers once and so is
# quicker to build and to lint. That is why private names must be unique within a folder.
function(marey_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Writes FUNCTION.cpp, whose function of that name maps the paths of files that match the globs to their text.
function(marey_embed function)
  file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(TRANSFORM texts PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${function}.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${texts}" -DFUNCTION=${function}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
    DEPENDS ${paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake
    VERBATIM)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# A layer of the product: the static library marey_NAME, which may include headers only from its own folder and
# from the layers that it is built ON. An OPTIONAL layer is linked only if it is built. PRIVATE lists the libraries
# of others that it needs.
function(marey_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;ON;OPTIONAL;PRIVATE")
  add_library(marey_${name} STATIC ${layer_SOURCES})
  set_target_properties(marey_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(TRANSFORM layer_ON PREPEND marey_ OUTPUT_VARIABLE below)
  target_link_libraries(marey_${name} PUBLIC ${below} PRIVATE ${layer_PRIVATE})

  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folders)
  foreach(target IN LISTS below)
    get_target_property(visible ${target} MAREY_VISIBLE_FOLDERS)
    list(APPEND folders ${visible})
  endforeach()
  foreach(folder IN LISTS layer_OPTIONAL)
    target_link_libraries(marey_${name} PUBLIC $<TARGET_NAME_IF_EXISTS:marey_${folder}>)
    list(APPEND folders ${folder})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  set_target_properties(marey_${name} PROPERTIES MAREY_VISIBLE_FOLDERS "${folders}")

  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.hpp *.h *.cl)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DFOLDERS=${folders}" -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    VERBATIM)
  target_sources(marey_${name} PRIVATE includes.checked)
endfunction()
