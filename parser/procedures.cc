// BEGIN ATOMIC ... END, with the LET and IF that it may hold, and FOR EACH.
#include "common/strings.h"
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::Branch;
using ast::ForEach;
using ast::Statement;

constexpr auto kAsBodyStatement = Into(&Statement::node);

bool ReadBodyStatement(Cursor& in, const Statement*& statement);

bool ReadBody(Cursor& in, ast::Body& body) {
  static constexpr If kGoesOn([](const Cursor& at) {
    return at.Peek() != Id("END") && at.Peek() != Id("ELSE") && at.Peek() != Id("ELSEIF") &&
           at.Peek() != kEndToken;
  });
  static constexpr auto kStatement = Rule(ReadBodyStatement)[kCollect];
  static constexpr auto kGrammar = Nested(kStatement > *(+";"_t >> -(kGoesOn >> kStatement)));
  return Fill(in, kGrammar, body);
}

constexpr auto kBranchBody = Rule(ReadBody)[Into(&Branch::body)];
constexpr auto kCondition = kExpression[Into(&Branch::condition)] > "THEN"_t;
constexpr auto kAsBranch = Onto(&ast::IfStatement::branches);
constexpr auto kIf =
    Build<ast::IfStatement>(Build<Branch>("IF"_t > kCondition > kBranchBody)[kAsBranch] >
                            *Build<Branch>("ELSEIF"_t > kCondition > kBranchBody)[kAsBranch] >
                            -Build<Branch>("ELSE"_t > kBranchBody)[kAsBranch] > "END"_t > "IF"_t);

constexpr auto kLet = Build<ast::Let>("LET"_t > Rule(ReadDefinedNames)[Into(&ast::Let::names)]);

bool ReadBodyStatement(Cursor& in, const Statement*& statement) {
  static constexpr auto kGrammar = kLet[kAsBodyStatement] | kIf[kAsBodyStatement];
  if (in.Peek() != Id("LET") && in.Peek() != Id("IF")) return ReadStatementOfSystem(in, statement);
  auto* result = in.New<Statement>();
  statement = result;
  return Match(in, kGrammar, *result);
}

constexpr If kAtBlock([](const Cursor& in) {
  return in.Peek() == Id("BEGIN") && in.Peek(1) == Id("ATOMIC");
});

constexpr auto kForEach = Build<ForEach>(
    "FOR"_t > "EACH"_t > kPattern[Into(&ForEach::target)] >
    -(kAtBlock >> "BEGIN"_t >> Refuse(ErrorCode::syntax, "FOR EACH needs an alias for the entity",
                                      "write FOR EACH {Position} p BEGIN ATOMIC ... END")) >
    Rule(ReadTableAlias)[Into(&ForEach::alias)] >
    -("WHERE"_t > kExpression[Into(&ForEach::where)]) >
    -Rule(ReadOrderBy)[Into(&ForEach::order_by)] > Rule(ReadBlock)[Into(&ForEach::body)]);

}  // namespace

bool AtLetClause(const Cursor& in) {
  return in.Peek() == Id("LET") && IsName(in.Peek(1)) && in.Peek(2) == Id("=");
}

bool ReadDefinedNames(Cursor& in, ast::List<ast::DefinedName>& names) {
  static constexpr auto kOne = Build<ast::DefinedName>(
      kName[Into(&ast::DefinedName::name)] > "="_t > kExpression[Into(&ast::DefinedName::value)]);
  static constexpr auto kGrammar = kOne[kCollect] % ","_t;
  return Fill(in, kGrammar, names);
}

bool ReadBlock(Cursor& in, ast::Body& body) {
  static constexpr auto kGrammar = "BEGIN"_t > "ATOMIC"_t > Part(ReadBody) > "END"_t;
  return Fill(in, kGrammar, body);
}

bool ReadProcedure(Cursor& in, Statement& statement) {
  static constexpr auto kGrammar =
      kForEach[kAsBodyStatement] |
      Build<ast::Block>(kAtBlock >> Rule(ReadBlock)[Into(&ast::Block::body)])[kAsBodyStatement];
  if (in.Peek() == Id("LET") || in.Peek() == Id("IF")) {
    Fail(ErrorCode::syntax, Concat(in.Text(*in.position()), " works only in a body"),
         in.position()->span, "put it between BEGIN ATOMIC and END");
  }
  return Fill(in, kGrammar, statement);
}

}  // namespace entable::internal::grammar
