// The operations of a program on x86 registers, for one turn of its loop.
//
// A turn takes 8 rows with AVX2 and 16 with AVX-512. So a value of 32 bits fills one register, and
// a wide one two. A mask is in a mask register with AVX-512, and else a vector of equal bits. It
// has a form for either width, and each is made from the other when first needed.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_X86_VECTORS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_X86_VECTORS_H_

#ifdef ENTABLE_ASMJIT

#include <asmjit/x86.h>

#include <array>
#include <cstddef>

#include "engine/exec/program/program.h"

namespace entable::internal::program {

// Each part is a register, memory, or none.
struct X86Value {
  Lane lane = Lane::kMask;
  asmjit::Operand narrow;
  std::array<asmjit::Operand, 2> wide;

  asmjit::Operand& part(std::size_t i) { return IsWide(lane) ? wide[i] : narrow; }
  std::size_t parts() const { return IsWide(lane) ? 2 : 1; }
};

class X86Vectors {
 public:
  using Operand = asmjit::Operand;
  using Vec = asmjit::x86::Vec;

  X86Vectors(asmjit::x86::Compiler& compiler, bool avx512) : cc_(compiler), avx512_(avx512) {}

  // For any operation but those that touch a stream or a slot, or have an effect.
  X86Value Compute(const Instruction& instruction, std::array<X86Value*, 3> args);

  Vec NewVec() { return avx512_ ? Vec(cc_.newZmm()) : Vec(cc_.newYmm()); }
  Vec InRegister(const Operand& operand);
  Vec Do(asmjit::InstId id, const Operand& a, const Operand& b);
  // A vector of which every byte is `byte`.
  asmjit::x86::Mem Repeated(std::uint8_t byte);

  // The forms of a mask, in registers.
  Operand Narrow(X86Value& mask);
  Operand Wide(X86Value& mask, std::size_t part);
  Operand MaskFor(X86Value& mask, Lane lane, std::size_t part) {
    return IsWide(lane) ? Wide(mask, part) : Narrow(mask);
  }

  Operand Logic(Op op, const Operand& a, const Operand& b, bool of_masks);
  Vec Blend(Lane lane, const Operand& mask, const Operand& yes, const Operand& no);
  // In place, for the rows of `mask`, which may be none for all. kAdd, or an extreme of integers.
  void Accumulate(Op op, Lane lane, const Vec& total, const Operand& value, const Operand& mask);

 private:
  Vec Extreme(Op op, Lane lane, const Operand& a, const Operand& b);
  Vec Arithmetic(const Instruction& instruction, const Operand& a, const Operand& b);
  Vec MultiplyWide(const Operand& a, const Operand& b);
  Vec MultiplyHigh(const Operand& a, const Operand& b);
  Operand Comparison(Relation relation, Lane lane, const Operand& a, const Operand& b);
  X86Value Conversion(X86Value& from, Lane to);
  X86Value MaskLogic(Op op, X86Value& a, X86Value& b);

  Vec HalfOf(const Vec& whole) const { return avx512_ ? Vec(whole.ymm()) : Vec(whole.xmm()); }
  // `id` makes a whole register of a half, or a half of a whole one.
  std::array<Operand, 2> Widen(asmjit::InstId id, const Operand& narrow);
  Vec Shrink(asmjit::InstId id, const std::array<Operand, 2>& wide);
  Vec LowerHalves(const std::array<Operand, 2>& wide);

  asmjit::x86::Compiler& cc_;
  const bool avx512_;
};

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_X86_VECTORS_H_
