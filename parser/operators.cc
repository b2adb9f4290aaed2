// Infix and postfix operators, by precedence climbing: the next token picks the one rule to run.
#include <array>

#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::BinaryOp;
using ast::Expr;

struct OperatorInfo {
  Precedence precedence = Precedence::kNone;
  BinaryOp binary{};  // for those that make an ast::Binary
};

constexpr auto kOperatorsByToken = []() consteval {
  using enum Precedence;
  std::array<OperatorInfo, kTokenIdCount> table{};
  table[Id("OR")] = {kOr};
  table[Id("AND")] = {kAnd};
  for (const auto* word : {"IS", "ISNULL", "NOTNULL", "HAS"}) table[Id(word)] = {kIs};
  table[Id("=")] = {kComparison, BinaryOp::kEqual};
  table[Id("<>")] = {kComparison, BinaryOp::kNotEqual};
  table[Id("!=")] = {kComparison, BinaryOp::kNotEqual};
  table[Id("<")] = {kComparison, BinaryOp::kLess};
  table[Id("<=")] = {kComparison, BinaryOp::kLessEqual};
  table[Id(">")] = {kComparison, BinaryOp::kGreater};
  table[Id(">=")] = {kComparison, BinaryOp::kGreaterEqual};
  for (const auto* word : {"BETWEEN", "IN", "LIKE", "ILIKE"}) table[Id(word)] = {kMembership};
  table[Id("||")] = {kConcat, BinaryOp::kConcat};
  table[Id("&")] = {kConcat, BinaryOp::kBitAnd};
  table[Id("|")] = {kConcat, BinaryOp::kBitOr};
  table[Id("<<")] = {kConcat, BinaryOp::kShiftLeft};
  table[Id(">>")] = {kConcat, BinaryOp::kShiftRight};
  table[Id("+")] = {kSum, BinaryOp::kAdd};
  table[Id("-")] = {kSum, BinaryOp::kSubtract};
  table[Id("*")] = {kProduct, BinaryOp::kMultiply};
  table[Id("/")] = {kProduct, BinaryOp::kDivide};
  table[Id("%")] = {kProduct, BinaryOp::kModulo};
  table[Id("^")] = {kPower, BinaryOp::kPower};
  table[Id("::")] = {kPostfix};
  table[Id("->")] = {kPostfix};
  table[Id(".")] = {kPostfix};
  return table;
}();

// Each of these is what follows the operator's own token.

constexpr auto kAfterAnd = TighterThan(Precedence::kAnd)[Onto(&ast::Logical::operands)] % "AND"_t;
constexpr auto kAfterOr = TighterThan(Precedence::kOr)[Onto(&ast::Logical::operands)] % "OR"_t;

constexpr TighterThan kMembershipOperand(Precedence::kMembership);
constexpr auto kAfterBetween = kMembershipOperand[Into(&ast::Between::low)] > "AND"_t >
                               kMembershipOperand[Into(&ast::Between::high)];
constexpr auto kAfterLike = kMembershipOperand[Into(&ast::Like::pattern)] >
                            -("ESCAPE"_t > kMembershipOperand[Into(&ast::Like::escape)]);
constexpr auto kAfterIn = Parenthesized(Nested(-kExpressions[Into(&ast::InList::items)]));
constexpr auto kAfterQuantifier = kSubquery[Into(&ast::Quantified::query)];

constexpr auto kAfterIs = -"NOT"_t[Put(&ast::Is::negated, true)] >
                          ("NULL"_t | "TRUE"_t[Put(&ast::Is::test, ast::IsTest::kTrue)] |
                           "FALSE"_t[Put(&ast::Is::test, ast::IsTest::kFalse)] | "UNKNOWN"_t);
constexpr auto kAfterIsDistinct = -"NOT"_t[Put(&ast::Binary::op, BinaryOp::kNotDistinct)] >
                                  "DISTINCT"_t > "FROM"_t >
                                  TighterThan(Precedence::kIs)[Into(&ast::Binary::right)];
constexpr auto kAfterHas = kName[Into(&ast::Has::component)];
constexpr auto kAfterCast = Rule(ReadType)[Into(&ast::Cast::type)];
constexpr auto kAfterArrow = kName[Into(&ast::Follow::component)] >
                             -("."_t > kPath[Into(&ast::Follow::field)]);
constexpr auto kAfterDot = kPath[Into(&ast::Member::path)];

template <typename Node, typename Parser>
void Complete(Cursor& in, Expr& expr, const Node& known, const Parser& rest) {
  if (!Fill(in, rest, expr.node.emplace<Node>(known))) in.FailAtFurthestMiss();
}

void CompleteLogical(Cursor& in, Expr& expr, const Expr* left, ast::LogicalOp op) {
  ast::Logical logical{op};
  in.Append(logical.operands, left);
  Complete(in, expr, logical, op == ast::LogicalOp::kAnd ? kAfterAnd : kAfterOr);
}

void CompleteIn(Cursor& in, Expr& expr, const Expr* left, bool negated) {
  if (in.AtParenthesizedQuery()) {
    const BinaryOp op = negated ? BinaryOp::kNotEqual : BinaryOp::kEqual;
    Complete(in, expr, ast::Quantified{left, nullptr, op, negated}, kAfterQuantifier);
  } else {
    Complete(in, expr, ast::InList{left, {}, negated}, kAfterIn);
  }
}

void CompleteIs(Cursor& in, Expr& expr, const Expr* left) {
  if (in.Peek(in.Peek() == Id("NOT") ? 1 : 0) == Id("DISTINCT")) {
    Complete(in, expr, ast::Binary{BinaryOp::kDistinct, left}, kAfterIsDistinct);
  } else {
    Complete(in, expr, ast::Is{left}, kAfterIs);
  }
}

[[noreturn, gnu::noinline]] void RefuseChainedComparison(Cursor& in) {
  Fail(ErrorCode::syntax, "comparisons cannot be chained", in.position()->span,
       "write a < b AND b < c, or use BETWEEN");
}

void CompleteBinary(Cursor& in, Expr& expr, const Expr* left, OperatorInfo op) {
  const bool compares = op.precedence == Precedence::kComparison;
  const TokenId next = in.Peek();
  if (compares && (next == Id("ANY") || next == Id("SOME") || next == Id("ALL")) &&
      in.Peek(1) == Id("(")) {
    in.Take();
    Complete(in, expr, ast::Quantified{left, nullptr, op.binary, next == Id("ALL")},
             kAfterQuantifier);
    return;
  }
  Complete(in, expr, ast::Binary{op.binary, left},
           TighterThan(op.precedence)[Into(&ast::Binary::right)]);
  if (compares && kOperatorsByToken[in.Peek()].precedence == Precedence::kComparison) {
    RefuseChainedComparison(in);
  }
}

// Reads the operator at the cursor and whatever it takes on its right.
void CompleteOperation(Cursor& in, Expr& expr, const Expr* left) {
  const bool negated = in.Peek() == Id("NOT");
  if (negated) in.Take();
  const TokenId id = in.Take().id;
  switch (id) {
    case Id("AND"):
      return CompleteLogical(in, expr, left, ast::LogicalOp::kAnd);
    case Id("OR"):
      return CompleteLogical(in, expr, left, ast::LogicalOp::kOr);
    case Id("IS"):
      return CompleteIs(in, expr, left);
    case Id("ISNULL"):
    case Id("NOTNULL"):
      expr.node = ast::Is{left, ast::IsTest::kNull, id == Id("NOTNULL")};
      return;
    case Id("HAS"):
      return Complete(in, expr, ast::Has{left, {}, negated}, kAfterHas);
    case Id("BETWEEN"):
      return Complete(in, expr, ast::Between{.operand = left, .negated = negated}, kAfterBetween);
    case Id("IN"):
      return CompleteIn(in, expr, left, negated);
    case Id("LIKE"):
    case Id("ILIKE"):
      return Complete(
          in, expr,
          ast::Like{.operand = left, .ignore_case = id == Id("ILIKE"), .negated = negated},
          kAfterLike);
    case Id("::"):
      return Complete(in, expr, ast::Cast{left}, kAfterCast);
    case Id("->"):
      return Complete(in, expr, ast::Follow{left}, kAfterArrow);
    case Id("."):
      return Complete(in, expr, ast::Member{left}, kAfterDot);
    default:
      return CompleteBinary(in, expr, left, kOperatorsByToken[id]);
  }
}

Precedence NextPrecedence(const Cursor& in) {
  if (in.Peek() != Id("NOT")) return kOperatorsByToken[in.Peek()].precedence;
  const Precedence precedence = kOperatorsByToken[in.Peek(1)].precedence;
  const bool negatable = precedence == Precedence::kMembership || in.Peek(1) == Id("HAS");
  return negatable ? precedence : Precedence::kNone;
}

}  // namespace

bool ReadTighterThan(Cursor& in, Precedence bound, const Expr*& expr) {
  const Token* start = in.position();
  const int tree = in.BeginTree();
  const bool found = ReadOperand(in, expr);
  while (found && NextPrecedence(in) > bound) {
    Expr* operation = in.New<Expr>();
    in.BeginOperation();
    CompleteOperation(in, *operation, expr);
    in.EndOperation();
    operation->span = in.SpanFrom(start);
    expr = operation;
  }
  in.EndTree(tree);
  return found;
}

bool ReadExpression(Cursor& in, const Expr*& expr) {
  return ReadTighterThan(in, Precedence::kNone, expr);
}

bool ReadExpressions(Cursor& in, ast::ExprList& list) {
  static constexpr auto kGrammar = kExpression[kCollect] % ","_t;
  return Match(in, kGrammar, list);
}

}  // namespace entable::internal::grammar
