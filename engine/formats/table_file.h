// Tables to and from CSV, TSV, JSON and JSON Lines files: the one entry point of this directory.
//
// A read holds the whole file in memory and gives all of its rows or fails. Time and memory are
// linear in the unpacked size of the file plus the cells of the result. A write replaces its file
// wholly or not at all. Failures are ErrorCode::io, bad_file, limit or invalid_argument; they name
// the file, and have no Span unless an option is at fault.
#ifndef ENTABLE_ENGINE_FORMATS_TABLE_FILE_H_
#define ENTABLE_ENGINE_FORMATS_TABLE_FILE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "common/json_path.h"
#include "common/vector.h"
#include "entable/query_result.h"
#include "entable/value.h"

namespace entable::internal {

enum class FileFormat : std::uint8_t { kCsv, kTsv, kJson, kJsonLines };
enum class FileEncoding : std::uint8_t { kUtf8, kUtf16Le, kUtf16Be, kWindows1252 };
enum class Compression : std::uint8_t { kNone, kGzip, kZstd };
enum class FileUse : std::uint8_t { kRead, kWrite };

// The delimiter 'spaces'. No other delimiter is a line break.
inline constexpr char kRunsOfBlanks = '\n';

inline bool IsJsonFormat(FileFormat format) {
  return format == FileFormat::kJson || format == FileFormat::kJsonLines;
}

// `name = value` as the user wrote it. A name without a value, as in `(HEADER)`, has the value
// true.
struct FileOption {
  std::string name;
  Value value;
  Span span;
};

// What is left empty is detected when reading, and takes its usual value when writing.
struct FileOptions {
  FileFormat format = FileFormat::kCsv;
  std::optional<FileEncoding> encoding;
  std::optional<char> delimiter;
  std::optional<char> decimal;
  std::optional<char> quote = '"';  // empty: nothing is quoted
  std::optional<std::size_t> skip;  // lines above the header
  std::string null;                 // an unquoted cell that means NULL, as the empty one does
  bool header = true;
  bool all_text = false;
  bool escape_formulas = true;
  std::vector<Column> types;                     // of the columns that are not to be inferred
  std::optional<std::vector<JsonStep>> path;     // to the rows
  Compression compression = Compression::kNone;  // for writing: a file that is read shows its own
  bool is_plain_text = false;                    // nothing says CSV or TSV, so blanks may delimit
};

// The format is the `format` option, else `fallback`, else that of the extension of `path`.
// read_csv passes kCsv and read_json kJson: either reads its sibling format too.
FileOptions ParseFileOptions(std::string_view path, std::span<const FileOption> given, FileUse use,
                             std::optional<FileFormat> fallback = std::nullopt);

// A field that COPY FROM may fill. With an empty `field` it stands for the component itself, and
// `type` is ignored: a column that feeds it is BOOL, true where the file says that the entity has
// the component, false where it says that it has not, and NULL where it says nothing.
struct WantedField {
  std::string component;
  std::string field;
  Type type = Type::null;
};

struct TableData {
  std::vector<Column> columns;
  Rows rows;
  // Given wanted fields: for each column, the index of the one that it feeds, whose type it has.
  // No two feed the same, and columns that feed none are left out. JSON without keys has no
  // columns.
  std::vector<std::size_t> feeds;
  std::vector<std::string> warnings;
};

// Called now and then with the bytes done and their total.
using FileProgress = std::function<void(std::size_t done, std::size_t total)>;

// Without `wanted`, types are inferred from the whole file.
TableData ReadTableFile(const std::string& path, const FileOptions& options,
                        std::span<const WantedField> wanted = {},
                        const FileProgress& progress = {});
// The same from memory. `name` stands for the file in messages.
TableData ReadTableBytes(std::string_view name, std::string bytes, const FileOptions& options,
                         std::span<const WantedField> wanted = {},
                         const FileProgress& progress = {});

void WriteTableFile(const std::string& path, const FileOptions& options,
                    std::span<const Column> columns, const Rows& rows);
std::string WriteTableBytes(const FileOptions& options, std::span<const Column> columns,
                            const Rows& rows);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_TABLE_FILE_H_
