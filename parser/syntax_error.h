// Words the error for a token that the grammar could not take, and guesses at the slip behind it.
#ifndef ENTABLE_PARSER_SYNTAX_ERROR_H_
#define ENTABLE_PARSER_SYNTAX_ERROR_H_

#include <span>
#include <string_view>

#include "common/failure.h"
#include "parser/token.h"

namespace entable::internal::grammar {

struct Lexeme : Token {
  std::string_view text;
};

struct Mismatch {
  Lexeme found;
  // kEndToken where the statement has no such token.
  Lexeme previous;
  Lexeme before_previous;
  bool previous_is_bare_alias = false;
  std::span<const TokenId> expected;
  std::string_view summary;  // if not empty, said in place of `expected`
};

Failure SyntaxError(const Mismatch& mismatch);

}  // namespace entable::internal::grammar

#endif  // ENTABLE_PARSER_SYNTAX_ERROR_H_
