find_package(CLI11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(entable_command ${sources})
entable_own_target(entable_command)
set_target_properties(entable_command PROPERTIES OUTPUT_NAME entable
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(entable_command PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(entable_command PRIVATE entable::entable entable_tools_shared CLI11::CLI11
                                              simdjson::simdjson PkgConfig::libedit)
if(ENTABLE_BUILD_EXPLORER)
  target_link_libraries(entable_command PRIVATE entable::explorer)
  set_source_files_properties(serve.cc PROPERTIES COMPILE_DEFINITIONS ENTABLE_HAS_EXPLORER)
endif()

# CLI11 is slow to optimise, and runs once.
set_source_files_properties(arguments.cc PROPERTIES COMPILE_OPTIONS -O0
                                                    SKIP_UNITY_BUILD_INCLUSION ON)
