# cmake -DFOLDER=... -DOUTPUT=... -P embed.cmake: writes the built front end as C++.
set(names index.html app.js app.css icon.svg LICENCES.txt)
set(types text/html text/javascript text/css image/svg+xml text/plain)

set(assets "")
foreach(name type IN ZIP_LISTS names types)
  file(READ ${FOLDER}/${name} bytes HEX)
  file(SIZE ${FOLDER}/${name} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND assets "      {\"${name}\", \"${type}; charset=utf-8\", {\"${bytes}\", ${size}}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"tools/explorer/assets.h\"

std::span<const entable::explorer::Asset> entable::explorer::Assets() {
  static constexpr Asset kAssets[] = {
${assets}  };
  return kAssets;
}
")
