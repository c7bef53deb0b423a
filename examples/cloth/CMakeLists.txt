add_executable(graze_cloth main.cpp)
# Cloth is chaotic. Without fused multiply-adds it falls the same way everywhere.
target_link_libraries(graze_cloth PRIVATE graze_program graze::deterministic)
target_compile_definitions(graze_cloth PRIVATE $<$<CONFIG:>:GRAZE_NO_FORCED_INLINE>)
if(NOT MSVC)
  # Unoptimised, the simulation takes far longer than optimising it does.
  target_compile_options(graze_cloth PRIVATE ${graze_avx2_flags} $<$<CONFIG:>:-O1>)
endif()

if(GRAZE_BUILD_TESTS)
  add_test(NAME "examples/the cloth and the cape cross neither themselves nor the world" COMMAND graze_cloth)
endif()
