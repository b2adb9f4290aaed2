// Names, lists of them, and aliases.
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

bool ReadBareAlias(Cursor& in, ast::Name& alias) {
  if (kNameUses[in.Peek()] != NameUse::kBareAlias || AtWindowClause(in) || AtQualifyClause(in) ||
      AtFilteringJoin(in) || AtLetClause(in)) {
    return false;
  }
  alias = in.TakeBareAlias();
  return true;
}

bool ReadAliasAfterAs(Cursor& in, ast::Name& alias) {
  if (kNameUses[in.Peek()] < NameUse::kAliasAfterAs) return in.Miss(kWordToken);
  alias = in.TakeName();
  return true;
}

// As in PostgreSQL, even a reserved word can label a column. FROM is far more likely a slip.
bool ReadReservedLabel(Cursor& in, ast::Name& alias) {
  if (!IsWord(in.Peek()) || IsName(in.Peek()) || in.Peek() == Id("FROM")) return false;
  alias = in.TakeName();
  return true;
}

void ExtendPath(Cursor& in, ast::Name& path, const ast::Name& member) {
  path = in.JoinNames(path, member);
}

void QualifyFieldName(Cursor&, ast::FieldName& name, const ast::Name& field) {
  name.qualifier = name.field;
  name.field = field;
}

}  // namespace

bool ReadName(Cursor& in, ast::Name& name) {
  if (!IsName(in.Peek())) return in.Miss(kWordToken);
  name = in.TakeName();
  return true;
}

bool ReadPath(Cursor& in, ast::Name& path) {
  static constexpr auto kGrammar = kName[kKeep] >> *("."_t > kName[Do(ExtendPath)]);
  return Fill(in, kGrammar, path);
}

bool ReadPaths(Cursor& in, ast::List<ast::Name>& paths) {
  static constexpr auto kGrammar = kPath[kCollect] % ","_t;
  return Match(in, kGrammar, paths);
}

bool ReadPathsInParentheses(Cursor& in, ast::List<ast::Name>& paths) {
  static constexpr auto kGrammar = Parenthesized(Part(ReadPaths));
  return Match(in, kGrammar, paths);
}

bool ReadNames(Cursor& in, ast::List<ast::Name>& names) {
  static constexpr auto kGrammar = kName[kCollect] % ","_t;
  return Match(in, kGrammar, names);
}

bool ReadNamesInParentheses(Cursor& in, ast::List<ast::Name>& names) {
  static constexpr auto kGrammar = Parenthesized(Part(ReadNames));
  return Match(in, kGrammar, names);
}

bool ReadFieldName(Cursor& in, ast::FieldName& name) {
  static constexpr auto kGrammar =
      kName[Into(&ast::FieldName::field)] >> -("."_t > kPath[Do(QualifyFieldName)]);
  return Match(in, kGrammar, name);
}

bool ReadFieldNamesInParentheses(Cursor& in, ast::List<ast::FieldName>& names) {
  static constexpr auto kGrammar = Parenthesized(Rule(ReadFieldName)[kCollect] % ","_t);
  return Match(in, kGrammar, names);
}

bool ReadTableAlias(Cursor& in, ast::Name& alias) {
  static constexpr auto kGrammar = ("AS"_t > Part(ReadAliasAfterAs)) | Part(ReadBareAlias);
  return Fill(in, kGrammar, alias);
}

bool ReadColumnAlias(Cursor& in, ast::Name& alias) {
  static constexpr auto kGrammar =
      ("AS"_t > (Part(ReadAliasAfterAs) | Part(ReadReservedLabel))) | Part(ReadBareAlias);
  return Fill(in, kGrammar, alias);
}

}  // namespace entable::internal::grammar
