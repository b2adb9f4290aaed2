# The target entable_python leaves a package that can be imported in python/ of the build folder.
set(package ${PROJECT_BINARY_DIR}/python/entable)

add_library(entable_python MODULE destructors.c)
entable_own_target(entable_python)
target_link_libraries(entable_python PRIVATE ${ENTABLE_LAYERS})
target_link_options(entable_python PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The wheel keeps its libraries there. Unlike a RUNPATH, an RPATH also finds what those need.
target_link_options(entable_python PRIVATE LINKER:--disable-new-dtags)
set_target_properties(entable_python PROPERTIES BUILD_RPATH $ORIGIN/libraries)
set_target_properties(entable_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS entable/*.py entable/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
