#include "engine/formats/table_file.h"

#include <utility>

#include "common/platform/files.h"
#include "engine/formats/csv_reader.h"
#include "engine/formats/json_reader.h"
#include "engine/formats/source_text.h"
#include "engine/formats/table_writer.h"

namespace entable::internal {

TableData ReadTableFile(const std::string& path, const FileOptions& options,
                        std::span<const WantedField> wanted, const FileProgress& progress) {
  return ReadTableBytes(path, ReadWholeFile(path, SourceText::kPadding), options, wanted, progress);
}

TableData ReadTableBytes(std::string_view name, std::string bytes, const FileOptions& options,
                         std::span<const WantedField> wanted, const FileProgress& progress) {
  SourceText source(name, std::move(bytes), options.encoding);
  TableData data = IsJsonFormat(options.format) ? ReadJson(source, options, wanted, progress)
                                                : ReadCsv(source, options, wanted, progress);
  data.warnings = source.TakeWarnings();
  if (progress) progress(source.text().size(), source.text().size());
  return data;
}

void WriteTableFile(const std::string& path, const FileOptions& options,
                    std::span<const Column> columns, const Rows& rows) {
  AtomicFile file(path);
  WriteTable(options, columns, rows, [&](std::string_view piece) { file.Write(piece); });
  file.Commit();
}

std::string WriteTableBytes(const FileOptions& options, std::span<const Column> columns,
                            const Rows& rows) {
  std::string bytes;
  WriteTable(options, columns, rows, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

}  // namespace entable::internal
