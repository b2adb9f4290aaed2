#include "engine/formats/table_writer.h"

#include <algorithm>
#include <cmath>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/formats/column_names.h"
#include "engine/formats/compression.h"
#include "engine/formats/csv_text.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

// A whole float gets ".0", so that it reads back as a float.
template <typename T>
void AppendExportedCell(std::string& out, const T& cell) {
  const std::size_t start = out.size();
  AppendCell(out, cell);
  if constexpr (std::floating_point<T>) {
    if (out.find_first_not_of("-0123456789", start) == std::string::npos) out += ".0";
  }
}

class CsvRowWriter {
 public:
  CsvRowWriter(const FileOptions& options, const Rows& rows)
      : options_(options),
        rows_(rows),
        delimiter_(options.delimiter.value_or(UsualDelimiter(options))),
        column_for_empty_rows_(FindColumnWithNonText()) {}

  void Begin(std::string& out, std::span<const Column> columns) const {
    if (!options_.header) return;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (i > 0) out += delimiter_;
      AppendText(out, columns[i].name);
    }
    out += '\n';
  }

  void AppendRow(std::string& out, std::size_t row) const {
    // Readers pass over a row of bare delimiters, so one of its NULLs is spelled out.
    const bool all_null = options_.null.empty() &&
                          std::ranges::all_of(rows_.columns, [row](const ColumnBuffer& column) {
                            return column.view().is_null(row);
                          });
    for (std::size_t i = 0; i < rows_.columns.size(); ++i) {
      if (i > 0) out += delimiter_;
      const Vector column = rows_.columns[i].view();
      if (!column.is_null(row)) {
        VisitCell(column.type,
                  [&]<typename T>(T /*zero*/) { AppendValue(out, column.cells<T>()[row]); });
      } else if (all_null && i == column_for_empty_rows_.value_or(0)) {
        out += column_for_empty_rows_ ? "\"\"" : kNullMark;
      } else {
        out += options_.null;
      }
    }
    out += '\n';
  }

  void End(std::string& /*out*/) const {}

 private:
  // In a column of numbers or BOOLs, "" is NULL to this reader and to most others.
  std::optional<std::size_t> FindColumnWithNonText() const {
    for (std::size_t i = 0; i < rows_.columns.size(); ++i) {
      const Vector column = rows_.columns[i].view();
      if (!IsNumeric(column.type) && column.type != Type::boolean) continue;
      for (std::size_t row = 0; row < rows_.size; ++row) {
        if (!column.is_null(row)) return i;
      }
    }
    return std::nullopt;
  }

  // Where a file has no delimiter, the reader tries blanks.
  bool MayBeSplitAtBlanks(std::string_view text) const {
    if (rows_.columns.size() != 1 || text.find(' ') == std::string_view::npos) return false;
    return options_.is_plain_text || IsNumberText(text.substr(0, text.find(' ')));
  }

  void AppendText(std::string& out, std::string_view text) const {
    std::string escaped;
    if (options_.escape_formulas && NeedsFormulaEscape(text)) text = escaped = Concat('\'', text);
    if (NeedsCsvQuotes(text, delimiter_, options_.null) || MayBeSplitAtBlanks(text)) {
      out += Quote(text, '"');
    } else {
      out += text;
    }
  }

  void AppendValue(std::string& out, const Text& cell) const { AppendText(out, cell.view()); }

  template <typename T>
  void AppendValue(std::string& out, const T& cell) const {
    const std::size_t start = out.size();
    AppendExportedCell(out, cell);
    const std::size_t point = options_.decimal == ',' ? out.find('.', start) : std::string::npos;
    if (point != std::string::npos) out[point] = ',';
    if ((point != std::string::npos && delimiter_ == ',') ||
        std::string_view(out).substr(start) == options_.null) {
      out.insert(start, 1, '"');
      out += '"';
    }
  }

  const FileOptions& options_;
  const Rows& rows_;
  char delimiter_;
  std::optional<std::size_t> column_for_empty_rows_;
};

class JsonRowWriter {
 public:
  JsonRowWriter(const FileOptions& options, const Rows& rows)
      : rows_(rows), as_array_(options.format == FileFormat::kJson) {}

  void Begin(std::string& out, std::span<const Column> columns) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const Column& column : columns) names.push_back(column.name);
    for (const std::string& name : MakeNamesUnique(std::move(names))) {
      std::string& key = keys_.emplace_back(keys_.empty() ? "" : ",");
      AppendJsonString(key, name);
      key += ':';
    }
    if (as_array_) out += "[\n";
  }

  void AppendRow(std::string& out, std::size_t row) const {
    out += '{';
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      out += keys_[i];
      const Vector column = rows_.columns[i].view();
      if (column.is_null(row)) {
        out += "null";
      } else {
        VisitCell(column.type,
                  [&]<typename T>(T /*zero*/) { AppendValue(out, column.cells<T>()[row]); });
      }
    }
    out += as_array_ && row + 1 < rows_.size ? "},\n" : "}\n";
  }

  void End(std::string& out) const {
    if (as_array_) out += "]\n";
  }

 private:
  static void AppendValue(std::string& out, const Text& cell) {
    AppendJsonString(out, cell.view());
  }

  template <typename T>
  static void AppendValue(std::string& out, const T& cell) {
    bool as_string = std::same_as<T, Entity>;
    if constexpr (std::floating_point<T>) as_string = !std::isfinite(cell);
    if (as_string) out += '"';
    AppendExportedCell(out, cell);
    if (as_string) out += '"';
  }

  const Rows& rows_;
  bool as_array_;
  std::vector<std::string> keys_;
};

template <typename RowWriter>
void WriteAllRows(RowWriter writer, std::span<const Column> columns, std::size_t rows,
                  absl::FunctionRef<void(std::string_view)> sink) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 18;
  std::string out;
  writer.Begin(out, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    writer.AppendRow(out, row);
    if (out.size() < kPieceBytes) continue;
    CheckInterrupt();
    sink(out);
    out.clear();
  }
  writer.End(out);
  sink(out);
}

}  // namespace

void WriteTable(const FileOptions& options, std::span<const Column> columns, const Rows& rows,
                absl::FunctionRef<void(std::string_view)> sink) {
  for (const Column& column : columns) {
    if (column.type != Type::object) continue;
    Fail(ErrorCode::type_mismatch, Concat(column.name, " is an OBJECT, which no file can hold"), {},
         "select the other columns");
  }
  Compress(options.compression, sink, [&](ByteSink text) {
    if (IsJsonFormat(options.format)) {
      WriteAllRows(JsonRowWriter(options, rows), columns, rows.size, text);
    } else {
      WriteAllRows(CsvRowWriter(options, rows), columns, rows.size, text);
    }
  });
}

}  // namespace entable::internal
