#include "tools/shell/table.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "tools/shell/interrupt.h"
#include "tools/shell/streams.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

constexpr std::size_t kRowsAtEachEnd = 20;
constexpr std::size_t kNarrowestCutColumn = 12;
// A longer cell sticks out, rather than have every other row padded to match it.
constexpr std::size_t kWidestColumn = 200;

std::string EscapeMarkdown(std::string_view raw) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|~&$";
  const std::string text = Visible(raw);
  const auto in_word = [&](std::size_t i) {
    return i < text.size() && (IsLetter(text[i]) || IsDigit(text[i]));
  };
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool joins_words = text[i] == '_' && i > 0 && in_word(i - 1) && in_word(i + 1);
    if (kMarkup.find(text[i]) != std::string_view::npos && !joins_words) escaped += '\\';
    escaped += text[i];
  }
  return escaped;
}

struct TableStyle {
  std::string (*escape)(std::string_view);
  std::string_view left;
  std::string_view between;
  std::string_view right;
  std::size_t narrowest;
};

constexpr TableStyle kPlainStyle{Visible, " ", " │ ", "", 1};
constexpr TableStyle kMarkdownStyle{EscapeMarkdown, "| ", " | ", " |", 3};

class Grid {
 public:
  Grid(const QueryResult& result, const TableStyle& style) : result_(result), style_(style) {
    for (const Column& column : result.columns()) {
      widths_.push_back(
          std::clamp(Width(style.escape(column.name)), style.narrowest, kWidestColumn));
    }
  }

  void Measure(std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end && !Interrupted(); ++row) {
      for (std::size_t column = 0; column < widths_.size(); ++column) {
        widths_[column] = std::clamp(Width(Cell(row, column)), widths_[column], kWidestColumn);
      }
    }
  }

  // Narrows the widest text columns until a line fits, or none can give more. Numbers stay whole.
  void FitTo(std::size_t line_width) {
    cuts_text_ = true;
    for (std::size_t limit = kWidestColumn; limit >= kNarrowestCutColumn; --limit) {
      for (std::size_t column = 0; column < widths_.size(); ++column) {
        if (IsText(column)) widths_[column] = std::min(widths_[column], limit);
      }
      if (std::reduce(widths_.begin(), widths_.end(), 3 * widths_.size()) <= line_width) return;
    }
  }

  void PrintNames() const {
    PrintLine([&](std::size_t column) { return style_.escape(result_.columns()[column].name); });
  }

  void PrintRule() const {
    for (std::size_t column = 0; column < widths_.size(); ++column) {
      if (column > 0) Print("┼");
      for (std::size_t i = 0; i < widths_[column] + 2; ++i) Print("─");
    }
    Print("\n");
  }

  void PrintMarkdownRule() const {
    PrintLine([&](std::size_t column) {
      return std::string(widths_[column] - 1, '-') + (IsNumber(column) ? ':' : '-');
    });
  }

  void PrintRows(std::size_t begin, std::size_t end) const {
    for (std::size_t row = begin; row < end && !Interrupted(); ++row) {
      PrintLine([&](std::size_t column) { return Cell(row, column); });
    }
  }

  void PrintGap() const {
    PrintLine([](std::size_t /*column*/) { return std::string("⋮"); });
  }

 private:
  bool IsText(std::size_t column) const { return result_.columns()[column].type == Type::text; }

  bool IsNumber(std::size_t column) const {
    const Type type = result_.columns()[column].type;
    return type == Type::int32 || type == Type::int64 || type == Type::float32 ||
           type == Type::float64;
  }

  std::string Cell(std::size_t row, std::size_t column) const {
    return style_.escape(to_string(result_.at(row, column)));
  }

  template <typename TextOfColumn>
  void PrintLine(const TextOfColumn& text_of) const {
    std::string line(style_.left);
    for (std::size_t column = 0; column < widths_.size(); ++column) {
      const std::size_t width = widths_[column];
      const std::string text = cuts_text_ ? CutToWidth(text_of(column), width) : text_of(column);
      const std::size_t padding = width - std::min(Width(text), width);
      const bool ends_line = column + 1 == widths_.size() && style_.right.empty();
      if (column > 0) line += style_.between;
      if (IsNumber(column)) line.append(padding, ' ');
      line += text;
      if (!IsNumber(column) && !ends_line) line.append(padding, ' ');
    }
    Print(line.append(style_.right) += '\n');
  }

  const QueryResult& result_;
  const TableStyle& style_;
  std::vector<std::size_t> widths_;
  bool cuts_text_ = false;
};

}  // namespace

void PrintTable(const QueryResult& result) {
  Grid grid(result, kPlainStyle);
  grid.Measure(0, result.row_count());
  grid.PrintNames();
  grid.PrintRule();
  grid.PrintRows(0, result.row_count());
}

void PrintMarkdown(const QueryResult& result) {
  Grid grid(result, kMarkdownStyle);
  grid.Measure(0, result.row_count());
  grid.PrintNames();
  grid.PrintMarkdownRule();
  grid.PrintRows(0, result.row_count());
}

void PrintShortTable(const QueryResult& result, std::size_t terminal_width) {
  const std::size_t rows = result.row_count();
  const bool has_gap = rows > 2 * kRowsAtEachEnd;
  const std::size_t gap_begin = has_gap ? kRowsAtEachEnd : rows;
  const std::size_t gap_end = has_gap ? rows - kRowsAtEachEnd : rows;

  Grid grid(result, kPlainStyle);
  grid.Measure(0, gap_begin);
  grid.Measure(gap_end, rows);
  // A lone column, such as a plan, has nothing to line up with and can wrap.
  if (result.columns().size() > 1) grid.FitTo(terminal_width);
  grid.PrintNames();
  grid.PrintRule();
  grid.PrintRows(0, gap_begin);
  if (has_gap) grid.PrintGap();
  grid.PrintRows(gap_end, rows);

  Print(std::to_string(rows) + (rows == 1 ? " row" : " rows"));
  Print(has_gap ? " (" + std::to_string(2 * kRowsAtEachEnd) + " shown)\n" : "\n");
}

}  // namespace entable::shell
