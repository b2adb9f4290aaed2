# What shortens an edit-build cycle. The presets turn it on; a plain build uses none of it.

if(ENTABLE_QUICK_TOOLS)
  find_program(ENTABLE_CCACHE ccache)
  if(ENTABLE_CCACHE)
    # Paths count from the checkout, so that git worktrees share their objects.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
        ${ENTABLE_CCACHE})
  endif()
  find_program(ENTABLE_MOLD mold)
  if(ENTABLE_MOLD AND NOT CMAKE_CROSSCOMPILING)
    add_link_options(-fuse-ld=mold)
  endif()
endif()

# A precompiled header records its own path. target_precompile_headers would put it in the build
# folder, and no two worktrees could then share an object, so it goes in the user's cache.
if(ENTABLE_PRECOMPILE)
  block(PROPAGATE ENTABLE_PRECOMPILED_OPTIONS)
    set(cache "$ENV{XDG_CACHE_HOME}")
    if(NOT cache)
      set(cache "$ENV{HOME}/.cache")
    endif()
    set(source ${CMAKE_CURRENT_LIST_DIR}/precompiled.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    set(options -std=c++20 -fPIC -fno-semantic-interposition ${ENTABLE_FLOAT_OPTIONS})
    file(READ ${source} text)
    string(MD5 key "${text} ${options} ${CMAKE_CXX_COMPILER} ${CMAKE_CXX_COMPILER_VERSION}")
    set(header ${cache}/entable/${key}.h)
    configure_file(${source} ${header} COPYONLY)

    # Clang refuses the file once a system header in it has changed.
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${options} -include-pch ${header}.pch
                            -fsyntax-only -x c++ /dev/null RESULT_VARIABLE unusable ERROR_QUIET)
    if(unusable)
      execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${options} -fpch-instantiate-templates
                              -x c++-header ${header} -o ${header}.pch COMMAND_ERROR_IS_FATAL ANY)
    endif()
    set(ENTABLE_PRECOMPILED_OPTIONS
        "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-fPIC -include-pch '${header}.pch'>")
  endblock()
endif()
