# Forbids fused multiply-adds, so that float and double give the same bits everywhere.
set(graze_deterministic_options
  $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/fp:precise>
  $<$<COMPILE_LANG_AND_ID:CXX,GNU,AppleClang>:-ffp-contract=off>
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -ffp-contract=off>") # Also understood by clang-cl.
