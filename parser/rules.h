// The rules that one part of the grammar lends to another.
//
// A rule reads from the cursor and fills its second argument. If the text does not begin like it,
// it returns false having taken nothing; past its first tokens it is committed, and throws. No rule
// reads an expression or a query twice, so parsing is linear.
#ifndef ENTABLE_PARSER_RULES_H_
#define ENTABLE_PARSER_RULES_H_

#include <cstdint>

#include "parser/ast.h"
#include "parser/ast_statements.h"
#include "parser/cursor.h"

namespace entable::internal::grammar {

// PostgreSQL's, from the loosest.
enum class Precedence : std::uint8_t {
  kNone,
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kMembership,  // BETWEEN, IN, LIKE
  kConcat,      // and the operators on bits
  kSum,
  kProduct,
  kPower,
  kSign,
  kPostfix,
};

// operators.cc. ReadTighterThan stops at the first operator that is no tighter than `bound`.
bool ReadTighterThan(Cursor& in, Precedence bound, const ast::Expr*& expr);
bool ReadExpression(Cursor& in, const ast::Expr*& expr);
bool ReadExpressions(Cursor& in, ast::ExprList& list);

// operands.cc
bool ReadOperand(Cursor& in, const ast::Expr*& expr);
bool ReadValueOrDefault(Cursor& in, const ast::Expr*& expr);
bool ReadOptionValue(Cursor& in, const ast::Expr*& expr);

// literals.cc
bool ReadLiteral(Cursor& in, const ast::Expr*& expr);

// type_names.cc
bool ReadType(Cursor& in, ast::TypeName& type);

// names.cc
bool ReadName(Cursor& in, ast::Name& name);
// Names with dots between them, as one.
bool ReadPath(Cursor& in, ast::Name& path);
bool ReadPaths(Cursor& in, ast::List<ast::Name>& paths);
bool ReadPathsInParentheses(Cursor& in, ast::List<ast::Name>& paths);
bool ReadNames(Cursor& in, ast::List<ast::Name>& names);
bool ReadNamesInParentheses(Cursor& in, ast::List<ast::Name>& names);
bool ReadFieldName(Cursor& in, ast::FieldName& name);
bool ReadFieldNamesInParentheses(Cursor& in, ast::List<ast::FieldName>& names);
bool ReadTableAlias(Cursor& in, ast::Name& alias);
bool ReadColumnAlias(Cursor& in, ast::Name& alias);

// tables.cc
bool ReadAssignment(Cursor& in, ast::Assignment& assignment);
bool ReadTermWithValues(Cursor& in, ast::Term& term);
bool ReadPattern(Cursor& in, ast::Pattern& pattern);
// Whether SEMI or ANTI is next, and not as the alias of a table.
bool AtFilteringJoin(Cursor& in);
bool ReadTables(Cursor& in, ast::TableList& tables);

// queries.cc
bool ReadSelectItems(Cursor& in, ast::List<ast::SelectItem>& items);
bool ReadOrderBy(Cursor& in, ast::List<ast::OrderItem>& items);
bool ReadWith(Cursor& in, ast::With& with);
// The rest of a query that began at `start`, once `with` has been read.
bool ReadQueryAfterWith(Cursor& in, const Token* start, const ast::With& with,
                        const ast::Query*& query);
bool ReadQuery(Cursor& in, const ast::Query*& query);
bool ReadQueryInParentheses(Cursor& in, const ast::Query*& query);

// windows.cc
bool ReadOver(Cursor& in, ast::Window& window);
bool ReadWindowClause(Cursor& in, ast::List<ast::NamedWindow>& windows);
bool AtWindowClause(const Cursor& in);
bool AtQualifyClause(const Cursor& in);

// changes.cc: a query, INSERT, UPDATE or DELETE, with any leading WITH.
bool ReadQueryOrChange(Cursor& in, ast::Statement& statement);

// definitions.cc: CREATE, ALTER and DROP.
bool ReadDefinition(Cursor& in, ast::Statement& statement);

// procedures.cc. ReadProcedure takes FOR EACH, or BEGIN ATOMIC.
bool ReadProcedure(Cursor& in, ast::Statement& statement);
bool ReadBlock(Cursor& in, ast::Body& body);
bool ReadDefinedNames(Cursor& in, ast::List<ast::DefinedName>& names);
// Whether LET is next, and not as an alias.
bool AtLetClause(const Cursor& in);

// statements.cc. These throw unless there is a statement.
bool ReadStatement(Cursor& in, const ast::Statement*& statement);
bool ReadStatementOfSystem(Cursor& in, const ast::Statement*& statement);

}  // namespace entable::internal::grammar

#endif  // ENTABLE_PARSER_RULES_H_
