#include "engine/formats/csv_reader.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "common/limits.h"
#include "common/strings.h"
#include "engine/formats/column_names.h"
#include "engine/formats/csv_convert.h"
#include "engine/formats/csv_survey.h"
#include "engine/formats/csv_table.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

struct CsvColumn {
  std::size_t index = 0;  // in the file
  std::string name;
  const WantedField* field = nullptr;  // gives its type, unless that is inferred
  ColumnBuffer values{Type::text};
  // Of the first batch with a value, or of every cell once the column is to be read again.
  CsvSurvey survey;
  char decimal = '.';
  bool read_again = false;
  bool holds_lists = false;  // such as 3,10

  bool may_hold_numbers() const {
    if (field != nullptr) return IsNumeric(values.type());
    return !holds_lists && !survey.is_surely_text() && !survey.is_quoted();
  }
};

class CsvReader {
 public:
  CsvReader(SourceText& source, const FileOptions& options, std::span<const WantedField> wanted)
      : source_(source), options_(options), wanted_(wanted), table_(source, options) {}

  TableData Read(const FileProgress& progress) {
    if (wanted_.empty()) {
      TakeAllColumns();
    } else if (options_.header) {
      MatchColumnsByName();
    } else {
      MatchColumnsByPlace();
    }
    ReadHopefully(progress);
    SurveyDoubtfulColumns();
    SetListsAside();
    if (std::ranges::any_of(columns_, &CsvColumn::read_again)) ReadAgain();
    return Finish();
  }

 private:
  void TakeAllColumns() {
    for (const Column& column : NameFileColumns(source_, table_.names(), options_.types)) {
      if (column.type == Type::null) {
        columns_.push_back({.index = columns_.size(), .name = column.name});
      } else {
        given_types_.push_back({.field = column.name, .type = column.type});
        AddFedColumn(columns_.size(), column.name, given_types_.back());
      }
    }
  }

  void AddFedColumn(std::size_t index, std::string name, const WantedField& field) {
    columns_.push_back({index, std::move(name), &field, ColumnBuffer(TypeFeeding(field))});
  }

  void MatchColumnsByName() {
    FieldMatcher matcher(source_, wanted_);
    for (std::size_t i = 0; i < table_.least_width(); ++i) {
      const std::string& name = table_.names()[i];
      const std::optional<std::size_t> field = matcher.Find(name);
      matcher.Assign(name.empty() ? Concat("column", i + 1) : name, field);
      if (field) AddFedColumn(i, name, wanted_[*field]);
    }
    matcher.Finish();
  }

  void MatchColumnsByPlace() {
    for (const WantedField& field : wanted_) {
      if (!field.field.empty()) AddFedColumn(columns_.size(), field.field, field);
    }
    if (columns_.size() < table_.least_width() || columns_.size() > table_.names().size()) {
      source_.FailWhole(Concat("has ", CountOf(table_.names().size(), "column"), " for ",
                               CountOf(columns_.size(), "field")),
                        "without a header, columns fill the fields in order");
    }
  }

  void ReadHopefully(const FileProgress& progress) {
    const std::size_t total = source_.text().size();
    CsvCell last_label;
    table_.ForEachBatch([&](const CsvBatch& batch) {
      if (rows_ + batch.size() > kMaxRows) {
        Fail(ErrorCode::limit, Concat(source_.name(), " has more than ", kMaxRows, " rows"));
      }
      const std::size_t expected_rows = batch.size() * (total + total / 16) / batch.bytes_done;
      for (CsvColumn& column : columns_) {
        AppendHopefully(column, batch.column(column.index));
        if (rows_ == 0 && !column.read_again) column.values.Reserve(expected_rows);
      }
      if (!wanted_.empty()) FindUnnamedCell(batch);
      rows_ += batch.size();
      last_label = batch.column(0)[batch.size() - 1];
      if (progress) progress(batch.bytes_done, total);
    });
    WarnIfTotal(last_label);
  }

  void AppendHopefully(CsvColumn& column, const CsvCells& cells) {
    if (column.read_again) return;
    const bool typed = column.field != nullptr || options_.all_text;
    if (column.survey.empty() && (!typed || IsNumeric(column.values.type()))) {
      column.survey.Add(table_, cells);
      column.decimal = options_.decimal.value_or(column.survey.proven_decimal().value_or('.'));
      if (!typed && !column.survey.empty()) GuessType(column);
    }

    column.read_again = column.read_again ||
                        AppendPlainCells(table_, cells, column.decimal, column.values) != nullptr;
  }

  // The rows so far were empty.
  void GuessType(CsvColumn& column) const {
    const Type type = column.survey.TypeUnder(column.decimal);
    if (type == Type::text) {
      column.read_again = !column.survey.is_surely_text();
    } else {
      column.values = ColumnBuffer(type);
      column.values.AppendNulls(rows_);
    }
  }

  // Columns that the header's trailing delimiters make are expected to be empty.
  void FindUnnamedCell(const CsvBatch& batch) {
    const std::size_t first = options_.header ? table_.least_width() : columns_.size();
    for (std::size_t index = first; index < batch.width; ++index) {
      const CsvCells cells = batch.column(index);
      for (std::size_t row = 0; row < cells.size && !found_unnamed_cell_; ++row) {
        found_unnamed_cell_ = cells[row].size > 0;
        if (found_unnamed_cell_) {
          source_.WarnAt(cells[row].start(), "this column matches no field and was left out");
        }
      }
    }
  }

  void WarnIfTotal(const CsvCell& label) {
    constexpr auto kLabels =
        std::to_array<std::string_view>({"total", "totals", "total:", "grand total", "sum"});
    if (std::ranges::none_of(kLabels, [&](auto word) { return SameName(word, label.text()); }))
      return;
    source_.WarnAt(label.start(), "the last row looks like a total, and was read like any other");
  }

  void SurveyDoubtfulColumns() {
    // Where decimal commas are possible, 1.234 may be over a thousand.
    const bool commas_possible = table_.layout().delimiter == ';' || SomeColumnProves(',') ||
                                 std::ranges::any_of(columns_, &CsvColumn::read_again);
    for (CsvColumn& column : columns_) {
      column.read_again |= commas_possible && !options_.decimal && IsFloat(column.values.type()) &&
                           !column.survey.proven_decimal();
      if (!column.read_again) continue;
      column.survey = {};
      column.values = ColumnBuffer(column.values.type());
    }
    if (std::ranges::none_of(columns_, &CsvColumn::read_again)) return;
    table_.ForEachBatch([&](const CsvBatch& batch) {
      for (CsvColumn& column : columns_) {
        if (column.read_again) column.survey.Add(table_, batch.column(column.index));
      }
    });
  }

  // Beside decimal points, 3,10 is rather two numbers than one. Semicolons speak for one.
  void SetListsAside() {
    if (options_.decimal || table_.layout().delimiter == ';' || !SomeColumnProves('.')) return;
    for (CsvColumn& column : columns_) {
      if (column.field != nullptr || !column.may_hold_numbers()) continue;
      if (column.survey.proven_decimal() == ',') column.holds_lists = column.read_again = true;
    }
  }

  bool SomeColumnProves(char decimal) const {
    return std::ranges::any_of(columns_, [&](const CsvColumn& column) {
      return column.may_hold_numbers() && column.survey.proven_decimal() == decimal;
    });
  }

  // The option, else what the column proves, else what the other columns agree on.
  char ChooseDecimal(const CsvColumn& column, bool points, bool commas) {
    if (options_.decimal) return *options_.decimal;
    if (column.holds_lists) return '.';
    if (const std::optional<char> proven = column.survey.proven_decimal()) return *proven;
    if (points && !commas) return '.';
    const std::optional<CsvCell> cell = column.survey.ambiguous_cell();
    const bool only_commas = commas && !points;
    if (!cell || !column.may_hold_numbers()) return only_commas ? ',' : '.';
    const std::string problem =
        Concat(ShowText(cell->text()), " in the column ", ShowText(column.name),
               " may have a decimal mark or a thousands separator");
    const bool has_comma = cell->text().find(',') != std::string_view::npos;
    const bool semicolons = table_.layout().delimiter == ';';
    if (only_commas) {
      if (!has_comma && !semicolons) {
        source_.WarnAt(cell->start(),
                       problem + "; it was read as thousands, which decimal = '.' changes");
      }
      return ',';
    }
    if (commas || has_comma)
      source_.FailAt(cell->start(), problem, "give decimal = '.' or decimal = ','");
    if (semicolons) {
      source_.WarnAt(cell->start(),
                     problem + "; it was read as a fraction, which decimal = ',' changes");
    }
    return '.';
  }

  void ReadAgain() {
    const bool points = SomeColumnProves('.');
    const bool commas = SomeColumnProves(',');
    std::vector<CsvColumn*> pending;
    for (CsvColumn& column : columns_) {
      if (!column.read_again) continue;
      column.decimal = ChooseDecimal(column, points, commas);
      if (column.field == nullptr)
        column.values = ColumnBuffer(column.survey.TypeUnder(column.decimal));
      column.values.Reserve(rows_);
      pending.push_back(&column);
    }
    table_.ForEachBatch([&](const CsvBatch& batch) {
      const CsvCell* first_bad = nullptr;
      const CsvColumn* at_fault = nullptr;
      for (CsvColumn* column : pending) {
        const CsvCell* bad =
            AppendAnyCells(table_, batch.column(column->index), column->decimal, column->values);
        if (bad == nullptr || (first_bad != nullptr && first_bad < bad)) continue;
        first_bad = bad;
        at_fault = column;
      }
      if (at_fault != nullptr) FailOnCell(*at_fault, *first_bad);
    });
  }

  [[noreturn]] void FailOnCell(const CsvColumn& column, const CsvCell& cell) const {
    const std::string_view text = cell.text();
    std::string hint;
    if (!IsNumberText(text)) {
      hint = Concat("correct it, or if it means NULL, give null = ", ShowText(text));
    } else if (IsNumeric(column.values.type()) &&
               text.find_first_of(".,") != std::string_view::npos) {
      hint = "if its decimal mark was misread, give decimal = '.' or decimal = ','";
    }
    source_.FailAt(cell.start(),
                   Concat(ShowText(text), " does not fit ",
                          column.field != nullptr ? DescribeField(*column.field) : column.name,
                          ", which is ", to_string(column.values.type())),
                   std::move(hint));
  }

  bool IsFromTrailingDelimiter(const CsvColumn& column) const {
    if (!options_.header || column.index < table_.least_width()) return false;
    const Vector values = column.values.view();
    return values.type == Type::text &&
           std::all_of(values.cells<Text>(), values.cells<Text>() + rows_,
                       [](const Text& text) { return text.size() == 0; });
  }

  void WarnIfMeantAsNumbers(const CsvColumn& column) {
    if (column.values.type() != Type::text || column.survey.empty()) return;
    if (const auto doubt = column.survey.DoubtAboutText(column.name, column.decimal)) {
      source_.WarnAt(doubt->cell.start(),
                     Concat("the column ", ShowText(column.name), " is TEXT because ",
                            ShowText(doubt->cell.text()), ' ', doubt->reason));
    }
  }

  void WarnIfMeantAsLists(const CsvColumn& column, bool points) {
    const std::optional<CsvCell>& cell = column.survey.first_with_comma();
    if (!cell || options_.decimal || !IsNumeric(column.values.type())) return;
    const bool is_weak = column.field == nullptr && !column.survey.has_both_marks();
    const bool is_decimal = column.decimal == ',';
    if (is_decimal ? !points && !(is_weak && table_.layout().delimiter == ',') : !is_weak) return;
    std::string problem =
        Concat("the comma of ", ShowText(cell->text()), " in the column ", ShowText(column.name),
               " was taken for a ", is_decimal ? "decimal mark" : "thousands separator",
               ", which the option decimal settles");
    if (column.field == nullptr) {
      problem += Concat("; if it is a list, give ", SpellTypesOption(column.name, Type::text));
    }
    source_.WarnAt(cell->start(), problem);
  }

  // A program that quotes everything mostly writes a missing value as "" too.
  void WarnIfMeantAsNull(const CsvColumn& column) {
    const Vector values = column.values.view();
    if (!table_.layout().quotes_everything || values.type != Type::text) return;
    if (values.nulls != nullptr && std::count(values.nulls, values.nulls + rows_, 1) > 0) return;
    const auto is_empty = [](const Text& text) { return text.size() == 0; };
    if (std::none_of(values.cells<Text>(), values.cells<Text>() + rows_, is_empty)) return;
    source_.Warn(Concat("quotes all its values, so \"\" in the column ", ShowText(column.name),
                        " was read as empty text; nullif(value, '') makes that NULL"));
  }

  TableData Finish() {
    while (IsFromTrailingDelimiter(columns_.back())) columns_.pop_back();
    TableData data;
    data.rows.size = rows_;
    const bool points = SomeColumnProves('.');
    for (CsvColumn& column : columns_) {
      WarnIfMeantAsNumbers(column);
      WarnIfMeantAsLists(column, points);
      WarnIfMeantAsNull(column);
      data.columns.push_back({column.name, column.values.type()});
      data.rows.columns.push_back(std::move(column.values));
      if (!wanted_.empty()) data.feeds.push_back(column.field - wanted_.data());
    }
    return data;
  }

  SourceText& source_;
  const FileOptions& options_;
  std::span<const WantedField> wanted_;
  CsvTable table_;
  std::deque<WantedField> given_types_;
  std::vector<CsvColumn> columns_;
  std::size_t rows_ = 0;
  bool found_unnamed_cell_ = false;
};

}  // namespace

TableData ReadCsv(SourceText& source, const FileOptions& options,
                  std::span<const WantedField> wanted, const FileProgress& progress) {
  return CsvReader(source, options, wanted).Read(progress);
}

}  // namespace entable::internal
