add_executable(graze_water main.cpp ../games/animation.cpp)
target_include_directories(graze_water PRIVATE ..)
target_link_libraries(graze_water PRIVATE graze_program)
target_compile_definitions(graze_water PRIVATE $<$<CONFIG:>:GRAZE_NO_FORCED_INLINE>)

if(GRAZE_BUILD_TESTS)
  add_test(NAME "examples/a bowl carries its water, and a cork floats on that" COMMAND graze_water)
endif()
