# Fusing a multiply and an add changes bits from one CPU to the next.
set(ENTABLE_FLOAT_OPTIONS -ffp-contract=off -fno-math-errno)

# Gives one of our own targets the project's language level and warnings.
function(entable_own_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise /utf-8 /bigobj /permissive- /Zc:preprocessor)
    return()
  endif()
  target_compile_options(${target} PRIVATE ${ENTABLE_FLOAT_OPTIONS} -Wall -Wextra
                         -Wno-missing-field-initializers $<$<BOOL:${ENTABLE_WERROR}>:-Werror>)
  if(MINGW)
    # g++ does not align the stack for AVX there. The other is for files of many sections.
    target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move -Wa,-mbig-obj)
  endif()
  # When it optimises, g++ reports these inside std::string, std::vector and std::optional.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized
                           -Wno-stringop-overread -Wno-stringop-overflow -Wno-array-bounds)
  endif()
  if(ENTABLE_PRECOMPILE)
    target_compile_options(${target} PRIVATE ${ENTABLE_PRECOMPILED_OPTIONS})
  endif()
endfunction()

# Defines entable_<name> from every source below the current folder. The other arguments are the
# layers and libraries that it uses.
function(entable_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(entable_${name} OBJECT ${sources})
  entable_own_target(entable_${name})
  set_target_properties(entable_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # At -O2, g++ otherwise vectorises only loops whose length it knows.
  target_compile_options(entable_${name} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>
                         $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
  if(EMSCRIPTEN)
    # The module is downloaded, so only the vector loops are made wholly for speed.
    if(name MATCHES "^(parser|planner)$")
      target_compile_options(entable_${name} PRIVATE -Oz)
    else()
      target_compile_options(entable_${name} PRIVATE -Os)
    endif()
    set(vector_loops ${sources})
    list(FILTER vector_loops INCLUDE REGEX "_simd\\.cc$")
    set_property(SOURCE ${vector_loops} APPEND PROPERTY COMPILE_OPTIONS -O2)
  endif()
  target_include_directories(entable_${name} PUBLIC ${PROJECT_SOURCE_DIR}
                                                    ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(entable_${name} PUBLIC ${ARGN})

  # A unity build compiles a folder at a time. Highway includes a *_simd.cc file once for each
  # instruction set, so that has to stand alone, and windows.h brings too many macros.
  set_target_properties(entable_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(FILTER sources EXCLUDE REGEX "_(simd|windows)\\.cc$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Emscripten 4.0.9 from conda-forge comes with a Binaryen that fails above -O1.
set(ENTABLE_WASM_LINK_OPTIONS -O1 -g0 -sASSERTIONS=0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB)
