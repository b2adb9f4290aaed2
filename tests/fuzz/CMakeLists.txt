# Every build compiles all of this, and only the fuzz preset links libFuzzer.
add_library(fuzz_targets STATIC targets.cc seeds.cc token_mutator.cc ../sql_runner/script.cc fuzzer.cc)
entable_own_target(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC entable_test_support)
set_source_files_properties(fuzzer.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(replay_fuzz_cases replay.cc)
entable_own_target(replay_fuzz_cases)
target_link_libraries(replay_fuzz_cases PRIVATE fuzz_targets)
add_test(NAME fuzz_cases COMMAND replay_fuzz_cases)

if(ENTABLE_FUZZER)
  add_executable(fuzzer fuzzer.cc)
  entable_own_target(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
