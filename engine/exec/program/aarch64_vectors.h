// The operations of a program on NEON registers, for one turn of its loop.
//
// A turn takes 4 rows. So a value of 32 bits fills one register, and a wide one two. A mask has 32
// equal bits a row.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_AARCH64_VECTORS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_AARCH64_VECTORS_H_

#ifdef ENTABLE_ASMJIT

// Version 1.9 does not install a64.h.
#include <asmjit/arm/a64compiler.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/exec/program/program.h"

namespace entable::internal::program {

struct NeonValue {
  Lane lane = Lane::kMask;
  std::array<asmjit::a64::Vec, 2> part;

  std::size_t parts() const { return IsWide(lane) ? 2 : 1; }
};

class NeonVectors {
 public:
  using Vec = asmjit::a64::Vec;

  explicit NeonVectors(asmjit::a64::Compiler& compiler) : cc_(compiler) {}

  // For any operation but those that touch a stream or a slot, or have an effect.
  NeonValue Compute(const Instruction& instruction, std::array<const NeonValue*, 3> args);

  // The register as cells of the lane's width.
  static Vec As(Lane lane, const Vec& bits) { return IsWide(lane) ? bits.d2() : bits.s4(); }
  Vec NewVec() { return cc_.newVecQ(); }
  Vec Repeated(Lane lane, std::uint64_t bits);
  // The rows of `mask` that are in a part of a value of this lane.
  Vec MaskFor(const NeonValue& mask, Lane lane, std::size_t part);
  // For the operations whose arguments and result are of one lane.
  Vec Arithmetic(Op op, Lane lane, const Vec& a, const Vec& b);

 private:
  Vec Do(asmjit::InstId id, Lane lane, const Vec& a, const asmjit::Operand& b = {});
  Vec OnBits(asmjit::InstId id, const Vec& a, const Vec& b);
  Vec Blend(const Vec& mask, const Vec& yes, const Vec& no);
  Vec Less(Lane lane, const Vec& a, const Vec& b);
  Vec LowerHalves(const std::array<Vec, 2>& wide);
  Vec MultiplyWide(const Vec& a, const Vec& b);
  Vec MultiplyHalves(asmjit::InstId id, const Vec& a, const Vec& b);
  Vec MultiplyHigh(const Vec& a, const Vec& b);
  Vec OfImmediate(const Instruction& instruction, const Vec& a);
  NeonValue Comparison(Relation relation, const NeonValue& a, const NeonValue& b);
  NeonValue Conversion(const NeonValue& from, Lane to);
  Vec Truncated(const NeonValue& from);

  asmjit::a64::Compiler& cc_;
};

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_AARCH64_VECTORS_H_
