add_executable(graze_pictures main.cpp)
target_link_libraries(graze_pictures PRIVATE graze_program)
target_compile_definitions(graze_pictures PRIVATE $<$<CONFIG:>:GRAZE_NO_FORCED_INLINE>)

if(GRAZE_BUILD_TESTS)
  add_test(NAME "examples/the pictures of the manual can be drawn" COMMAND graze_pictures)
endif()
