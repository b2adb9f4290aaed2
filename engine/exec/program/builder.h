// Writes a Program. An instruction that is asked for twice is made once, logic on constants is
// folded, and Finish drops whatever no effect needs. Each instruction costs one hash lookup.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_BUILDER_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/exec/program/program.h"

namespace entable::internal::program {

class Builder;

// A value of a program that is being built. Operators on it add instructions.
struct Term {
  Builder* builder = nullptr;
  ValueId id = kNoValue;

  // A copy, since the code moves as it grows.
  Instruction instruction() const;
  Lane lane() const { return instruction().lane; }
  // Its bits, if it is a constant.
  std::optional<std::uint64_t> constant() const;
};

class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Term Constant(Lane lane, std::uint64_t bits);
  Term Mask(bool value) { return Constant(Lane::kMask, value ? ~std::uint64_t{0} : 0); }
  Term Number(Lane lane, double value);
  Term Add(Op op, Lane lane, std::initializer_list<Term> args, std::uint64_t immediate = 0);
  // kUniform or kLoad.
  Term Read(Op op, Lane lane, std::uint32_t place);
  void Effect(Op op, Term arg, std::uint32_t place = 0, Term mask = {});

  std::size_t size() const { return code_.size(); }
  const Instruction& at(ValueId id) const { return code_[id]; }
  // The constants take the slots from `first_free_slot` on.
  Program Finish(std::uint32_t first_free_slot) const;

 private:
  struct Hash {
    std::size_t operator()(const Instruction& instruction) const;
  };

  Term Intern(const Instruction& instruction);

  std::vector<Instruction> code_;
  std::unordered_map<Instruction, ValueId, Hash> known_;
};

// A constant in the lane of `other`.
inline Term Like(Term other, double constant) {
  return other.builder->Number(other.lane(), constant);
}

// Both sides are of one lane.
Term Binary(Op op, Term a, Term b);
Term Compare(Relation relation, Term a, Term b);

inline Term operator+(Term a, Term b) { return Binary(Op::kAdd, a, b); }
inline Term operator-(Term a, Term b) { return Binary(Op::kSubtract, a, b); }
inline Term operator*(Term a, Term b) { return Binary(Op::kMultiply, a, b); }
inline Term Min(Term a, Term b) { return Binary(Op::kMin, a, b); }
inline Term Max(Term a, Term b) { return Binary(Op::kMax, a, b); }
Term operator/(Term a, Term b);
Term operator-(Term a);
inline Term operator==(Term a, Term b) { return Compare(Relation::kEqual, a, b); }
inline Term operator<(Term a, Term b) { return Compare(Relation::kLess, a, b); }
inline Term operator<=(Term a, Term b) { return Compare(Relation::kLessOrEqual, a, b); }
inline Term operator>(Term a, Term b) { return b < a; }
inline Term operator>=(Term a, Term b) { return b <= a; }

inline Term operator+(Term a, double b) { return a + Like(a, b); }
inline Term operator-(Term a, double b) { return a - Like(a, b); }
inline Term operator*(Term a, double b) { return a * Like(a, b); }
inline Term operator/(Term a, double b) { return a / Like(a, b); }
inline Term operator==(Term a, double b) { return a == Like(a, b); }
inline Term operator<(Term a, double b) { return a < Like(a, b); }
inline Term operator<=(Term a, double b) { return a <= Like(a, b); }
inline Term operator>(Term a, double b) { return a > Like(a, b); }
inline Term operator>=(Term a, double b) { return a >= Like(a, b); }

Term And(Term a, Term b);
Term Or(Term a, Term b);
Term Xor(Term a, Term b);
Term Not(Term mask);
// Whether the mask is a constant that holds no row, or every row.
inline bool IsNever(Term mask) { return mask.constant() == std::uint64_t{0}; }
inline bool IsAlways(Term mask) { return mask.constant().value_or(0) != 0; }

// The values may be masks.
Term Select(Term condition, Term yes, Term no);
inline Term Select(Term condition, double yes, Term no) {
  return Select(condition, Like(no, yes), no);
}
inline Term Select(Term condition, Term yes, double no) {
  return Select(condition, yes, Like(yes, no));
}
// Of lane kF64.
inline Term Select(Term condition, double yes, double no) {
  return Select(condition, yes, condition.builder->Number(Lane::kF64, no));
}

Term Convert(Term x, Lane to);
Term BitCast(Term x, Lane to);
Term Round(Term x, Rounding rounding);
inline Term Floor(Term x) { return Round(x, Rounding::kDown); }
Term Sqrt(Term x);
Term KeepBits(Term x, std::uint64_t kept);
Term ShiftLeft(Term x, int bits);
Term ShiftRight(Term x, int bits);
Term ShiftRightSigned(Term x, int bits);
// These two are of floats.
Term Abs(Term x);
Term SignBitOf(Term x);

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_BUILDER_H_
