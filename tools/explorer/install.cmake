# cmake -DNPM=... -P install.cmake, in web/: installs the packages, unless those of this lock file
# are there. Build folders share them.
set(stamp node_modules/.installed-lock.json)
execute_process(COMMAND ${CMAKE_COMMAND} -E compare_files package-lock.json ${stamp}
                RESULT_VARIABLE differs)
if(differs)
  execute_process(COMMAND ${NPM} ci --loglevel error COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE package-lock.json ${stamp})
endif()
