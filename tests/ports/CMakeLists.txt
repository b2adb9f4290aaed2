# The tests that are built for another platform. test_ports.py runs them there.
file(GLOB sources CONFIGURE_DEPENDS ../sql_runner/*.cc)
add_executable(run_sql_tests ${sources} ../support/lines.cc ../support/modes.cc)
entable_own_target(run_sql_tests)
target_include_directories(run_sql_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(run_sql_tests PRIVATE entable absl::flags absl::flags_parse)
if(EMSCRIPTEN)
  target_link_options(run_sql_tests PRIVATE ${ENTABLE_WASM_LINK_OPTIONS} -sNODERAWFS -sEXIT_RUNTIME)
endif()
