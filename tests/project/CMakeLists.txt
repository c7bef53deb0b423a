# Tests of the project as a whole: its layers, its README, and the ways in which others take it in.

add_test(NAME "project/each layer includes only itself and lower ones"
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include/graze -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# Building graze_headers, which is not part of `all`, compiles each header alone.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(FILTER headers EXCLUDE REGEX "threads/.*_executor") # These need their libraries; the thread tests cover them.
add_custom_target(graze_headers)
foreach(group lower upper)
  add_library(graze_${group}_headers OBJECT EXCLUDE_FROM_ALL)
  target_link_libraries(graze_${group}_headers PRIVATE graze_development)
  add_dependencies(graze_headers graze_${group}_headers)
endforeach()
# Above the maths, nearly every header includes these, and they take most of its time.
target_precompile_headers(graze_upper_headers PRIVATE <glm/glm.hpp> <glm/gtc/quaternion.hpp> <memory_resource>)
foreach(header IN LISTS headers)
  set(group upper)
  if(header MATCHES "^graze/(fwd|core/|math/|threads/)")
    set(group lower)
  endif()
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(graze_${group}_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()

# It also compiles host.cpp under the settings that a host may have. `cmake/run matrix` runs a scene under more of them.
if(NOT MSVC)
  add_library(graze_host OBJECT EXCLUDE_FROM_ALL host.cpp)
  target_compile_definitions(graze_host PRIVATE
    GLM_FORCE_SIZE_T_LENGTH GLM_FORCE_CTOR_INIT GLM_FORCE_INTRINSICS GLM_FORCE_DEFAULT_ALIGNED_GENTYPES)
  target_compile_options(graze_host PRIVATE -fno-exceptions -fno-rtti)
  target_link_libraries(graze_host PRIVATE graze::graze)
  add_dependencies(graze_headers graze_host)

  add_executable(deterministic deterministic.cpp)
  target_compile_options(deterministic PRIVATE -O2 ${graze_avx2_flags})
  target_link_libraries(deterministic PRIVATE graze_development graze::deterministic)
  add_test(NAME "project/graze::deterministic fuses no multiply-add" COMMAND deterministic)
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
