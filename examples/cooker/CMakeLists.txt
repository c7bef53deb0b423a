# All but main.cpp is a library, so that the tests can call it.
add_library(graze_cooker_parts STATIC EXCLUDE_FROM_ALL
  clean.cpp cook.cpp options.cpp output_file.cpp picture.cpp shapes.cpp)
set_target_properties(graze_cooker_parts PROPERTIES UNITY_BUILD ON)
target_link_libraries(graze_cooker_parts PUBLIC graze_demo_parts)
target_compile_definitions(graze_cooker_parts PRIVATE $<$<CONFIG:>:GRAZE_NO_FORCED_INLINE>)

add_executable(graze_cook main.cpp)
target_link_libraries(graze_cook PRIVATE graze_cooker_parts)

if(GRAZE_BUILD_TESTS)
  add_test(NAME "examples/the cooker fails without its model" COMMAND graze_cook absent.obj absent.graze)
  set_tests_properties("examples/the cooker fails without its model" PROPERTIES WILL_FAIL ON)
endif()
