// OVER, WINDOW and QUALIFY. None of their words is reserved, so each is known by what follows it.
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::Frame;
using ast::FrameBound;
using ast::Window;

constexpr auto kSideWord = "PRECEDING"_t[Put(&FrameBound::side, FrameSide::kPreceding)] |
                           "FOLLOWING"_t[Put(&FrameBound::side, FrameSide::kFollowing)];
constexpr auto kFrameBound =
    Build<FrameBound>(("UNBOUNDED"_t >> kSideWord) | ("CURRENT"_t >> "ROW"_t) |
                      (kExpression[Into(&FrameBound::offset)] > kSideWord));
constexpr auto kFrameExclusion =
    If([](const Cursor& in) { return in.Peek() == Id("EXCLUDE"); }) >> "EXCLUDE"_t >>
    Refuse(ErrorCode::unsupported, "EXCLUDE is not supported in a frame",
           "subtract the row's own value, or combine a frame before it with one after it");
constexpr auto kFrame = Build<Frame>(
    ("ROWS"_t[Put(&Frame::unit, FrameUnit::kRows)] |
     "RANGE"_t[Put(&Frame::unit, FrameUnit::kRange)] |
     "GROUPS"_t[Put(&Frame::unit, FrameUnit::kGroups)]) >
    (("BETWEEN"_t > kFrameBound[Into(&Frame::start)] > "AND"_t > kFrameBound[Into(&Frame::end)]) |
     kFrameBound[Into(&Frame::start)]) > -kFrameExclusion);

constexpr If kAtBaseWindow([](const Cursor& in) {
  const TokenId first = in.Peek();
  const bool is_unit = first == Id("ROWS") || first == Id("RANGE") || first == Id("GROUPS");
  return in.Peek(1) != Id("BY") && (!is_unit || in.Peek(1) == Id(")"));
});
constexpr auto kWindow = Build<Window>(Parenthesized(
    Nested(-(kAtBaseWindow >> kName[Into(&Window::base)]) >>
           -("PARTITION"_t > "BY"_t > kExpressions[Into(&Window::partition_by)]) >>
           -Rule(ReadOrderBy)[Into(&Window::order_by)] >> -kFrame[Into(&Window::frame)])));

// As in `t qualify (a, b)`, where these name the columns of t.
bool AtNamesInParentheses(const Cursor& in, std::ptrdiff_t ahead) {
  do {
    if (!IsName(in.Peek(++ahead))) return false;
  } while (in.Peek(++ahead) == Id(","));
  return in.Peek(ahead) == Id(")");
}

}  // namespace

bool AtWindowClause(const Cursor& in) {
  return in.Peek() == Id("WINDOW") && in.Peek(2) == Id("AS") && in.Peek(3) == Id("(");
}

bool AtQualifyClause(const Cursor& in) {
  if (in.Peek() != Id("QUALIFY")) return false;
  const TokenId next = in.Peek(1);
  if (next == Id("(")) return !AtNamesInParentheses(in, 1);
  return kNameUses[next] == NameUse::kBareAlias || next == Id("NOT") || next == Id("CASE") ||
         next == Id("TRUE") || next == Id("FALSE") || next == Id("-") ||
         (next >= kStringToken && next <= kParameterToken);
}

bool ReadOver(Cursor& in, Window& window) {
  static constexpr If kAtOver([](const Cursor& at) {
    return at.Peek() == Id("OVER") &&
           (at.Peek(1) == Id("(") || kNameUses[at.Peek(1)] == NameUse::kBareAlias);
  });
  static constexpr auto kGrammar =
      kAtOver >> "OVER"_t >> (kName[Into(&Window::base)] | kWindow[kKeep]);
  return Match(in, kGrammar, window);
}

bool ReadWindowClause(Cursor& in, ast::List<ast::NamedWindow>& windows) {
  static constexpr auto kNamed = Build<ast::NamedWindow>(
      kName[Into(&ast::NamedWindow::name)] > "AS"_t > kWindow[Into(&ast::NamedWindow::window)]);
  static constexpr auto kGrammar = (If(AtWindowClause) >> "WINDOW"_t) > kNamed[kCollect] % ","_t;
  return Match(in, kGrammar, windows);
}

}  // namespace entable::internal::grammar
