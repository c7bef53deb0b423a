# Tests of the project as a whole: its layers, its README, and the ways in which others take it in.

add_test(NAME "project/each layer includes only itself and lower ones"
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include/graze -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# Building graze_headers, which is not part of `all`, compiles each header alone.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(FILTER headers EXCLUDE REGEX "threads/.*_executor") # These need their libraries; the thread tests cover them.
add_library(graze_headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(graze_headers PRIVATE graze_development)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(graze_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()

# It also compiles host.cpp under each set of GLM settings that changes how vectors and quaternions are built.
if(NOT MSVC)
  foreach(settings "SIZE_T_LENGTH;CTOR_INIT;QUAT_DATA_WXYZ" "INTRINSICS;DEFAULT_ALIGNED_GENTYPES;QUAT_DATA_XYZW")
    list(GET settings 0 name)
    list(TRANSFORM settings PREPEND GLM_FORCE_)
    add_library(graze_host_${name} OBJECT EXCLUDE_FROM_ALL host.cpp)
    target_compile_definitions(graze_host_${name} PRIVATE ${settings})
    target_compile_options(graze_host_${name} PRIVATE -fno-exceptions -fno-rtti)
    target_link_libraries(graze_host_${name} PRIVATE graze::graze)
    add_dependencies(graze_headers graze_host_${name})
  endforeach()
endif()

file(GLOB readme CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md)
if(readme)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${readme})
  file(READ ${readme} text)
  if(NOT text MATCHES "```cpp\r?\n(.*)")
    message(FATAL_ERROR "README.md has no C++ example")
  endif()
  string(REGEX REPLACE "```.*" "" example "${CMAKE_MATCH_1}")
  file(CONFIGURE OUTPUT readme.cpp CONTENT "@example@" @ONLY)
  add_executable(readme_example ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp)
  target_link_libraries(readme_example PRIVATE graze_development)
  add_test(NAME "project/the first example of the README runs" COMMAND readme_example)
endif()

# Configures, builds and runs the project in consumer/. Further arguments go to its cmake.
function(graze_add_consumer_test name folder)
  add_test(NAME "${name}" COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${folder}
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -Dglm_DIR=${glm_DIR} ${ARGN}
    --test-command consumer)
endfunction()

if(glm_DIR AND GRAZE_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  add_test(NAME "project/it installs" COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  graze_add_consumer_test("project/find_package finds it" installed -DCMAKE_PREFIX_PATH=${prefix})
  graze_add_consumer_test("project/as a subproject it adds nothing else" nested -DGRAZE_SOURCE=${PROJECT_SOURCE_DIR})
  set_tests_properties("project/it installs" PROPERTIES FIXTURES_SETUP installed)
  set_tests_properties("project/find_package finds it" PROPERTIES FIXTURES_REQUIRED installed)
endif()
