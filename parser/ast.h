// The syntax tree of expressions, patterns and queries.
//
// Nodes are plain data in the arena of a Parsed<T> (parser/parser.h), and so is every text and list
// that they point to. A pointer is null, and a Name or a List empty, where the SQL left that part
// out. No path from a root is longer than kMaxExpressionHeight expressions, joins and set
// operations together, so a walk may recurse.
#ifndef ENTABLE_PARSER_AST_H_
#define ENTABLE_PARSER_AST_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "common/failure.h"
#include "common/frames.h"
#include "entable/value.h"

namespace entable::internal::ast {

template <typename T>
using List = std::span<const T>;

// As written, less any quotes. A name that is there is never empty.
struct Name {
  std::string_view text;
  Span span;

  bool empty() const { return text.empty(); }
};

// The value of a '...' literal that is not an expression: a file's path, say.
struct String {
  std::string_view text;
  Span span;
};

struct TypeName {
  Name name;
  Type builtin = Type::null;  // if it is not one that the catalogue has to know
};

struct Expr;
struct Query;
struct Statement;
using ExprList = List<const Expr*>;

// ---- Expressions ----

struct NullLiteral {};
struct BoolLiteral {
  bool value = false;
};
// A minus sign right before a number is part of the literal.
struct IntegerLiteral {
  std::int64_t value = 0;
};
// Has a point or an exponent. `as_float` is rounded from the digits, not from `value`.
struct DecimalLiteral {
  double value = 0;
  float as_float = 0;
};
struct TextLiteral {
  std::string_view value;
};
struct BlobLiteral {
  std::string_view digits;  // two for each byte
};
struct EntityLiteral {
  Entity value;
};
struct Parameter {
  std::uint32_t index = 0;
};
// DEFAULT, which is only ever a whole item of a VALUES row or the whole value of an Assignment.
struct Default {};

// x, Position.x, e.Position.x or e.pos.x; also a whole component, as in length(a.Position).
struct ColumnRef {
  List<Name> parts;
};

// (operand).path
struct Member {
  const Expr* operand = nullptr;
  Name path;
};
// *, t.* or e.Position.*, which is only ever a whole SelectItem.
struct Star {
  List<Name> qualifiers;  // 0 to 2
  List<Name> excluded;
};
// reference->component.field, or reference->component.
struct Follow {
  const Expr* reference = nullptr;
  Name component;
  Name field;  // may be a path, such as pos.x
};

enum class UnaryOp : std::uint8_t { kPlus, kMinus, kInvert, kNot };
struct Unary {
  UnaryOp op{};
  const Expr* operand = nullptr;
};

enum class BinaryOp : std::uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kPower,  // ^
  kBitAnd,
  kBitOr,
  kShiftLeft,
  kShiftRight,
  kConcat,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kDistinct,
  kNotDistinct,
};
struct Binary {
  BinaryOp op{};
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};

enum class LogicalOp : std::uint8_t { kAnd, kOr };
struct Logical {
  LogicalOp op{};
  ExprList operands;  // two or more
};

// IS UNKNOWN, ISNULL and NOTNULL are kNull.
enum class IsTest : std::uint8_t { kNull, kTrue, kFalse };
struct Is {
  const Expr* operand = nullptr;
  IsTest test{};
  bool negated = false;
};
struct Has {
  const Expr* operand = nullptr;
  Name component;
  bool negated = false;
};
struct Between {
  const Expr* operand = nullptr;
  const Expr* low = nullptr;
  const Expr* high = nullptr;
  bool negated = false;
};
struct Like {
  const Expr* operand = nullptr;
  const Expr* pattern = nullptr;
  const Expr* escape = nullptr;
  bool ignore_case = false;
  bool negated = false;
};
struct InList {
  const Expr* operand = nullptr;
  ExprList items;  // may be empty
  bool negated = false;
};
// operand op ANY | ALL (query). `IN (query)` is `= ANY`, and `NOT IN (query)` is `<> ALL`.
struct Quantified {
  const Expr* operand = nullptr;
  const Query* query = nullptr;
  BinaryOp op{};  // kEqual to kGreaterEqual
  bool all = false;
};
struct Exists {
  const Query* query = nullptr;
};
struct Subquery {
  const Query* query = nullptr;
};

struct When {
  const Expr* condition = nullptr;  // or the value that Case::operand is compared with
  const Expr* result = nullptr;
};
struct Case {
  const Expr* operand = nullptr;
  List<When> arms;
  const Expr* otherwise = nullptr;
};
struct Cast {
  const Expr* operand = nullptr;
  TypeName type;
  bool is_try = false;
};
struct Tuple {
  ExprList items;  // two or more
};

enum class NullsOrder : std::uint8_t { kDefault, kFirst, kLast };
struct OrderItem {
  const Expr* expr = nullptr;
  bool descending = false;
  NullsOrder nulls = NullsOrder::kDefault;
};

struct FrameBound {
  FrameSide side = FrameSide::kCurrentRow;
  const Expr* offset = nullptr;
};
struct Frame {
  FrameUnit unit{};
  FrameBound start;
  FrameBound end;
  Span span;
};
struct Window {
  Name base;
  ExprList partition_by;
  List<OrderItem> order_by;
  const Frame* frame = nullptr;
  Span span;
};
struct NamedWindow {
  Name name;
  Window window;
};

// A function or an aggregate. Forms with keywords arrive as plain calls:
//   position(a IN b)               strpos(b, a)
//   substring(s FROM a FOR b)      substring(s, a, b)
//   trim(BOTH x FROM s)            trim(s, x); ltrim for LEADING and rtrim for TRAILING
struct Call {
  Name name;
  ExprList arguments;
  List<OrderItem> order_by;
  const Expr* filter = nullptr;
  const Window* over = nullptr;
  bool within_group = false;  // `order_by` came after WITHIN GROUP
  bool distinct = false;
  bool star = false;  // count(*)
};

struct Expr {
  std::variant<NullLiteral, BoolLiteral, IntegerLiteral, DecimalLiteral, TextLiteral, EntityLiteral,
               Parameter, Default, ColumnRef, Star, Follow, Unary, Binary, Logical, Is, Has,
               Between, Like, InList, Quantified, Exists, Subquery, Case, Cast, Tuple, Call,
               BlobLiteral, Member>
      node;
  Span span;  // includes any parentheses around it, so its text parses alone
};

// ---- Patterns ----

// `f` or `C.f`, as a statement names the field that it writes. All after the first dot is `field`,
// and `qualifier` may yet turn out to be a composite.
struct FieldName {
  Name qualifier;
  Name field;
  Span span;
};

// `SET (a, b) = (1, 2)` arrives as two.
struct Assignment {
  FieldName target;
  const Expr* value = nullptr;
};

enum class TermKind : std::uint8_t { kWith, kNot, kOptional, kAnyOf, kAdded, kChanged };

struct Term {
  TermKind kind = TermKind::kWith;
  Name name;                // a component, bundle or relation; for kAnyOf, the first alternative
  List<Name> alternatives;  // kAnyOf: all of them
  List<Assignment> values;  // Health(hp = 20)
  bool link = false;        // Likes(*) or Likes(e)
  const Expr* link_target = nullptr;  // null for Likes(*)
  Span span;
};

// Without braces it is one kWith term, whose name may also turn out to be a view, a WITH item, a
// singleton or, with `schema`, a table of the catalogue.
struct Pattern {
  List<Term> terms;
  Name schema;  // the `sys` of sys.fields
  bool braces = false;
  bool only = false;
  Span span;
};

// ---- FROM ----

// AS OF SNAPSHOT snapshot, or AS OF TICK tick.
struct AsOf {
  Name snapshot;
  const Expr* tick = nullptr;
  Span span;
};

// name = value in read_csv(...), COPY and SET. A bare word (`on`, `csv`) arrives as a TextLiteral,
// except TRUE, FALSE and NULL; a COPY option with no value (`HEADER`) as TRUE.
struct Option {
  Name name;
  const Expr* value = nullptr;
};

struct TableRef;

struct PatternTable {
  Pattern pattern;
  const AsOf* as_of = nullptr;
};
struct FileTable {
  String path;
};
// range(10), read_csv('f', delimiter = ';'), removed(C): there C is a ColumnRef.
struct FunctionTable {
  Name name;
  ExprList arguments;
  List<Option> options;
  const AsOf* since = nullptr;  // in changes(C, TICK n)
};
struct SubqueryTable {
  const Query* query = nullptr;
  bool lateral = false;
};

enum class JoinKind : std::uint8_t { kInner, kLeft, kRight, kFull, kCross, kSemi, kAnti };
struct Join {
  JoinKind kind{};
  bool natural = false;
  const TableRef* left = nullptr;
  const TableRef* right = nullptr;
  const Expr* on = nullptr;
  List<Name> using_columns;
  // ASOF or the like, which passed for an alias that nothing uses. The binder refuses it, so that a
  // saved world that holds such SQL still loads.
  Name unsupported_kind;
};

struct TableRef {
  std::variant<PatternTable, FileTable, FunctionTable, SubqueryTable, Join> node;
  Name alias;  // a Join has one only as `(a JOIN b ...) AS j`
  List<Name> column_aliases;
  Span span;
};
using TableList = List<const TableRef*>;

// ---- Queries ----

struct SelectItem {
  const Expr* expr = nullptr;
  Name alias;
};

struct Select {
  bool distinct = false;
  ExprList distinct_on;  // then `distinct` is not set
  List<SelectItem> items;
  TableList from;
  const Expr* where = nullptr;
  ExprList group_by;  // ROLLUP (a, b) is a Call
  bool group_by_all = false;
  const Expr* having = nullptr;
  List<NamedWindow> windows;
  const Expr* qualify = nullptr;
};

struct Row {
  ExprList items;
  Span span;
};
struct Values {
  List<Row> rows;  // one or more, all of one length
};

// ((a op b) op c) op ...: a run of one operator is one node.
enum class SetOp : std::uint8_t { kUnion, kIntersect, kExcept };
struct SetOperation {
  SetOp op{};
  bool all = false;
  List<const Query*> operands;  // two or more
};

// name [(columns)] AS (query), or AS (change) for an Insert, Update or Delete.
struct CommonTable {
  Name name;
  List<Name> columns;
  const Query* query = nullptr;
  const Statement* change = nullptr;
};
struct With {
  bool recursive = false;
  List<CommonTable> tables;
};

struct Query {
  With with;
  // A Subquery only where both levels have clauses: (SELECT ... LIMIT 3) ORDER BY 1.
  std::variant<Select, Values, SetOperation, Subquery> body;
  List<OrderItem> order_by;
  const Expr* limit = nullptr;  // null for LIMIT ALL too
  const Expr* offset = nullptr;
  Span span;  // its text parses alone
};

}  // namespace entable::internal::ast

#endif  // ENTABLE_PARSER_AST_H_
