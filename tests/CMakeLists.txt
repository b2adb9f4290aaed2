find_package(GTest REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)

set(shared_data ${PROJECT_SOURCE_DIR}/../shared/data)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(entable_test_support STATIC ${support_sources})
entable_own_target(entable_test_support)
target_include_directories(entable_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(entable_test_support PUBLIC ENTABLE_SHARED_DATA="${shared_data}")
target_link_libraries(entable_test_support PUBLIC entable SQLite::SQLite3 Threads::Threads)

# Builds `target` from the sources in `folder`. The other arguments are the libraries that it uses.
function(entable_test_program target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${target} ${sources})
  entable_own_target(${target})
  target_link_libraries(${target} PRIVATE entable_test_support ${ARGN})
endfunction()

entable_test_program(unit_tests unit GTest::gmock GTest::gtest_main absl::flat_hash_map
                     absl::flat_hash_set absl::strings hwy::hwy)
entable_test_program(property_tests property GTest::gtest_main)
entable_test_program(run_sql_tests sql_runner absl::flags absl::flags_parse)
entable_test_program(run_sqllogictest sqllogictest absl::flags absl::flags_parse OpenSSL::Crypto)

add_executable(c_tests c/c_api_test.c)
entable_own_target(c_tests)
set_target_properties(c_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c_tests PRIVATE -Wpedantic)
target_link_libraries(c_tests PRIVATE entable Threads::Threads)

add_test(NAME c_api COMMAND c_tests)
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
add_test(NAME property COMMAND property_tests --gtest_brief=1)
add_test(NAME sql COMMAND run_sql_tests ${CMAKE_CURRENT_SOURCE_DIR}/sql
                          ${PROJECT_SOURCE_DIR}/examples/hierarchy.sql)
add_test(NAME manual COMMAND run_sql_tests --modes=default ${PROJECT_SOURCE_DIR}/README.md
                             ${PROJECT_SOURCE_DIR}/docs)
add_test(NAME sqllogictest COMMAND run_sqllogictest ${shared_data}/sqllogictest)
set_tests_properties(sqllogictest PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(unit property sql manual sqllogictest PROPERTIES TIMEOUT 900)

# All that the tsan preset builds and runs: only what starts threads.
if(ENTABLE_THREAD_TESTS)
  file(GLOB unit_sources unit/*.cc)
  add_executable(thread_tests)
  foreach(source IN LISTS unit_sources)
    file(STRINGS ${source} thread_tests REGEX "^TEST.*Thread")
    if(thread_tests)
      target_sources(thread_tests PRIVATE ${source})
    endif()
  endforeach()
  entable_own_target(thread_tests)
  target_link_libraries(thread_tests PRIVATE $<TARGET_PROPERTY:unit_tests,LINK_LIBRARIES>)
  add_test(NAME unit_threads COMMAND thread_tests --gtest_brief=1
                                     --gtest_filter=*Thread*:StoragePoolTest.*)
  add_test(NAME sql_threads COMMAND run_sql_tests --modes=threads ${CMAKE_CURRENT_SOURCE_DIR}/sql)
  set_tests_properties(c_api unit_threads sql_threads PROPERTIES LABELS threads)
endif()

add_subdirectory(examples)
if(ENTABLE_BUILD_TOOLS)
  add_subdirectory(command)
endif()
if(TARGET entable_explorer)
  add_subdirectory(explorer)
elseif(ENTABLE_BUILD_TOOLS)
  add_test(NAME explorer_absent COMMAND entable_command serve)
  set_tests_properties(explorer_absent PROPERTIES PASS_REGULAR_EXPRESSION ENTABLE_BUILD_EXPLORER=ON)
endif()
