// Cuts text into tokens, and a script into statements, in one pass. A fault in the text becomes a
// token for the grammar to refuse. The text is at most kMaxSqlBytes long.
#ifndef ENTABLE_PARSER_LEXER_H_
#define ENTABLE_PARSER_LEXER_H_

#include <cstddef>
#include <string_view>

#include "parser/token.h"

namespace entable::internal::grammar {

class Lexer {
 public:
  // A byte order mark at the start of the text is skipped.
  explicit Lexer(std::string_view text, std::size_t position = 0);

  // At the end of the text, kEndToken every time.
  Token Next();
  // The first token that is not a semicolon.
  Token NextAfterSemicolons();
  std::size_t position() const { return position_; }

 private:
  std::string_view text_;
  std::size_t position_;
  TokenId previous_ = kEndToken;
};

// Follows the tokens of a script to tell a semicolon that ends a statement from one inside
// BEGIN ATOMIC ... END.
class StatementBoundary {
 public:
  bool IsAt(TokenId id);

 private:
  TokenId previous_ = kEndToken;
  bool awaits_body_ = false;
  std::size_t open_bodies_ = 0;
  std::size_t open_cases_ = 0;
  bool closed_body_ = false;  // with the last token
};

}  // namespace entable::internal::grammar

#endif  // ENTABLE_PARSER_LEXER_H_
