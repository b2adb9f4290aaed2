# cmake -DLIBRARY=... -DFOLDER=... -P carry.cmake: copies into the folder each shared library that
# LIBRARY needs, under the name that it is asked for by. Every system has the C and C++ runtimes.
# Where Debian's packages have them, their licences are copied too.
file(GET_RUNTIME_DEPENDENCIES MODULES ${LIBRARY} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
foreach(library IN LISTS needed)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${FOLDER}/${name})
  file(REAL_PATH ${library} real)
  cmake_path(GET real FILENAME real)
  execute_process(COMMAND dpkg-query --search */${real} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^:]+):" AND EXISTS /usr/share/doc/${CMAKE_MATCH_1}/copyright)
    file(COPY_FILE /usr/share/doc/${CMAKE_MATCH_1}/copyright ${FOLDER}/${CMAKE_MATCH_1}.copyright)
  endif()
endforeach()
