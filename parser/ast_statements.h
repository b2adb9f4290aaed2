// The syntax tree of statements. What parser/ast.h says of nodes holds here too.
#ifndef ENTABLE_PARSER_AST_STATEMENTS_H_
#define ENTABLE_PARSER_AST_STATEMENTS_H_

#include <cstdint>
#include <variant>

#include "common/failure.h"
#include "entable/value.h"
#include "parser/ast.h"

namespace entable::internal::ast {

// ---- Reading and changing the world ----

struct QueryStatement {
  const Query* query = nullptr;
};

struct OnConflict {
  List<Name> fields;
  List<Assignment> set;  // empty: DO NOTHING
  const Expr* where = nullptr;
  Span span;
};

struct Insert {
  With with;
  Pattern target;
  Name alias;
  List<FieldName> fields;
  const Query* source = nullptr;  // null: DEFAULT VALUES
  const OnConflict* on_conflict = nullptr;
  List<SelectItem> returning;
};

// The ORDER BY and LIMIT of an UPDATE or a DELETE.
struct FirstRows {
  List<OrderItem> order_by;
  const Expr* limit = nullptr;
};

// The `name = value` of a LET.
struct DefinedName {
  Name name;
  const Expr* value = nullptr;
};

struct Update {
  With with;
  Pattern target;
  Name alias;
  List<DefinedName> terms;
  List<Assignment> set;
  List<Term> add;  // kWith terms, perhaps with values
  List<Name> remove;
  TableList from;
  const Expr* where = nullptr;
  const Expr* having = nullptr;
  const Expr* top_down_by = nullptr;
  FirstRows first_rows;
  List<SelectItem> returning;
};

struct Delete {
  With with;
  Pattern target;
  Name alias;
  TableList from;  // USING
  const Expr* where = nullptr;
  FirstRows first_rows;
  List<SelectItem> returning;
};

struct Clone {
  Pattern target;
  Name alias;
  const Expr* where = nullptr;
};

// ---- Procedures ----

// One statement or more. Only a body holds a Let or an IfStatement.
using Body = List<const Statement*>;

struct Let {
  List<DefinedName> names;
};

struct Branch {
  const Expr* condition = nullptr;  // null for ELSE
  Body body;
};
struct IfStatement {
  List<Branch> branches;
};

// BEGIN ATOMIC ... END.
struct Block {
  Body body;
};

struct ForEach {
  Pattern target;
  Name alias;
  const Expr* where = nullptr;
  List<OrderItem> order_by;
  Body body;
};

// ---- Schema ----

enum class OnDelete : std::uint8_t { kUnspecified, kSetNull, kCascade, kRestrict };
enum class Storage : std::uint8_t { kUnspecified, kArchetype, kSparse };

struct FieldDefinition {
  Name name;
  TypeName type;
  bool not_null = false;  // as written: PRIMARY KEY does not set it
  const Expr* default_value = nullptr;
  OnDelete on_delete = OnDelete::kUnspecified;  // only on an ENTITY field
  Span span;
};

// Written after a field or on its own: both arrive in this form.
enum class ConstraintKind : std::uint8_t { kPrimaryKey, kUnique, kCheck };
struct Constraint {
  ConstraintKind kind{};
  Name name;
  List<Name> fields;  // empty for kCheck
  const Expr* check = nullptr;
  Span span;
};

// TABLE is kComponent.
enum class ObjectKind : std::uint8_t {
  kComponent,
  kRelation,
  kSingleton,
  kBundle,
  kView,
  kIndex,
  kSystem,
  kSnapshot,
  kType,
  kFunction,
};

struct CreateComponent {
  ObjectKind kind{};  // kComponent, kRelation or kSingleton
  bool or_replace = false;
  bool if_not_exists = false;
  Name name;
  List<FieldDefinition> fields;
  List<Constraint> constraints;
  Storage storage = Storage::kUnspecified;
  bool tracked = false;
  const Query* query = nullptr;  // AS query: then kind is kComponent, and there are no fields
};

struct CreateBundle {
  bool if_not_exists = false;
  Name name;
  Pattern pattern;
};

struct CreateView {
  bool or_replace = false;
  bool if_not_exists = false;
  Name name;
  List<Name> columns;
  const Query* query = nullptr;
};

struct TypeMember {
  Name name;
  TypeName type;
};
// An enum, unless it has members.
struct CreateType {
  bool if_not_exists = false;
  Name name;
  List<String> labels;
  List<TypeMember> members;
};

// A parameter without a type has an empty TypeName.
struct CreateFunction {
  bool or_replace = false;
  bool if_not_exists = false;
  Name name;
  List<TypeMember> parameters;
  const Expr* body = nullptr;
};

// ADD VALUE.
struct AlterType {
  Name name;
  bool if_not_exists = false;
  String label;
};

struct IndexField {
  Name name;
  bool descending = false;
};
struct CreateIndex {
  bool unique = false;
  bool if_not_exists = false;
  Name name;
  Name component;
  List<IndexField> fields;
};

struct Drop {
  ObjectKind kind{};
  bool if_exists = false;
  bool cascade = false;
  List<Name> names;  // one or more
};

struct AddField {
  bool if_not_exists = false;
  FieldDefinition field;
  List<Constraint> constraints;
};
struct DropField {
  bool if_exists = false;
  Name name;
};
struct RenameField {
  Name from;
  Name to;
};
struct AlterField {
  enum class Action : std::uint8_t { kType, kSetDefault, kDropDefault, kSetNotNull, kDropNotNull };

  Name name;
  Action action{};
  TypeName type;
  const Expr* value = nullptr;  // of USING or DEFAULT
};
struct RenameComponent {
  Name to;
};
struct AddConstraint {
  Constraint constraint;
};
struct SetStorage {
  Storage storage{};
};
struct SetTracked {};

struct AlterComponent {
  ObjectKind kind{};  // kComponent, kRelation or kSingleton
  Name name;
  std::variant<AddField, DropField, RenameField, AddConstraint, SetStorage, SetTracked, AlterField,
               RenameComponent>
      action;
};

// ---- Transactions and settings ----

enum class TransactionAction : std::uint8_t {
  kBegin,
  kCommit,
  kRollback,
  kSavepoint,
  kRollbackTo,
  kRelease,
};
struct Transaction {
  TransactionAction action{};
  Name savepoint;
};

// SET name = value. The value may be Default.
struct Set {
  Option setting;
};

// ---- Systems and time ----

// Holds no Parameter.
struct CreateSystem {
  bool or_replace = false;
  bool if_not_exists = false;
  Name name;
  Name before;
  Name after;
  std::int64_t every = 1;  // at least 1
  const Expr* when = nullptr;
  const Statement* body = nullptr;  // never a CreateSystem
};

struct AlterSystem {
  Name name;
  bool enable = false;
};
struct Tick {
  const Expr* count = nullptr;  // with `until`, the LIMIT
  const Expr* until = nullptr;
};
struct Run {
  Name system;
};
struct Snapshot {
  Name name;
};
// RESTORE snapshot, or RESTORE TICK tick.
struct Restore {
  Name snapshot;
  const Expr* tick = nullptr;
};

// ---- Files. A path is a TextLiteral or a Parameter. ----

struct CopyFrom {
  Pattern target;
  List<FieldName> fields;
  const Expr* path = nullptr;
  List<Option> options;
};
// `COPY pattern [(fields)] TO` arrives as the query SELECT * (or the fields) FROM pattern.
struct CopyTo {
  const Query* query = nullptr;
  const Pattern* pattern = nullptr;  // null if a query was written
  const Expr* path = nullptr;
  List<Option> options;
};
struct Save {
  const Expr* path = nullptr;
};
struct Load {
  const Expr* path = nullptr;
  const Expr* tick = nullptr;
};
struct Record {
  const Expr* path = nullptr;  // null for OFF
};
struct ImportWorld {
  const Expr* path = nullptr;
};
struct ImportFlecs {
  const Expr* path = nullptr;
};

// ---- Explaining and normalising ----

enum class ExplainMode : std::uint8_t { kPlan, kAnalyze, kSystems };
struct Explain {
  ExplainMode mode{};
  const Statement* statement = nullptr;  // never an Explain; for kSystems, an Update
};
// `DESCRIBE pattern` arrives as the query SELECT * FROM pattern.
struct Describe {
  const Query* query = nullptr;
};
struct ShowTables {};

struct ExplainNormalForm {
  Pattern pattern;
};

// NORMALIZE component ([determinants ->] fields) INTO into
struct Normalize {
  Name component;
  List<Name> determinants;
  List<Name> fields;
  Name into;
};

struct Statement {
  std::variant<QueryStatement, Insert, Update, Delete, CreateComponent, CreateBundle, CreateView,
               CreateIndex, Drop, AlterComponent, Transaction, Set, CreateSystem, AlterSystem, Tick,
               Run, Snapshot, Restore, CopyFrom, CopyTo, Save, Load, Record, ImportFlecs, Explain,
               ExplainNormalForm, Normalize, Clone, ImportWorld, CreateType, AlterType, Describe,
               ShowTables, Let, IfStatement, Block, ForEach, CreateFunction>
      node;
  Span span;  // without the semicolon
};

inline bool IsProcedure(const Statement& statement) {
  return std::holds_alternative<Block>(statement.node) ||
         std::holds_alternative<ForEach>(statement.node);
}

// Whether it is a query, an INSERT, an UPDATE, a DELETE, a CLONE, or a procedure of those.
inline bool IsPlanned(const Statement& statement) {
  return std::holds_alternative<QueryStatement>(statement.node) ||
         std::holds_alternative<Insert>(statement.node) ||
         std::holds_alternative<Update>(statement.node) ||
         std::holds_alternative<Delete>(statement.node) ||
         std::holds_alternative<Clone>(statement.node) || IsProcedure(statement);
}

}  // namespace entable::internal::ast

#endif  // ENTABLE_PARSER_AST_STATEMENTS_H_
