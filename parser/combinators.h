// What Spirit X3 needs to run over tokens and build the tree: terminals, directives and semantic
// actions. Only the grammar's own sources include this, so no other file compiles X3.
//
// Reading a grammar: `a >> b` is a sequence, `a > b` one that is committed once `a` matches,
// `a | b` a choice, `-a` an option, `*a` and `+a` repeats, `a % b` a list, `&a` and `!a` look
// ahead, and `a[action]` puts what `a` read into the node that is being built.
#ifndef ENTABLE_PARSER_COMBINATORS_H_
#define ENTABLE_PARSER_COMBINATORS_H_

#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/expect.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include "parser/cursor.h"
#include "parser/rules.h"

namespace entable::internal::grammar {

namespace x3 = boost::spirit::x3;

template <typename Context>
Cursor& CursorOf(const Context& context) {
  return x3::get<Cursor>(context);
}

// Runs `parser` with `node` as the target of its actions.
template <typename Parser, typename Node>
bool Fill(Cursor& in, const Parser& parser, Node& node) {
  const Token* first = in.position();
  const bool matched =
      parser.parse(first, in.last(), x3::make_context<Cursor>(in), node, x3::unused);
  in.MoveTo(first);
  return matched;
}

// Fills the node, and gives it the span of all that `parser` took.
template <typename Parser, typename Node>
bool Match(Cursor& in, const Parser& parser, Node& node) {
  [[maybe_unused]] const Token* start = in.position();
  if (!Fill(in, parser, node)) return false;
  if constexpr (requires { node.span; }) node.span = in.SpanFrom(start);
  return true;
}

// An X3 parser whose work is Derived::Read(cursor, node being built, attribute).
template <typename Derived, typename Attribute = x3::unused_type>
struct TokenParser : x3::parser<Derived> {
  using attribute_type = Attribute;
  static constexpr bool has_attribute = !std::is_same_v<Attribute, x3::unused_type>;

  template <typename Context, typename Node, typename Result>
  bool parse(const Token*& first, const Token*, const Context& context, Node& node,
             Result& result) const {
    // X3 backtracks and looks ahead with iterators of its own, which the cursor must follow.
    Cursor& in = CursorOf(context);
    in.MoveTo(first);
    if (!this->derived().Read(in, node, result)) return false;
    first = in.position();
    return true;
  }
};

// ---- Terminals ----

struct Terminal : TokenParser<Terminal> {
  bool Read(Cursor& in, x3::unused_type, x3::unused_type) const { return in.Accept(id); }
  TokenId id;
};

// A keyword or a symbol: "SELECT"_t, "("_t.
consteval Terminal operator""_t(const char* text, std::size_t size) {
  return {{}, Id({text, size})};
}

// Takes nothing, and matches if `test` holds. Errors do not list it among what was expected.
struct If : TokenParser<If> {
  constexpr explicit If(bool (*test)(const Cursor&)) : test(test) {}
  bool Read(Cursor& in, x3::unused_type, x3::unused_type) const { return test(in); }
  bool (*test)(const Cursor&);
};

// Fails the statement at the token just taken.
struct Refuse : TokenParser<Refuse> {
  constexpr Refuse(ErrorCode code, const char* message, const char* hint = "")
      : code(code), message(message), hint(hint) {}
  [[gnu::noinline]] bool Read(Cursor& in, x3::unused_type, x3::unused_type) const {
    Fail(code, message, in.Previous().span, hint);
  }
  ErrorCode code;
  const char* message;
  const char* hint;
};

// A function as a parser. Unlike an x3::rule, it is compiled once and declared without X3.
template <typename T>
struct Rule : TokenParser<Rule<T>, T> {
  constexpr explicit Rule(bool (*read)(Cursor&, T&)) : read(read) {}
  bool Read(Cursor& in, x3::unused_type, T& result) const { return read(in, result); }
  bool (*read)(Cursor&, T&);
};

// A rule that goes on filling the node that is being built.
template <typename Node>
struct Part : TokenParser<Part<Node>> {
  constexpr explicit Part(bool (*read)(Cursor&, Node&)) : read(read) {}
  bool Read(Cursor& in, Node& node, x3::unused_type) const { return read(in, node); }
  bool (*read)(Cursor&, Node&);
};

struct TighterThan : TokenParser<TighterThan, const ast::Expr*> {
  constexpr explicit TighterThan(Precedence bound) : bound(bound) {}
  bool Read(Cursor& in, x3::unused_type, const ast::Expr*& result) const {
    return ReadTighterThan(in, bound, result);
  }
  Precedence bound;
};

inline constexpr Rule kName(ReadName);
inline constexpr Rule kPath(ReadPath);
inline constexpr Rule kPathsInParentheses(ReadPathsInParentheses);
inline constexpr Rule kNames(ReadNames);
inline constexpr Rule kNamesInParentheses(ReadNamesInParentheses);
inline constexpr Rule kExpression(ReadExpression);
inline constexpr Rule kExpressions(ReadExpressions);
inline constexpr Rule kPattern(ReadPattern);
inline constexpr Rule kQuery(ReadQuery);
inline constexpr If kAtSubquery([](const Cursor& in) { return in.AtParenthesizedQuery(); });
inline constexpr Rule kSubquery(ReadQueryInParentheses);

// ---- Directives ----

template <typename T, typename Subject>
struct Builder : TokenParser<Builder<T, Subject>, T> {
  bool Read(Cursor& in, x3::unused_type, T& result) const { return Match(in, subject, result); }
  Subject subject;
};

// A parser of a new T, which the actions in `subject` fill.
template <typename T, typename Subject>
constexpr Builder<T, Subject> Build(const Subject& subject) {
  return {{}, subject};
}

// Counts towards kMaxNesting. Every cycle in the grammar passes through one.
template <typename Subject>
struct Nested : TokenParser<Nested<Subject>> {
  constexpr explicit Nested(const Subject& subject) : subject(subject) {}
  template <typename Node>
  bool Read(Cursor& in, Node& node, x3::unused_type) const {
    in.Descend();
    const bool matched = Fill(in, subject, node);
    in.Ascend();
    return matched;
  }
  Subject subject;
};

template <typename Subject>
constexpr auto Parenthesized(const Subject& subject) {
  return "("_t > subject > ")"_t;
}

// ---- Semantic actions ----

// Calls function(cursor, node, attribute), or function(cursor, node) if that is all it takes.
template <typename Function>
struct Do {
  constexpr explicit Do(Function function) : function(function) {}
  template <typename Context>
  void operator()(const Context& context) const {
    if constexpr (std::is_invocable_v<Function, Cursor&, decltype(x3::_val(context))>) {
      function(CursorOf(context), x3::_val(context));
    } else {
      function(CursorOf(context), x3::_val(context), x3::_attr(context));
    }
  }
  Function function;
};

// Stores the attribute in a member of the node; a member that points gets a copy in the arena.
template <typename Node, typename Member>
struct Into {
  constexpr explicit Into(Member Node::* member) : member(member) {}
  template <typename Context>
  void operator()(const Context& context) const {
    const auto& attribute = x3::_attr(context);
    if constexpr (std::is_assignable_v<Member&, decltype(attribute)>) {
      x3::_val(context).*member = attribute;
    } else {
      x3::_val(context).*member = CursorOf(context).New(attribute);
    }
  }
  Member Node::* member;
};

// Appends the attribute to a list in the node.
template <typename Node, typename Member>
struct Onto {
  constexpr explicit Onto(Member Node::* member) : member(member) {}
  template <typename Context>
  void operator()(const Context& context) const {
    CursorOf(context).Append(x3::_val(context).*member, x3::_attr(context));
  }
  Member Node::* member;
};

// Stores a constant in a member of the node.
template <typename Node, typename Member>
struct Put {
  constexpr Put(Member Node::* member, Member value) : member(member), value(value) {}
  template <typename Context>
  void operator()(const Context& context) const {
    x3::_val(context).*member = value;
  }
  Member Node::* member;
  Member value;
};

// For a node that is itself the value, the list or the constant.
inline constexpr auto kKeep = [](const auto& context) { x3::_val(context) = x3::_attr(context); };
inline constexpr auto kCollect = [](const auto& context) {
  CursorOf(context).Append(x3::_val(context), x3::_attr(context));
};
template <typename T>
constexpr auto Yield(T value) {
  return [value](const auto& context) { x3::_val(context) = value; };
}

}  // namespace entable::internal::grammar

#endif  // ENTABLE_PARSER_COMBINATORS_H_
