#include "engine/exec/program/x86_vectors.h"

#ifdef ENTABLE_ASMJIT

#include "common/assert.h"

namespace entable::internal::program {
namespace {

using asmjit::Imm;
using asmjit::InstId;
using asmjit::x86::KReg;
namespace inst = asmjit::x86::Inst;

InstId ByLane(Lane lane, InstId i32, InstId i64, InstId f32, InstId f64) {
  return lane == Lane::kI64 ? i64 : lane == Lane::kF32 ? f32 : lane == Lane::kF64 ? f64 : i32;
}

InstId ByWidth(Lane lane, InstId narrow, InstId wide) { return IsWide(lane) ? wide : narrow; }

}  // namespace

X86Value X86Vectors::Compute(const Instruction& instruction, std::array<X86Value*, 3> args) {
  const auto [a, b, c] = args;
  const Op op = instruction.op;
  if (op == Op::kConvert) return Conversion(*a, instruction.lane);
  if (op == Op::kBitCast) return {instruction.lane, a->narrow, a->wide};
  X86Value result{.lane = instruction.lane};
  if (op == Op::kCompare) {
    for (std::size_t i = 0; i < a->parts(); ++i) {
      (IsWide(a->lane) ? result.wide[i] : result.narrow) =
          Comparison(static_cast<Relation>(instruction.immediate), a->lane, a->part(i), b->part(i));
    }
    return result;
  }
  if (result.lane == Lane::kMask) return MaskLogic(op, *a, *b);
  for (std::size_t i = 0; i < result.parts(); ++i) {
    if (op == Op::kSelect) {
      result.part(i) = Blend(result.lane, MaskFor(*a, result.lane, i), b->part(i), c->part(i));
    } else {
      result.part(i) = Arithmetic(instruction, a->part(i), b == nullptr ? Operand() : b->part(i));
    }
  }
  return result;
}

X86Vectors::Vec X86Vectors::InRegister(const Operand& operand) {
  if (operand.isReg()) return operand.as<Vec>();
  const Vec loaded = NewVec();
  cc_.emit(inst::kIdVmovups, loaded, operand);
  return loaded;
}

X86Vectors::Vec X86Vectors::Do(InstId id, const Operand& a, const Operand& b) {
  const Vec first = InRegister(a);
  const Vec result = NewVec();
  cc_.emit(id, result, first, b);
  return result;
}

asmjit::x86::Mem X86Vectors::Repeated(std::uint8_t byte) {
  std::array<std::uint8_t, 32> bytes{};
  bytes.fill(byte);
  return cc_.newConst(asmjit::ConstPoolScope::kLocal, bytes.data(), avx512_ ? 16 : 32);
}

X86Vectors::Operand X86Vectors::Narrow(X86Value& mask) {
  if (mask.narrow.isMem() && avx512_) {
    asmjit::x86::Mem bits = mask.narrow.as<asmjit::x86::Mem>();
    bits.setSize(2);
    const KReg loaded = cc_.newKw();
    cc_.kmovw(loaded, bits);
    return loaded;
  }
  if (mask.narrow.isMem()) return InRegister(mask.narrow);
  if (mask.narrow.isReg()) return mask.narrow;
  if (!avx512_) return mask.narrow = LowerHalves(mask.wide);
  mask.narrow = cc_.newKw();
  cc_.emit(inst::kIdKunpckbw, mask.narrow, mask.wide[1], mask.wide[0]);
  return mask.narrow;
}

X86Vectors::Operand X86Vectors::Wide(X86Value& mask, std::size_t part) {
  if (mask.narrow.isMem()) return Narrow(mask);  // all its rows are alike
  if (mask.wide[0].isNone() && avx512_) {
    mask.wide = {mask.narrow, cc_.newKw()};
    cc_.emit(inst::kIdKshiftrw, mask.wide[1], mask.narrow, Imm(8));
  } else if (mask.wide[0].isNone()) {
    mask.wide = Widen(inst::kIdVpmovsxdq, mask.narrow);
  }
  return mask.wide[part];
}

X86Vectors::Operand X86Vectors::Logic(Op op, const Operand& a, const Operand& b, bool of_masks) {
  ENTABLE_ASSERT(op == Op::kAnd || op == Op::kOr || op == Op::kXor);
  const auto by_op = [op](InstId and_id, InstId or_id, InstId xor_id) {
    return op == Op::kAnd ? and_id : op == Op::kOr ? or_id : xor_id;
  };
  if (!of_masks || !avx512_)
    return Do(by_op(inst::kIdVandps, inst::kIdVorps, inst::kIdVxorps), a, b);
  const KReg result = cc_.newKw();
  cc_.emit(by_op(inst::kIdKandw, inst::kIdKorw, inst::kIdKxorw), result, a, b);
  return result;
}

X86Value X86Vectors::MaskLogic(Op op, X86Value& a, X86Value& b) {
  const auto is_narrow = [](const X86Value& mask) { return mask.narrow.isReg(); };
  X86Value result;
  if (is_narrow(a) || is_narrow(b) || (a.narrow.isMem() && b.narrow.isMem())) {
    result.narrow = Logic(op, Narrow(a), Narrow(b), true);
  } else {
    for (std::size_t i = 0; i < 2; ++i) result.wide[i] = Logic(op, Wide(a, i), Wide(b, i), true);
  }
  return result;
}

X86Vectors::Vec X86Vectors::Blend(Lane lane, const Operand& mask, const Operand& yes,
                                  const Operand& no) {
  const Vec result = NewVec();
  if (avx512_) {
    // Not vblendm: asmjit takes its result for an input, which would then live through the loop.
    cc_.emit(inst::kIdVmovups, result, no);
    cc_.k(mask.as<KReg>()).emit(ByWidth(lane, inst::kIdVmovups, inst::kIdVmovupd), result, yes);
  } else {
    cc_.emit(inst::kIdVblendvps, result, InRegister(no), yes, mask);
  }
  return result;
}

void X86Vectors::Accumulate(Op op, Lane lane, const Vec& total, const Operand& value,
                            const Operand& mask) {
  using namespace inst;  // NOLINT(google-build-using-namespace): a table of mnemonics
  const InstId id = op == Op::kAdd   ? ByLane(lane, kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd)
                    : op == Op::kMin ? ByWidth(lane, kIdVpminsd, kIdVpminsq)
                                     : ByWidth(lane, kIdVpmaxsd, kIdVpmaxsq);
  if (avx512_ || (mask.isNone() && (op == Op::kAdd || !IsWide(lane)))) {
    if (!mask.isNone()) cc_.k(mask.as<KReg>());
    cc_.emit(id, total, total, value);
  } else if (op == Op::kAdd) {
    cc_.emit(id, total, total, Do(kIdVandps, mask, value));
  } else {
    const Vec next = Extreme(op, lane, total, value);
    cc_.vmovaps(total, mask.isNone() ? next : Blend(lane, mask, next, total));
  }
}

X86Vectors::Vec X86Vectors::Extreme(Op op, Lane lane, const Operand& a, const Operand& b) {
  const bool least = op == Op::kMin;
  if (lane == Lane::kI64 && !avx512_) {
    return Blend(lane, Do(inst::kIdVpcmpgtq, a, b), least ? b : a, least ? a : b);
  }
  return Do(
      least ? ByLane(lane, inst::kIdVpminsd, inst::kIdVpminsq, inst::kIdVminps, inst::kIdVminpd)
            : ByLane(lane, inst::kIdVpmaxsd, inst::kIdVpmaxsq, inst::kIdVmaxps, inst::kIdVmaxpd),
      a, b);
}

X86Vectors::Vec X86Vectors::Arithmetic(const Instruction& instruction, const Operand& a,
                                       const Operand& b) {
  using namespace inst;  // NOLINT(google-build-using-namespace): a table of mnemonics
  const Lane lane = instruction.lane;
  const Imm immediate(instruction.immediate);
  switch (instruction.op) {
    case Op::kAdd:
      return Do(ByLane(lane, kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd), a, b);
    case Op::kSubtract:
      return Do(ByLane(lane, kIdVpsubd, kIdVpsubq, kIdVsubps, kIdVsubpd), a, b);
    case Op::kMultiply:
      if (lane == Lane::kI64 && !avx512_) return MultiplyWide(a, b);
      return Do(ByLane(lane, kIdVpmulld, kIdVpmullq, kIdVmulps, kIdVmulpd), a, b);
    case Op::kDivide:
      return Do(ByWidth(lane, kIdVdivps, kIdVdivpd), a, b);
    case Op::kSqrt: {
      const Vec root = NewVec();
      cc_.emit(ByWidth(lane, kIdVsqrtps, kIdVsqrtpd), root, a);
      return root;
    }
    case Op::kRound:  // Rounding is in the order of these instructions
      return Do(avx512_ ? ByWidth(lane, kIdVrndscaleps, kIdVrndscalepd)
                        : ByWidth(lane, kIdVroundps, kIdVroundpd),
                a, immediate);
    case Op::kMin:
    case Op::kMax:
      return Extreme(instruction.op, lane, a, b);
    case Op::kMultiplyHigh:
      return MultiplyHigh(a, b);
    case Op::kMultiplyHalves:
      return Do(kIdVpmuldq, a, b);
    case Op::kShiftLeft:
      return Do(ByWidth(lane, kIdVpslld, kIdVpsllq), a, immediate);
    case Op::kShiftRight:
      return Do(ByWidth(lane, kIdVpsrld, kIdVpsrlq), a, immediate);
    case Op::kShiftRightSigned:
      return Do(kIdVpsrad, a, immediate);
    default:
      return Logic(instruction.op, a, b, false).as<Vec>();
  }
}

X86Vectors::Vec X86Vectors::MultiplyWide(const Operand& a, const Operand& b) {
  const auto upper_times = [&](const Operand& x, const Operand& y) {
    return Do(inst::kIdVpmuludq, Do(inst::kIdVpsrlq, x, Imm(32)), y);
  };
  const Vec cross = Do(inst::kIdVpaddq, upper_times(a, b), upper_times(b, a));
  return Do(inst::kIdVpaddq, Do(inst::kIdVpsllq, cross, Imm(32)), Do(inst::kIdVpmuludq, a, b));
}

X86Vectors::Vec X86Vectors::MultiplyHigh(const Operand& a, const Operand& b) {
  const auto odd_rows = [&](const Operand& x) {
    return x.isMem() ? x : Operand(Do(inst::kIdVpsrlq, x, Imm(32)));
  };
  const Vec even = Do(inst::kIdVpmuldq, a, b);
  const Vec odd = Do(inst::kIdVpmuldq, odd_rows(a), odd_rows(b));
  const Vec uppers = NewVec();
  cc_.emit(inst::kIdVshufps, uppers, even, odd, Imm(0b11'01'11'01));
  return Do(inst::kIdVpshufd, uppers, Imm(0b11'01'10'00));
}

X86Vectors::Operand X86Vectors::Comparison(Relation relation, Lane lane, const Operand& a,
                                           const Operand& b) {
  using enum Relation;
  if (avx512_ || IsFloating(lane)) {
    constexpr std::array<int, 6> kPredicates = {0, 1, 2, 4, 5, 6};
    const Vec first = InRegister(a);
    const Operand result = avx512_ ? Operand(cc_.newKw()) : Operand(NewVec());
    cc_.emit(ByLane(lane, inst::kIdVpcmpd, inst::kIdVpcmpq, inst::kIdVcmpps, inst::kIdVcmppd),
             result, first, b, Imm(kPredicates[static_cast<std::size_t>(relation)]));
    return result;
  }
  const bool tests_equality = relation == kEqual || relation == kNotEqual;
  const bool swaps = relation == kLess || relation == kNotLess;
  const Vec result = Do(tests_equality ? ByWidth(lane, inst::kIdVpcmpeqd, inst::kIdVpcmpeqq)
                                       : ByWidth(lane, inst::kIdVpcmpgtd, inst::kIdVpcmpgtq),
                        swaps ? b : a, swaps ? a : b);
  const bool inverts = relation == kNotEqual || relation == kNotLess || relation == kLessOrEqual;
  return inverts ? Do(inst::kIdVxorps, result, Repeated(0xFF)) : result;
}

X86Value X86Vectors::Conversion(X86Value& from, Lane to) {
  X86Value result{.lane = to};
  if (IsWide(to)) {
    result.wide = Widen(to == Lane::kI64          ? inst::kIdVpmovsxdq
                        : from.lane == Lane::kI32 ? inst::kIdVcvtdq2pd
                                                  : inst::kIdVcvtps2pd,
                        from.narrow);
  } else if (from.lane == Lane::kI64) {
    result.narrow = LowerHalves(from.wide);
  } else if (from.lane == Lane::kF64) {
    result.narrow = Shrink(to == Lane::kI32 ? inst::kIdVcvttpd2dq : inst::kIdVcvtpd2ps, from.wide);
  } else {
    result.narrow = NewVec();
    cc_.emit(to == Lane::kI32 ? inst::kIdVcvttps2dq : inst::kIdVcvtdq2ps, result.narrow,
             from.narrow);
  }
  return result;
}

std::array<X86Vectors::Operand, 2> X86Vectors::Widen(InstId id, const Operand& narrow) {
  const Vec whole = InRegister(narrow);
  const Vec upper = NewVec();
  cc_.emit(avx512_ ? inst::kIdVextractf64x4 : inst::kIdVextractf128, HalfOf(upper), whole, Imm(1));
  std::array<Operand, 2> wide = {NewVec(), NewVec()};
  cc_.emit(id, wide[0], HalfOf(whole));
  cc_.emit(id, wide[1], HalfOf(upper));
  return wide;
}

X86Vectors::Vec X86Vectors::Shrink(InstId id, const std::array<Operand, 2>& wide) {
  const std::array halves = {NewVec(), NewVec()};
  for (std::size_t i = 0; i < 2; ++i) cc_.emit(id, HalfOf(halves[i]), InRegister(wide[i]));
  const Vec whole = NewVec();
  cc_.emit(avx512_ ? inst::kIdVinsertf64x4 : inst::kIdVinsertf128, whole, halves[0],
           HalfOf(halves[1]), Imm(1));
  return whole;
}

X86Vectors::Vec X86Vectors::LowerHalves(const std::array<Operand, 2>& wide) {
  const Vec first = InRegister(wide[0]);
  const Vec mixed = NewVec();
  cc_.emit(inst::kIdVshufps, mixed, first, wide[1], Imm(0b10'00'10'00));
  if (!avx512_) return Do(inst::kIdVpermpd, mixed, Imm(0b11'01'10'00));
  constexpr std::array<std::uint64_t, 8> kOrder = {0, 2, 4, 6, 1, 3, 5, 7};
  return Do(inst::kIdVpermpd,
            cc_.newConst(asmjit::ConstPoolScope::kLocal, kOrder.data(), sizeof kOrder), mixed);
}

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
