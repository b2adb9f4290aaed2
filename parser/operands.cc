// What operators apply to: names, calls, CASE, CAST, parentheses and prefix operators.
#include "common/strings.h"
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::Call;
using ast::Expr;

constexpr auto kCaseArm = Build<ast::When>("WHEN"_t > kExpression[Into(&ast::When::condition)] >
                                           "THEN"_t > kExpression[Into(&ast::When::result)]);
constexpr auto kCaseExpression = "CASE"_t >
                                 Nested(-kExpression[Into(&ast::Case::operand)] >
                                        +kCaseArm[Onto(&ast::Case::arms)] >
                                        -("ELSE"_t > kExpression[Into(&ast::Case::otherwise)]) >
                                        "END"_t);

constexpr auto kCastExpression = ("CAST"_t | "TRY_CAST"_t[Put(&ast::Cast::is_try, true)]) >
                                 Parenthesized(Nested(kExpression[Into(&ast::Cast::operand)] >
                                                      "AS"_t >
                                                      Rule(ReadType)[Into(&ast::Cast::type)]));

constexpr auto kExistsExpression = "EXISTS"_t > kSubquery[Into(&ast::Exists::query)];
constexpr auto kScalarSubquery = kSubquery[Into(&ast::Subquery::query)];
constexpr auto kTupleExpression = Parenthesized(Nested(kExpressions[Into(&ast::Tuple::items)]));

constexpr auto kSignedOperand = ("+"_t[Put(&ast::Unary::op, ast::UnaryOp::kPlus)] |
                                 "-"_t[Put(&ast::Unary::op, ast::UnaryOp::kMinus)]) >
                                Nested(TighterThan(Precedence::kSign)[Into(&ast::Unary::operand)]);
constexpr auto kInvertedOperand =
    "~"_t[Put(&ast::Unary::op, ast::UnaryOp::kInvert)] >
    Nested(TighterThan(Precedence::kConcat)[Into(&ast::Unary::operand)]);
constexpr auto kNegatedOperand = "NOT"_t[Put(&ast::Unary::op, ast::UnaryOp::kNot)] >
                                 Nested(TighterThan(Precedence::kNot)[Into(&ast::Unary::operand)]);

// ---- Calls ----

constexpr auto kNextArgument = kExpression[Onto(&Call::arguments)];
constexpr auto kCallName = kName[Into(&Call::name)];

constexpr auto kPlainArguments =
    "*"_t[Put(&Call::star, true)] |
    (-("DISTINCT"_t[Put(&Call::distinct, true)] | "ALL"_t) >>
     kExpressions[Into(&Call::arguments)] >> -Rule(ReadOrderBy)[Into(&Call::order_by)]);
void BeginWithinGroup(Cursor& in, Call& call) {
  if (!call.order_by.empty())
    Fail(ErrorCode::syntax, "this call has an ORDER BY already", in.Previous().span);
  call.within_group = true;
}

constexpr If kAtWithinGroup([](const Cursor& in) {
  return in.Peek() == Id("WITHIN") && in.Peek(1) == Id("GROUP") && in.Peek(2) == Id("(");
});
constexpr auto kWithinGroup = (kAtWithinGroup >> "WITHIN"_t[Do(BeginWithinGroup)]) > "GROUP"_t >
                              Parenthesized(Nested(Rule(ReadOrderBy)[Into(&Call::order_by)]));
constexpr auto kPlainCall = kCallName > Parenthesized(Nested(-kPlainArguments)) > -kWithinGroup >
                            -(("FILTER"_t >> "("_t) > "WHERE"_t >
                              Nested(kExpression[Into(&Call::filter)]) > ")"_t) >
                            -Rule(ReadOver)[Into(&Call::over)];

void PutArgumentFirst(Cursor& in, Call& call, const Expr* first) {
  const ast::ExprList others = std::exchange(call.arguments, {});
  in.Append(call.arguments, first);
  for (const Expr* other : others) in.Append(call.arguments, other);
}

constexpr auto RenameCall(std::string_view name) {
  return Do([name](Cursor&, Call& call) { call.name.text = name; });
}

constexpr auto kPositionCall =
    kCallName >
    Parenthesized(Nested(TighterThan(Precedence::kMembership)[Onto(&Call::arguments)] >
                         "IN"_t[RenameCall("strpos")] > kExpression[Do(PutArgumentFirst)]));

void StartAtFirstCharacter(Cursor& in, Call& call) {
  in.Append(call.arguments, in.NewLeaf(ast::IntegerLiteral{1}, in.Previous().span));
}

constexpr auto kSubstringCall =
    kCallName >
    Parenthesized(Nested(kNextArgument > (("FROM"_t > kNextArgument > -("FOR"_t > kNextArgument)) |
                                          ("FOR"_t[Do(StartAtFirstCharacter)] > kNextArgument) |
                                          *(","_t > kNextArgument))));

// In trim(both) and trim(leading, 'x') the word is a field.
constexpr If kAtTrimSide([](const Cursor& in) {
  return in.Peek(1) != Id(")") && in.Peek(1) != Id(",");
});
constexpr auto kTrimSide = kAtTrimSide >> ("BOTH"_t | "LEADING"_t[RenameCall("ltrim")] |
                                           "TRAILING"_t[RenameCall("rtrim")]);
constexpr auto kTrimmedText = "FROM"_t > kExpression[Do(PutArgumentFirst)];
constexpr auto kTrimCall =
    kCallName > Parenthesized(Nested(-kTrimSide >
                                     (kTrimmedText | (kNextArgument >
                                                      (kTrimmedText | *(","_t > kNextArgument))))));

// Not inlined, so that the recursion holds only the node that it is inside.
template <typename Node, typename Parser>
[[gnu::noinline]] bool ReadOperandAs(Cursor& in, const Parser& parser, const Expr*& expr) {
  Expr* result = in.New<Expr>();
  const Token* start = in.position();
  if (!Fill(in, parser, result->node.emplace<Node>())) return false;
  result->span = in.SpanFrom(start);
  in.Raise();
  expr = result;
  return true;
}

bool ReadParenthesizedOperand(Cursor& in, const Expr*& expr) {
  if (in.AtParenthesizedQuery()) return ReadOperandAs<ast::Subquery>(in, kScalarSubquery, expr);
  const Token* start = in.position();
  ast::Tuple tuple;
  Fill(in, kTupleExpression, tuple);
  Expr* result = in.New<Expr>();
  if (tuple.items.size() == 1) {
    result->node = tuple.items[0]->node;
  } else {
    result->node = tuple;
    in.Raise();
  }
  result->span = in.SpanFrom(start);
  expr = result;
  return true;
}

[[gnu::noinline]] void RefuseMissingCallSyntax(Cursor& in) {
  const Token& token = *in.position();
  for (const std::string_view word : {"EXTRACT", "CUBE", "OVERLAY"}) {
    if (SameName(in.Text(token), word)) {
      Fail(ErrorCode::unsupported, Concat(word, " is not supported"), token.span);
    }
  }
}

bool ReadCallOperand(Cursor& in, const Expr*& expr) {
  switch (in.Peek()) {
    case Id("CAST"):
    case Id("TRY_CAST"):
      return ReadOperandAs<ast::Cast>(in, kCastExpression, expr);
    case Id("EXISTS"):
      return ReadOperandAs<ast::Exists>(in, kExistsExpression, expr);
    case Id("POSITION"):
      return ReadOperandAs<Call>(in, kPositionCall, expr);
    case Id("SUBSTRING"):
      return ReadOperandAs<Call>(in, kSubstringCall, expr);
    case Id("TRIM"):
      return ReadOperandAs<Call>(in, kTrimCall, expr);
    default:
      RefuseMissingCallSyntax(in);
      return ReadOperandAs<Call>(in, kPlainCall, expr);
  }
}

[[gnu::noinline]] bool ReadColumnOperand(Cursor& in, const Expr*& expr) {
  const Token* start = in.position();
  ast::ColumnRef column;
  in.Append(column.parts, in.TakeName());
  static constexpr auto kPart = kName[Onto(&ast::ColumnRef::parts)];
  static constexpr auto kMoreParts = +("."_t > kPart);
  if (in.Peek() == Id(".")) Fill(in, kMoreParts, column);
  expr = in.NewLeaf(column, in.SpanFrom(start));
  return true;
}

}  // namespace

bool ReadOperand(Cursor& in, const Expr*& expr) {
  if (IsName(in.Peek())) {
    return in.Peek(1) == Id("(") ? ReadCallOperand(in, expr) : ReadColumnOperand(in, expr);
  }
  if (ReadLiteral(in, expr)) return true;
  switch (in.Peek()) {
    case Id("("):
      return ReadParenthesizedOperand(in, expr);
    case Id("+"):
    case Id("-"):
      return ReadOperandAs<ast::Unary>(in, kSignedOperand, expr);
    case Id("~"):
      return ReadOperandAs<ast::Unary>(in, kInvertedOperand, expr);
    case Id("NOT"):
      return ReadOperandAs<ast::Unary>(in, kNegatedOperand, expr);
    case Id("CASE"):
      return ReadOperandAs<ast::Case>(in, kCaseExpression, expr);
    default:
      return in.Miss(kAnExpression);
  }
}

bool ReadValueOrDefault(Cursor& in, const Expr*& expr) {
  if (in.Peek() != Id("DEFAULT")) return ReadExpression(in, expr);
  expr = in.NewLeaf(ast::Default{}, in.Take().span);
  return true;
}

bool ReadOptionValue(Cursor& in, const Expr*& expr) {
  const TokenId next = in.Peek(1);
  const bool alone = next == kEndToken || next == Id(",") || next == Id(")") || next == Id(";") ||
                     next == Id("END");
  if (!alone || !IsName(in.Peek())) return ReadExpression(in, expr);
  const ast::Name word = in.TakeName();
  expr = in.NewLeaf(ast::TextLiteral{word.text}, word.span);
  return true;
}

}  // namespace entable::internal::grammar
