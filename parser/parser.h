// SQL text to syntax trees. Time and memory are linear in the text. Bad text throws a Failure.
#ifndef ENTABLE_PARSER_PARSER_H_
#define ENTABLE_PARSER_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "common/failure.h"
#include "parser/arena.h"
#include "parser/ast.h"
#include "parser/ast_statements.h"
#include "parser/parameters.h"

namespace entable::internal {

// A tree with its nodes and a copy of its own text. Moving it moves no node.
template <typename Node>
class Parsed {
 public:
  // `text` is in `arena`, and began at `offset` in the text that spans count from.
  Parsed(SyntaxArena arena, const Node* root, std::string_view text, std::uint32_t offset)
      : arena_(std::move(arena)), root_(root), text_(text), offset_(offset) {}

  const Node& operator*() const { return *root_; }
  const Node* operator->() const { return root_; }

  // The source of any span in this tree.
  std::string_view Text(Span span) const {
    return text_.substr(span.begin - offset_, span.end - span.begin);
  }

  // Above the index of each of its parameters.
  std::size_t parameter_count = 0;

 private:
  SyntaxArena arena_;
  const Node* root_;
  std::string_view text_;
  std::uint32_t offset_;
};

using ParsedStatement = Parsed<ast::Statement>;

// Reads a script a statement at a time, never looking at a statement before it is asked for. Spans
// count from the start of the script, which must outlive the reader but not the statements.
class ScriptReader {
 public:
  explicit ScriptReader(std::string_view script);

  // Nothing at the end. Empty statements are skipped. Not to be called again after it has thrown.
  std::optional<ParsedStatement> Next();
  // Whether only spaces, comments and semicolons are left.
  bool AtEnd() const;

  // By ast::Parameter::index, for the statements so far: "dt" for :dt; "1", "2", ... for ? and $n.
  std::span<const std::string> parameter_names() const { return parameters_.names(); }

 private:
  std::string_view script_;
  std::size_t position_ = 0;
  ParameterTable parameters_;
};

// For the SQL that the catalogue keeps. The text must be one such piece, without parameters.
Parsed<ast::Expr> ParseExpression(std::string_view sql);
Parsed<ast::Query> ParseQuery(std::string_view sql);
Parsed<ast::Pattern> ParsePattern(std::string_view sql);

}  // namespace entable::internal

#endif  // ENTABLE_PARSER_PARSER_H_
