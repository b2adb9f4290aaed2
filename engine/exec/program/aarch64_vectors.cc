#include "engine/exec/program/aarch64_vectors.h"

#ifdef ENTABLE_ASMJIT

#include <bit>

#include "common/assert.h"

namespace entable::internal::program {

using Neon = asmjit::a64::Inst;

NeonValue NeonVectors::Compute(const Instruction& instruction,
                               std::array<const NeonValue*, 3> args) {
  const auto [a, b, c] = args;
  const Op op = instruction.op;
  if (op == Op::kConvert) return Conversion(*a, instruction.lane);
  if (op == Op::kBitCast) return {instruction.lane, a->part};
  if (op == Op::kCompare) return Comparison(static_cast<Relation>(instruction.immediate), *a, *b);
  NeonValue result{.lane = instruction.lane};
  for (std::size_t i = 0; i < result.parts(); ++i) {
    if (op == Op::kSelect) {
      result.part[i] = Blend(MaskFor(*a, result.lane, i), b->part[i], c->part[i]);
    } else if (b == nullptr) {
      result.part[i] = OfImmediate(instruction, a->part[i]);
    } else {
      result.part[i] = Arithmetic(op, result.lane, a->part[i], b->part[i]);
    }
  }
  return result;
}

NeonVectors::Vec NeonVectors::Repeated(Lane lane, std::uint64_t bits) {
  const asmjit::a64::Gp word = cc_.newUInt64();
  cc_.mov(word, bits);
  const Vec result = NewVec();
  cc_.dup(As(lane, result), IsWide(lane) ? word : asmjit::a64::Gp(word.w()));
  return result;
}

NeonVectors::Vec NeonVectors::MaskFor(const NeonValue& mask, Lane lane, std::size_t part) {
  const Vec& rows = mask.part[0];
  if (!IsWide(lane)) return rows;
  return Do(part == 0 ? Neon::kIdZip1_v : Neon::kIdZip2_v, Lane::kMask, rows, rows);
}

NeonVectors::Vec NeonVectors::Do(asmjit::InstId id, Lane lane, const Vec& a,
                                 const asmjit::Operand& b) {
  const Vec result = NewVec();
  if (b.isNone()) {
    cc_.emit(id, As(lane, result), As(lane, a));
  } else if (b.isReg()) {
    cc_.emit(id, As(lane, result), As(lane, a), As(lane, b.as<Vec>()));
  } else {
    cc_.emit(id, As(lane, result), As(lane, a), b);
  }
  return result;
}

NeonVectors::Vec NeonVectors::OnBits(asmjit::InstId id, const Vec& a, const Vec& b) {
  const Vec result = NewVec();
  cc_.emit(id, result.b16(), a.b16(), b.b16());
  return result;
}

NeonVectors::Vec NeonVectors::Blend(const Vec& mask, const Vec& yes, const Vec& no) {
  const Vec result = NewVec();
  cc_.mov(result.b16(), mask.b16());
  cc_.bsl(result.b16(), yes.b16(), no.b16());
  return result;
}

NeonVectors::Vec NeonVectors::Less(Lane lane, const Vec& a, const Vec& b) {
  return Do(IsFloating(lane) ? Neon::kIdFcmgt_v : Neon::kIdCmgt_v, lane, b, a);
}

NeonVectors::Vec NeonVectors::LowerHalves(const std::array<Vec, 2>& wide) {
  return Do(Neon::kIdUzp1_v, Lane::kI32, wide[0], wide[1]);
}

NeonVectors::Vec NeonVectors::Arithmetic(Op op, Lane lane, const Vec& a, const Vec& b) {
  const bool floats = IsFloating(lane);
  switch (op) {
    case Op::kAdd:
      return Do(floats ? Neon::kIdFadd_v : Neon::kIdAdd_v, lane, a, b);
    case Op::kSubtract:
      return Do(floats ? Neon::kIdFsub_v : Neon::kIdSub_v, lane, a, b);
    case Op::kMultiply:
      if (lane == Lane::kI64) return MultiplyWide(a, b);
      return Do(floats ? Neon::kIdFmul_v : Neon::kIdMul_v, lane, a, b);
    case Op::kDivide:
      return Do(Neon::kIdFdiv_v, lane, a, b);
    // Not fmin and fmax, which choose otherwise between zeros and with a NaN.
    case Op::kMin:
      return lane == Lane::kI32 ? Do(Neon::kIdSmin_v, lane, a, b) : Blend(Less(lane, a, b), a, b);
    case Op::kMax:
      return lane == Lane::kI32 ? Do(Neon::kIdSmax_v, lane, a, b) : Blend(Less(lane, b, a), a, b);
    case Op::kMultiplyHigh:
      return MultiplyHigh(a, b);
    case Op::kMultiplyHalves:
      return MultiplyHalves(Neon::kIdSmull_v, a, b);
    case Op::kAnd:
      return OnBits(Neon::kIdAnd_v, a, b);
    case Op::kOr:
      return OnBits(Neon::kIdOrr_v, a, b);
    default:
      ENTABLE_ASSERT(op == Op::kXor);
      return OnBits(Neon::kIdEor_v, a, b);
  }
}

NeonVectors::Vec NeonVectors::OfImmediate(const Instruction& instruction, const Vec& a) {
  constexpr std::array<asmjit::InstId, 4> kRoundings = {Neon::kIdFrintn_v, Neon::kIdFrintm_v,
                                                        Neon::kIdFrintp_v, Neon::kIdFrintz_v};
  const Lane lane = instruction.lane;
  const asmjit::Imm bits(instruction.immediate);
  switch (instruction.op) {
    case Op::kSqrt:
      return Do(Neon::kIdFsqrt_v, lane, a);
    case Op::kRound:
      return Do(kRoundings[instruction.immediate], lane, a);
    case Op::kShiftLeft:
      return Do(Neon::kIdShl_v, lane, a, bits);
    case Op::kShiftRight:
      return Do(Neon::kIdUshr_v, lane, a, bits);
    default:
      ENTABLE_ASSERT(instruction.op == Op::kShiftRightSigned);
      return Do(Neon::kIdSshr_v, lane, a, bits);
  }
}

NeonVectors::Vec NeonVectors::MultiplyHalves(asmjit::InstId id, const Vec& a, const Vec& b) {
  const Vec first = LowerHalves({a, a});
  const Vec second = LowerHalves({b, b});
  const Vec product = NewVec();
  cc_.emit(id, product.d2(), first.s2(), second.s2());
  return product;
}

NeonVectors::Vec NeonVectors::MultiplyWide(const Vec& a, const Vec& b) {
  const Vec crossed = Do(Neon::kIdMul_v, Lane::kI32, a, Do(Neon::kIdRev64_v, Lane::kI32, b));
  const Vec cross = NewVec();
  cc_.uaddlp(cross.d2(), crossed.s4());
  const Vec upper = Do(Neon::kIdShl_v, Lane::kI64, cross, asmjit::Imm(32));
  return Do(Neon::kIdAdd_v, Lane::kI64, upper, MultiplyHalves(Neon::kIdUmull_v, a, b));
}

NeonVectors::Vec NeonVectors::MultiplyHigh(const Vec& a, const Vec& b) {
  const Vec first = NewVec();
  const Vec second = NewVec();
  cc_.smull(first.d2(), a.s2(), b.s2());
  cc_.smull2(second.d2(), a.s4(), b.s4());
  return Do(Neon::kIdUzp2_v, Lane::kI32, first, second);
}

NeonValue NeonVectors::Comparison(Relation relation, const NeonValue& a, const NeonValue& b) {
  constexpr std::array<asmjit::InstId, 3> kOfIntegers = {Neon::kIdCmeq_v, Neon::kIdCmgt_v,
                                                         Neon::kIdCmge_v};
  constexpr std::array<asmjit::InstId, 3> kOfFloats = {Neon::kIdFcmeq_v, Neon::kIdFcmgt_v,
                                                       Neon::kIdFcmge_v};
  const auto number = static_cast<std::size_t>(relation);
  const asmjit::InstId id = (IsFloating(a.lane) ? kOfFloats : kOfIntegers)[number % 3];
  std::array<Vec, 2> parts;
  for (std::size_t i = 0; i < a.parts(); ++i) parts[i] = Do(id, a.lane, b.part[i], a.part[i]);
  const Vec mask = IsWide(a.lane) ? LowerHalves(parts) : parts[0];
  if (relation < Relation::kNotEqual) return {Lane::kMask, {mask}};
  const Vec opposite = NewVec();
  cc_.mvn(opposite.b16(), mask.b16());
  return {Lane::kMask, {opposite}};
}

// fcvtzs gives the nearest that fits, and 0 for a NaN.
NeonVectors::Vec NeonVectors::Truncated(const NeonValue& from) {
  const Lane lane = from.lane;
  const Vec limit = Repeated(lane, IsWide(lane) ? std::bit_cast<std::uint64_t>(0x1p31)
                                                : std::bit_cast<std::uint32_t>(0x1p31F));
  const Vec least = Repeated(lane, 0x8000'0000);
  std::array<Vec, 2> parts;
  for (std::size_t i = 0; i < from.parts(); ++i) {
    const Vec fits = Do(Neon::kIdFacgt_v, lane, limit, from.part[i]);
    parts[i] = Blend(fits, Do(Neon::kIdFcvtzs_v, lane, from.part[i]), least);
  }
  return IsWide(lane) ? LowerHalves(parts) : parts[0];
}

NeonValue NeonVectors::Conversion(const NeonValue& from, Lane to) {
  const Vec& first = from.part[0];
  if (to == Lane::kI32) {
    return {to, {IsFloating(from.lane) ? Truncated(from) : LowerHalves(from.part)}};
  }
  if (to == Lane::kF32 && from.lane == Lane::kI32) return {to, {Do(Neon::kIdScvtf_v, to, first)}};
  NeonValue result{to, {NewVec(), NewVec()}};
  auto& [lower, upper] = result.part;
  if (to == Lane::kF32) {
    cc_.fcvtn(lower.s2(), first.d2());
    cc_.fcvtn2(lower.s4(), from.part[1].d2());
  } else if (from.lane == Lane::kF32) {
    cc_.fcvtl(lower.d2(), first.s2());
    cc_.fcvtl2(upper.d2(), first.s4());
  } else {
    cc_.sxtl(lower.d2(), first.s2());
    cc_.sxtl2(upper.d2(), first.s4());
    if (to == Lane::kF64) {
      for (Vec& part : result.part) part = Do(Neon::kIdScvtf_v, to, part);
    }
  }
  return result;
}

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
