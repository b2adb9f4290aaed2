option(ENTABLE_BUILD_EXPLORER "Build the web explorer; needs npm and cpp-httplib" OFF)

add_library(entable_tools_shared OBJECT shared/json.cc)
entable_own_target(entable_tools_shared)
set_target_properties(entable_tools_shared PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(entable_tools_shared PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(entable_tools_shared PRIVATE entable)

if(ENTABLE_BUILD_EXPLORER)
  add_subdirectory(explorer)
endif()
add_subdirectory(shell)
