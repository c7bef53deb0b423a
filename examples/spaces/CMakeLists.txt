add_executable(graze_spaces main.cpp)
# Billiards are chaotic. Without fused multiply-adds the balls go the same way everywhere.
target_link_libraries(graze_spaces PRIVATE graze_program graze::deterministic)
target_compile_definitions(graze_spaces PRIVATE $<$<CONFIG:>:GRAZE_NO_FORCED_INLINE>)

if(GRAZE_BUILD_TESTS)
  add_test(NAME "examples/balls keep their energy in wrapped and curved spaces, and a crate goes through a portal" COMMAND graze_spaces)
endif()
