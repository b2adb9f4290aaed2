#include "planner/expr_text.h"

#include <utility>

#include "common/cell_text.h"
#include "planner/mixed_comparison.h"
#include "planner/walk.h"
#include "storage/schema/user_types.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostPrintedOperands = 16;

// The binder widens numbers without being asked, so showing it would only be noise.
const Expr& WithoutWidening(const Expr& expr) {
  const bool widens = IsCall(expr, "cast") && IsNumeric(expr.type) &&
                      IsNumeric(expr.args[0]->type) && expr.args[0]->type < expr.type;
  const bool serves_comparison =
      IsCall(expr, kRoundUp) || IsCall(expr, kRoundDown) || IsCall(expr, kEqualityKey);
  return widens || serves_comparison ? WithoutWidening(*expr.args[0]) : expr;
}

void AppendUpperCase(std::string& out, std::string_view words) {
  for (const char c : words) out += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

}  // namespace

std::string ExprPrinter::Print(const Expr& expr) {
  Append(expr, Level::kOr);
  return std::exchange(out_, {});
}

std::string ExprPrinter::PrintList(std::span<const ExprPtr> exprs) {
  AppendJoined(exprs, ", ", Level::kOr);
  return std::exchange(out_, {});
}

std::string ExprPrinter::PrintOperand(const Expr& expr) {
  Append(expr, Level::kSum);
  return std::exchange(out_, {});
}

std::size_t ExprPrinter::NumberOf(const Plan& subquery) {
  return subquery_numbers_.try_emplace(&subquery, subquery_numbers_.size() + 1).first->second;
}

ExprPrinter::Level ExprPrinter::LevelOf(const Expr& expr) {
  if (expr.kind == ExprKind::kOr || expr.kind == ExprKind::kLet) return Level::kOr;
  if (expr.kind == ExprKind::kAnd) return Level::kAnd;
  if (expr.kind == ExprKind::kHas) return Level::kIs;
  if (expr.kind == ExprKind::kInList || expr.kind == ExprKind::kInSubquery) return Level::kCompare;
  if (expr.kind != ExprKind::kCall || expr.args.empty()) return Level::kAtom;
  const std::string_view name = expr.function->name;
  if (name == "not") return Level::kNot;
  if (name.starts_with("is ")) return Level::kIs;
  if (name == "&" || name == "|" || name == "~") return Level::kCompare;
  if (name == "like" || name == "ilike" || name.find_first_of("<=>") == 0) return Level::kCompare;
  if (name == "+" || name == "-" || name == "||") {
    return expr.args.size() == 1 ? Level::kProduct : Level::kSum;
  }
  return name == "*" || name == "/" || name == "%" ? Level::kProduct : Level::kAtom;
}

void ExprPrinter::Append(const Expr& expr, Level least) {
  const Expr& shown = WithoutWidening(expr);
  const bool parenthesized = LevelOf(shown) < least;
  if (parenthesized) out_ += '(';
  AppendBare(shown);
  if (parenthesized) out_ += ')';
}

void ExprPrinter::AppendBare(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kCall:
      return AppendCall(expr);
    case ExprKind::kAnd:
      return AppendJoined(expr.args, " AND ", Level::kAnd);
    case ExprKind::kOr:
      return AppendJoined(expr.args, " OR ", Level::kNot);
    case ExprKind::kCase:
      return AppendCase(expr);
    case ExprKind::kCoalesce:
    case ExprKind::kAlive:
      out_ += expr.kind == ExprKind::kAlive ? "alive(" : "coalesce(";
      AppendJoined(expr.args, ", ", Level::kOr);
      out_ += ')';
      return;
    case ExprKind::kInList:
      Append(*expr.args[0], Level::kSum);
      out_ += " IN (";
      AppendJoined(std::span(expr.args).subspan(1), ", ", Level::kOr);
      out_ += ')';
      return;
    case ExprKind::kLet:
      Append(*expr.args[1], Level::kAnd);
      out_.append(" WITH ").append(Name(expr.column)).append(" = ");
      return Append(*expr.args[0], Level::kSum);
    case ExprKind::kHas:
    case ExprKind::kFollow:
    case ExprKind::kInSubquery:
      Append(*expr.args[0], Level::kSum);
      return AppendSuffix(expr);
    default:
      return AppendLeaf(expr);
  }
}

void ExprPrinter::AppendLeaf(const Expr& expr) {
  if (expr.kind == ExprKind::kConstant) {
    out_ += DescribeCell({.enumeration = expr.enumeration}, expr.value);
  } else if (expr.kind == ExprKind::kColumn) {
    out_ += Name(expr.column);
  } else if (expr.kind == ExprKind::kSingleton) {
    out_ += Name(expr.field);
  } else if (expr.kind == ExprKind::kCurrentTick) {
    out_ += "current_tick()";
  } else if (expr.kind == ExprKind::kParameter) {
    const std::string name = expr.index < parameter_names_.size() ? parameter_names_[expr.index]
                                                                  : Concat(expr.index + 1);
    out_ += Concat(name[0] >= '0' && name[0] <= '9' ? '$' : ':', name);
  } else {
    if (expr.kind == ExprKind::kExists) out_ += "EXISTS ";
    out_ += Concat("(subquery ", NumberOf(*expr.subquery), ")");
  }
}

void ExprPrinter::AppendSuffix(const Expr& expr) {
  if (expr.kind == ExprKind::kHas) {
    out_ += Concat(" HAS ", Name(expr.field.component));
  } else if (expr.kind == ExprKind::kFollow) {
    out_ += Concat("->", Name(expr.field));
  } else {
    out_ += Concat(" IN (subquery ", NumberOf(*expr.subquery), ")");
  }
}

void ExprPrinter::AppendCall(const Expr& call) {
  const std::string_view name = call.function->name;
  const Level level = LevelOf(call);
  if (name == "cast" || name == "$label" || name == "$code") {
    out_ += "CAST(";
    Append(*call.args[0], Level::kOr);
    out_ += Concat(" AS ", TypeNameOf({.type = call.type, .enumeration = call.enumeration}), ')');
  } else if (level == Level::kAtom) {
    out_.append(name.substr(name.starts_with('$') ? 1 : 0)).append("(");
    AppendJoined(call.args, ", ", Level::kOr);
    out_ += ')';
  } else if (call.args.size() == 1 && level != Level::kIs) {
    out_ += level == Level::kNot ? "NOT " : name;
    Append(*call.args[0], level == Level::kNot ? Level::kIs : Level::kAtom);
  } else {
    Append(*call.args[0], std::max(level, Level::kSum));
    out_ += ' ';
    AppendUpperCase(out_, name);
    for (std::size_t i = 1; i < call.args.size(); ++i) {
      out_ += i == 1 ? " " : " ESCAPE ";
      Append(*call.args[i], std::max(static_cast<Level>(ToIndex(level) + 1), Level::kSum));
    }
  }
}

void ExprPrinter::AppendCase(const Expr& expr) {
  out_ += "CASE";
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    if (i + 1 == expr.args.size()) {
      out_ += " ELSE ";
    } else {
      out_ += i % 2 == 0 ? " WHEN " : " THEN ";
    }
    Append(*expr.args[i], Level::kOr);
  }
  out_ += " END";
}

void ExprPrinter::AppendJoined(std::span<const ExprPtr> exprs, std::string_view separator,
                               Level least) {
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    if (i != 0) out_ += separator;
    if (i == kMostPrintedOperands) {
      out_.append("... ").append(std::to_string(exprs.size() - i)).append(" more");
      return;
    }
    Append(*exprs[i], least);
  }
}

}  // namespace entable::internal
