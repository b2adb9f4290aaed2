// The state of one parse: the tokens and the place in them, the arena that the tree goes to, the
// guards on depth, and what the grammar looked for in vain at the furthest place it has reached.
//
// After a Failure it is only fit to be destroyed.
#ifndef ENTABLE_PARSER_CURSOR_H_
#define ENTABLE_PARSER_CURSOR_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "parser/arena.h"
#include "parser/ast.h"
#include "parser/parameters.h"
#include "parser/token.h"

namespace entable::internal::grammar {

class Cursor {
 public:
  // `tokens` end with kEndToken. `text` is in `arena`, and is the source from `offset` on.
  // Without `parameters` there may be none.
  Cursor(std::span<const Token> tokens, std::string_view text, std::uint32_t offset,
         SyntaxArena& arena, ParameterTable* parameters)
      : tokens_(tokens), text_(text), offset_(offset), arena_(arena), parameters_(parameters) {}

  // ---- Reading ----

  const Token* position() const { return position_; }
  void MoveTo(const Token* position) { position_ = position; }
  const Token* last() const { return &tokens_.back(); }
  const Token& Previous() const { return position_[-1]; }
  TokenId Peek(std::ptrdiff_t ahead = 0) const {
    return position_[std::min(ahead, last() - position_)].id;
  }
  const Token& Take() { return *position_++; }
  bool Accept(TokenId id) {
    if (position_->id != id) return Miss(id);
    ++position_;
    return true;
  }
  // From `start` to the last token taken.
  Span SpanFrom(const Token* start) const { return {start->span.begin, Previous().span.end}; }
  std::string_view Text(const Token& token) const {
    return text_.substr(token.span.begin - offset_, token.span.end - token.span.begin);
  }
  std::string_view Unquote(const Token& token);
  ast::Name TakeName();
  // `head`.`tail`
  ast::Name JoinNames(const ast::Name& head, const ast::Name& tail);
  ast::Name TakeBareAlias() {
    bare_alias_ = position_;
    return TakeName();
  }
  // Whether the last token taken was the word `word`, as an alias without AS.
  bool TookBareAlias(std::string_view word) const;
  // Whether `name` stands before a dot anywhere in the statement. Each name costs one pass.
  bool IsUsedAsQualifier(std::string_view name);
  std::uint32_t TakeParameter();
  // For the rest of the statement, whose text the catalogue will keep.
  void ForbidParameters() { parameters_ = nullptr; }

  // Whether the next token is a parenthesis that holds a query and nothing else. It spares the
  // grammar from trying ((SELECT 1) + 1) and ((SELECT 1) UNION ...) both ways at every level.
  bool AtParenthesizedQuery() const;

  // ---- Building ----

  template <typename T>
  T* New(const T& value = {}) {
    return arena_.New(value);
  }
  template <typename T>
  [[gnu::noinline]] void Append(ast::List<T>& list, const std::type_identity_t<T>& item) {
    arena_.Append(list, item);
    if (list.size() % kBatchRows == 0) CheckInterrupt();
  }
  // An expression without children.
  template <typename Node>
  const ast::Expr* NewLeaf(const Node& node, Span span) {
    return std::construct_at(arena_.Allocate<ast::Expr>(1), ast::Expr{node, span});
  }

  // ---- Guards ----

  // Around whatever may hold another of its kind.
  void Descend() {
    if (++depth_ > kMaxNesting) FailTooDeep();
  }
  void Ascend() { --depth_; }

  // Around an operator's right side, so that a tree too tall is refused before the stack is spent.
  void BeginOperation() {
    if (++open_operations_ > kMaxExpressionHeight) FailTooTall();
  }
  void EndOperation() {
    --open_operations_;
    Raise();
  }

  // A tree is built bottom up between BeginTree and EndTree, with a Raise for each node that goes
  // on top of everything since BeginTree.
  [[nodiscard]] int BeginTree() { return std::exchange(height_, 1); }
  void Raise() {
    if (++height_ > kMaxExpressionHeight) FailTooTall();
  }
  void EndTree(int begun) { height_ = std::max(height_, begun); }

  // ---- Errors ----

  // Notes that `id` would have done here. Always false.
  bool Miss(TokenId id) {
    if (position_ > furthest_) {
      furthest_ = position_;
      expected_count_ = 0;
    }
    if (position_ == furthest_ && expected_count_ < expected_.size()) {
      expected_[expected_count_++] = id;
    }
    return false;
  }
  // Reports the furthest Miss. A `summary` stands in for the list of what was expected.
  [[noreturn]] void FailAtFurthestMiss(std::string_view summary = {}) const;

 private:
  [[noreturn]] void FailTooDeep() const;
  [[noreturn]] void FailTooTall() const;

  std::span<const Token> tokens_;
  std::string_view text_;
  std::uint32_t offset_;
  SyntaxArena& arena_;
  ParameterTable* parameters_;

  const Token* position_ = tokens_.data();
  int depth_ = 0;
  int height_ = 0;
  int open_operations_ = 0;

  const Token* furthest_ = tokens_.data();
  const Token* bare_alias_ = nullptr;
  std::vector<std::pair<std::string_view, bool>> qualifiers_;  // IsUsedAsQualifier's answers
  std::size_t expected_count_ = 0;
  std::array<TokenId, 48> expected_{};
};

}  // namespace entable::internal::grammar

#endif  // ENTABLE_PARSER_CURSOR_H_
