# Gives one of our own targets the project's language level and warnings.
function(entable_own_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # Fusing a multiply and an add changes bits from one CPU to the next.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra
                         -Wno-missing-field-initializers $<$<BOOL:${ENTABLE_WERROR}>:-Werror>)
endfunction()

# Defines entable_<name> from every source below the current folder. The other arguments are the
# layers and libraries that it uses.
function(entable_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(entable_${name} OBJECT ${sources})
  entable_own_target(entable_${name})
  set_target_properties(entable_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(entable_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(entable_${name} PUBLIC ${PROJECT_SOURCE_DIR}
                                                    ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(entable_${name} PUBLIC ${ARGN})
endfunction()
