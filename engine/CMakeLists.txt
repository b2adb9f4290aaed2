entable_layer(engine entable_planner hwy::hwy simdjson::simdjson)

# The interpreter's loops are vectorised by the compiler, and read a tile as whichever type suits.
if(NOT MSVC)
  set_property(SOURCE exec/program/tile_loops_simd.cc APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math
               -fno-strict-aliasing)
endif()

# A Scalar that is stored as two words and loaded as one vector stalls the CPU.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  file(GLOB by_row exec/turns/*.cc)
  set_source_files_properties(${by_row} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()

# MinGW's g++ 12 reports this inside std::vector.
if(MINGW)
  set_source_files_properties(formats/csv_sample.cc PROPERTIES COMPILE_OPTIONS -Wno-free-nonheap-object)
endif()

if(ENTABLE_HAS_ASMJIT)
  target_link_libraries(entable_engine PUBLIC asmjit::asmjit)
  target_compile_definitions(entable_engine PRIVATE ENTABLE_ASMJIT)
endif()

add_library(entable)
add_library(entable::entable ALIAS entable)
target_compile_features(entable PUBLIC cxx_std_20)
target_include_directories(entable PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(entable PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(MINGW AND BUILD_SHARED_LIBS)
  target_link_options(entable PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(entable PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

# The layers are not installed, so an installed static library names what they link itself.
set(linked "")
foreach(layer IN LISTS ENTABLE_LAYERS)
  target_link_libraries(entable PRIVATE $<BUILD_INTERFACE:${layer}>)
  get_target_property(libraries ${layer} LINK_LIBRARIES)
  list(APPEND linked ${libraries})
endforeach()
list(FILTER linked EXCLUDE REGEX "^entable_|^Boost::headers$")
foreach(library IN LISTS linked)
  target_link_libraries(entable PRIVATE $<INSTALL_INTERFACE:${library}>)
endforeach()
set(ENTABLE_LINKED_LIBRARIES ${linked} PARENT_SCOPE)
