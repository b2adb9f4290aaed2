# The target entable_wasm leaves the npm package in package/ of the build folder.
set(package ${PROJECT_BINARY_DIR}/package)

add_executable(entable_wasm bridge.cc)
entable_own_target(entable_wasm)
target_include_directories(entable_wasm PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(entable_wasm PRIVATE entable::entable entable_tools_shared)
set_target_properties(entable_wasm PROPERTIES OUTPUT_NAME engine SUFFIX .mjs
                                              RUNTIME_OUTPUT_DIRECTORY ${package})
target_link_options(entable_wasm PRIVATE ${ENTABLE_WASM_LINK_OPTIONS} --no-entry -sEXPORT_ES6
                    -sENVIRONMENT=web,worker,node -sFORCE_FILESYSTEM
                    -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8)

execute_process(COMMAND ${CMAKE_COMMAND} -DOUTPUT=${package}/LICENCES.txt "-DFOLDERS=${built_in}"
                        -P ${gather_licences} COMMAND_ERROR_IS_FATAL ANY)
configure_file(package.json.in ${package}/package.json @ONLY)
foreach(file entable.mjs entable.d.mts ../../LICENSE)
  configure_file(${file} ${package} COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/docs/javascript.md ${package}/README.md COPYONLY)
