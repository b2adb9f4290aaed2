#include "entable/syntax.h"

#include "common/limits.h"
#include "common/strings.h"
#include "parser/lexer.h"
#include "parser/token.h"

namespace entable {

bool is_complete(std::string_view sql) {
  namespace grammar = internal::grammar;
  // No further text could mend it, so let it be run and refused.
  if (sql.size() > internal::kMaxSqlBytes) return true;
  grammar::Lexer lexer(sql);
  grammar::StatementBoundary boundary;
  bool complete = true;
  for (grammar::Token token = lexer.Next(); token.id != grammar::kEndToken; token = lexer.Next()) {
    complete = boundary.IsAt(token.id);
  }
  return complete;
}

std::span<const std::string_view> keywords() { return internal::grammar::kKeywords; }

std::string quote_name(std::string_view name) {
  namespace grammar = internal::grammar;
  const grammar::Token token = grammar::Lexer(name.substr(0, internal::kMaxSqlBytes)).Next();
  const bool plain = token.span.begin == 0 && token.span.end == name.size() &&
                     grammar::IsWord(token.id) &&
                     grammar::kNameUses[token.id] >= grammar::NameUse::kAliasAfterAs;
  return plain ? std::string(name) : internal::Quote(name, '"');
}

}  // namespace entable
