# Sets ENTABLE_HAS_ASMJIT. asmjit's names change between versions and its package gives none, so
# the version is read from a header.
set(ENTABLE_HAS_ASMJIT OFF)
if(ENTABLE_JIT AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  find_package(asmjit CONFIG QUIET)
  if(asmjit_FOUND)
    get_target_property(asmjit_folders asmjit::asmjit INTERFACE_INCLUDE_DIRECTORIES)
    list(GET asmjit_folders 0 asmjit_folder)
    file(STRINGS ${asmjit_folder}/asmjit/core/api-config.h asmjit_version
         REGEX "define ASMJIT_LIBRARY_VERSION 0x0109")
    if(asmjit_version)
      set(ENTABLE_HAS_ASMJIT ON)
    endif()
  endif()
endif()
if(ENTABLE_JIT AND NOT ENTABLE_HAS_ASMJIT)
  message(STATUS "Entable will interpret expressions: compiling needs x86-64 and asmjit 1.9")
endif()
