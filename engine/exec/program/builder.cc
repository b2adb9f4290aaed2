#include "engine/exec/program/builder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "common/assert.h"
#include "common/cell.h"

namespace entable::internal::program {
namespace {

std::uint64_t TopBit(Lane lane) { return std::uint64_t{1} << (IsWide(lane) ? 63 : 31); }

// Of a constant that is not a kI64, which a double could not hold.
std::optional<double> NumberOf(Term x) {
  const std::optional<std::uint64_t> bits = x.constant();
  if (!bits || x.lane() == Lane::kI64) return std::nullopt;
  if (x.lane() == Lane::kF64) return std::bit_cast<double>(*bits);
  const auto narrow = static_cast<std::uint32_t>(*bits);
  if (x.lane() == Lane::kF32) return std::bit_cast<float>(narrow);
  return static_cast<std::int32_t>(narrow);
}

bool IsInSlot(Term x) {
  return x.instruction().op == Op::kConstant || x.instruction().op == Op::kUniform;
}

// One order for operands that commute. A slot comes last, where an instruction can read memory.
void Order(Term& a, Term& b) {
  if (std::pair(IsInSlot(a), a.id) > std::pair(IsInSlot(b), b.id)) std::swap(a, b);
}

Term Unary(Op op, Term x, std::uint64_t immediate = 0) {
  return x.builder->Add(op, x.lane(), {x}, immediate);
}

}  // namespace

Instruction Term::instruction() const { return builder->at(id); }

std::optional<std::uint64_t> Term::constant() const {
  const Instruction& made_by = builder->at(id);
  if (made_by.op != Op::kConstant) return std::nullopt;
  return made_by.immediate;
}

std::size_t Builder::Hash::operator()(const Instruction& instruction) const {
  std::uint64_t hash = static_cast<std::uint64_t>(instruction.op) + (instruction.place << 8);
  for (const ValueId arg : instruction.args) hash = hash * 0x10001 + arg;
  return MixBits(MixBits(hash) + instruction.immediate);
}

Term Builder::Intern(const Instruction& instruction) {
  const auto [found, is_new] = known_.try_emplace(instruction, static_cast<ValueId>(code_.size()));
  if (is_new) code_.push_back(instruction);
  return {this, found->second};
}

Term Builder::Constant(Lane lane, std::uint64_t bits) {
  return Intern({.lane = lane, .immediate = IsWide(lane) ? bits : bits & 0xFFFF'FFFF});
}

Term Builder::Number(Lane lane, double value) {
  if (lane == Lane::kF64) return Constant(lane, std::bit_cast<std::uint64_t>(value));
  if (lane == Lane::kF32) {
    return Constant(lane, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  }
  return Constant(lane, static_cast<std::uint64_t>(static_cast<std::int64_t>(value)));
}

Term Builder::Add(Op op, Lane lane, std::initializer_list<Term> args, std::uint64_t immediate) {
  Instruction instruction{.op = op, .lane = lane, .immediate = immediate};
  std::ranges::transform(args, instruction.args.begin(), &Term::id);
  return Intern(instruction);
}

Term Builder::Read(Op op, Lane lane, std::uint32_t place) {
  return Intern({.op = op, .lane = lane, .place = place});
}

void Builder::Effect(Op op, Term arg, std::uint32_t place, Term mask) {
  ENTABLE_ASSERT(HasEffect(op));
  code_.push_back({op, arg.lane(), {arg.id, mask.id, kNoValue}, place});
}

Program Builder::Finish(std::uint32_t first_free_slot) const {
  std::vector<ValueId> new_ids(code_.size(), kNoValue);  // any other value marks what is needed
  for (std::size_t i = code_.size(); i-- > 0;) {
    if (HasEffect(code_[i].op)) new_ids[i] = 0;
    if (new_ids[i] == kNoValue) continue;
    for (const ValueId arg : code_[i].args) {
      if (arg != kNoValue) new_ids[arg] = 0;
    }
  }
  Program program{.slots = first_free_slot};
  [[maybe_unused]] bool has_written = false;
  for (std::size_t i = 0; i < code_.size(); ++i) {
    if (new_ids[i] == kNoValue) continue;
    new_ids[i] = static_cast<ValueId>(program.code.size());
    Instruction& kept = program.code.emplace_back(code_[i]);
    for (ValueId& arg : kept.args) {
      if (arg != kNoValue) arg = new_ids[arg];
    }
    if (kept.op == Op::kConstant) kept.place = program.slots++;
    ENTABLE_ASSERT(!has_written || (kept.op != Op::kLoad && kept.op != Op::kGuard));
    has_written = has_written || kept.op >= Op::kCount;
  }
  return program;
}

Term Binary(Op op, Term a, Term b) {
  ENTABLE_ASSERT(a.lane() == b.lane());
  const bool minds_nan = IsFloating(a.lane()) && (op == Op::kMin || op == Op::kMax);
  if (op != Op::kSubtract && op != Op::kDivide && !minds_nan) Order(a, b);
  return a.builder->Add(op, a.lane(), {a, b});
}

Term Compare(Relation relation, Term a, Term b) {
  ENTABLE_ASSERT(a.lane() == b.lane() && a.lane() != Lane::kMask);
  ENTABLE_ASSERT(relation <= Relation::kLessOrEqual);
  if (const auto x = NumberOf(a), y = NumberOf(b); x && y) {
    return a.builder->Mask(relation == Relation::kEqual  ? *x == *y
                           : relation == Relation::kLess ? *x < *y
                                                         : *x <= *y);
  }
  if (relation == Relation::kEqual) Order(a, b);
  return a.builder->Add(Op::kCompare, Lane::kMask, {a, b}, static_cast<std::uint64_t>(relation));
}

Term operator/(Term a, Term b) {
  const std::optional<double> divisor = NumberOf(b);
  if (const auto dividend = NumberOf(a); dividend && divisor && a.lane() == Lane::kF64) {
    return Like(a, *dividend / *divisor);
  }
  int exponent = 0;
  const bool has_exact_inverse =
      divisor && std::abs(std::frexp(*divisor, &exponent)) == 0.5 && std::abs(exponent) < 100;
  return has_exact_inverse ? a * (1 / *divisor) : Binary(Op::kDivide, a, b);
}

Term operator-(Term a) {
  return IsFloating(a.lane()) ? Xor(a, a.builder->Constant(a.lane(), TopBit(a.lane())))
                              : Like(a, 0) - a;
}

Term And(Term a, Term b) {
  if (a.lane() == Lane::kMask) {
    if (IsNever(a) || IsAlways(b) || a.id == b.id) return a;
    if (IsNever(b) || IsAlways(a)) return b;
  }
  return Binary(Op::kAnd, a, b);
}

Term Or(Term a, Term b) {
  if (a.lane() == Lane::kMask) {
    if (IsAlways(a) || IsNever(b) || a.id == b.id) return a;
    if (IsAlways(b) || IsNever(a)) return b;
  }
  return Binary(Op::kOr, a, b);
}

Term Xor(Term a, Term b) {
  if (IsNever(a)) return b;
  return IsNever(b) ? a : Binary(Op::kXor, a, b);
}

Term Not(Term mask) {
  ENTABLE_ASSERT(mask.lane() == Lane::kMask);
  Builder& builder = *mask.builder;
  if (mask.constant()) return builder.Mask(IsNever(mask));
  const Instruction made_by = mask.instruction();
  const Term a{&builder, made_by.args[0]};
  const Term b{&builder, made_by.args[1]};
  if (made_by.op == Op::kXor && IsAlways(b)) return a;
  if (made_by.op != Op::kCompare) return Xor(mask, builder.Mask(true));
  constexpr auto kToOpposite = static_cast<std::uint64_t>(Relation::kNotEqual);
  return builder.Add(Op::kCompare, Lane::kMask, {a, b},
                     (made_by.immediate + kToOpposite) % (2 * kToOpposite));
}

Term Select(Term condition, Term yes, Term no) {
  ENTABLE_ASSERT(condition.lane() == Lane::kMask && yes.lane() == no.lane());
  if (IsAlways(condition) || yes.id == no.id) return yes;
  if (IsNever(condition)) return no;
  if (yes.lane() == Lane::kMask) {
    if (IsAlways(yes)) return Or(condition, no);
    if (IsAlways(no)) return Or(Not(condition), yes);
    return Or(And(condition, yes), And(Not(condition), no));
  }
  const Instruction made_by = condition.instruction();
  if (made_by.op == Op::kXor && IsAlways({yes.builder, made_by.args[1]})) {
    return Select(Not(condition), no, yes);
  }
  return yes.builder->Add(Op::kSelect, yes.lane(), {condition, yes, no});
}

Term Convert(Term x, Lane to) {
  const Lane from = x.lane();
  if (from == to) return x;
  ENTABLE_ASSERT(from == Lane::kI32 || to == Lane::kI32 || (IsFloating(from) && IsFloating(to)));
  Builder& builder = *x.builder;
  if (const auto number = NumberOf(x); number && (from == Lane::kI32 || to == Lane::kF64)) {
    return builder.Number(to, *number);
  }
  if (const auto bits = x.constant(); bits && from == Lane::kI64)
    return builder.Constant(to, *bits);
  const Instruction made_by = x.instruction();
  const bool was_widened =
      made_by.op == Op::kConvert && IsWide(from) && builder.at(made_by.args[0]).lane == to;
  return was_widened ? Term{&builder, made_by.args[0]} : builder.Add(Op::kConvert, to, {x});
}

Term BitCast(Term x, Lane to) {
  ENTABLE_ASSERT(IsWide(x.lane()) == IsWide(to));
  if (const auto bits = x.constant()) return x.builder->Constant(to, *bits);
  return x.lane() == to ? x : x.builder->Add(Op::kBitCast, to, {x});
}

Term Round(Term x, Rounding rounding) {
  if (const auto number = NumberOf(x); number && rounding == Rounding::kDown) {
    return Like(x, std::floor(*number));
  }
  return Unary(Op::kRound, x, static_cast<std::uint64_t>(rounding));
}

Term Sqrt(Term x) { return Unary(Op::kSqrt, x); }

Term KeepBits(Term x, std::uint64_t kept) {
  if (const auto bits = x.constant()) return x.builder->Constant(x.lane(), *bits & kept);
  return And(x, x.builder->Constant(x.lane(), kept));
}

Term ShiftLeft(Term x, int bits) { return bits == 0 ? x : Unary(Op::kShiftLeft, x, bits); }
Term ShiftRight(Term x, int bits) { return bits == 0 ? x : Unary(Op::kShiftRight, x, bits); }

Term ShiftRightSigned(Term x, int bits) {
  ENTABLE_ASSERT(x.lane() == Lane::kI32);
  return bits == 0 ? x : Unary(Op::kShiftRightSigned, x, bits);
}

Term Abs(Term x) { return KeepBits(x, TopBit(x.lane()) - 1); }
Term SignBitOf(Term x) { return KeepBits(x, TopBit(x.lane())); }

}  // namespace entable::internal::program
