add_executable(explorer_host host.cc)
entable_own_target(explorer_host)
target_link_libraries(explorer_host PRIVATE entable::explorer)

find_program(ENTABLE_NODE node REQUIRED)
find_program(ENTABLE_CHROMIUM NAMES chromium chromium-browser google-chrome)

# Beside the front end's packages, so that Node finds playwright-core.
set(web ${PROJECT_SOURCE_DIR}/tools/explorer/web)
set(bundles ${web}/node_modules/.cache/tests)
add_test(NAME explorer_bundle COMMAND ${ENTABLE_NPM} run --silent bundle-tests WORKING_DIRECTORY ${web})
set_tests_properties(explorer_bundle PROPERTIES FIXTURES_SETUP explorer_bundles)

set(environment ENTABLE_COMMAND=$<TARGET_FILE:entable_command> ENTABLE_SOURCE=${PROJECT_SOURCE_DIR}
                ENTABLE_HOST=$<TARGET_FILE:explorer_host> ENTABLE_CHROMIUM=${ENTABLE_CHROMIUM})
foreach(topic guards views truth work course files served)
  add_test(NAME explorer_${topic} COMMAND ${ENTABLE_NODE} ${bundles}/${topic}.test.mjs)
  set_tests_properties(explorer_${topic} PROPERTIES FIXTURES_REQUIRED explorer_bundles
                       ENVIRONMENT "${environment}" TIMEOUT 900)
  if(NOT ENTABLE_CHROMIUM AND NOT topic STREQUAL guards)
    set_tests_properties(explorer_${topic} PROPERTIES DISABLED ON)
  endif()
endforeach()
