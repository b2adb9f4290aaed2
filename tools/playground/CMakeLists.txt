# The target playground leaves a site of static files in playground/ of the build folder.
find_program(ENTABLE_NPM npm REQUIRED NO_CMAKE_FIND_ROOT_PATH)
set(site ${PROJECT_BINARY_DIR}/playground)
set(explorer ${PROJECT_SOURCE_DIR}/tools/explorer)

file(GLOB calls CONFIGURE_DEPENDS ${explorer}/calls/*.cc)
add_executable(entable_worker EXCLUDE_FROM_ALL worker.cc ${calls})
entable_own_target(entable_worker)
target_include_directories(entable_worker PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(entable_worker PRIVATE entable::entable entable_tools_shared)
# Not .mjs, which some web hosts do not know.
set_target_properties(entable_worker PROPERTIES OUTPUT_NAME engine SUFFIX .js
                                                RUNTIME_OUTPUT_DIRECTORY ${site})
target_link_options(entable_worker PRIVATE ${ENTABLE_WASM_LINK_OPTIONS} --no-entry -sMODULARIZE -sEXPORT_ES6
                    -sENVIRONMENT=worker -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=HEAPU8)

add_custom_target(
  playground
  COMMAND ${CMAKE_COMMAND} -DNPM=${ENTABLE_NPM} -P ${explorer}/install.cmake
  COMMAND ${ENTABLE_NPM} run --silent build -- --mode playground --outDir ${site}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${site}/LICENCES.txt "-DFOLDERS=${built_in}" -DNPM=${ENTABLE_NPM}
          -P ${gather_licences}
  WORKING_DIRECTORY ${explorer}/web
  COMMENT "Building the playground's page" VERBATIM)
add_dependencies(playground entable_worker)
