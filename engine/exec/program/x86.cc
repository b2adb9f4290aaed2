// The function has three parts: what is the same for all rows, the loop over whole turns, and a
// masked loop for the rows that are left. That one touches no memory beyond the last row.
#include "engine/exec/program/x86.h"

#ifdef ENTABLE_ASMJIT

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <vector>

#include "common/limits.h"
#include "engine/exec/program/invariants.h"
#include "engine/exec/program/x86_vectors.h"

namespace entable::internal::program {
namespace {

namespace x86 = asmjit::x86;

class X86Loop {
 public:
  X86Loop(const Program& program, bool avx512, asmjit::CodeHolder& code)
      : code_(program.code),
        avx512_(avx512),
        vector_bytes_(avx512 ? 64 : 32),
        rows_of_turn_(vector_bytes_ / 4),
        cc_(&code),
        vectors_(cc_, avx512),
        is_invariant_(FindInvariants(program)) {}

  void Generate() {
    Enter();
    const std::vector<X86Value> invariants = values_[0];
    const asmjit::Label rest = cc_.newLabel();
    values_.assign(TurnsAtOnce(), invariants);
    const int stride = rows_of_turn_ * static_cast<int>(values_.size());
    const x86::Gp whole = cc_.newUInt64();
    cc_.mov(whole, rows_);
    if (avx512_) {
      // Nothing worth fetching lies past a page that is not full, and these masks cost little.
      const x86::Gp shorter = cc_.newUInt64();
      cc_.lea(shorter, x86::ptr(rows_, -kBytesFetchedAhead / 4));
      cc_.cmp(rows_, kBatchRows);
      cc_.cmovb(whole, shorter);
    }
    cc_.and_(whole, -stride);
    cc_.jle(rest);
    cc_.align(asmjit::AlignMode::kCode, 32);
    Loop(stride, whole);

    cc_.bind(rest);
    cc_.cmp(row_, rows_);
    cc_.jae(done_);
    values_.assign(1, invariants);
    last_rows_.emplace();
    Loop(rows_of_turn_, rows_);
    cc_.mov(row_, rows_);
    Leave();
  }

 private:
  // The CPU's own prefetcher starts afresh at each 4 KB, and a column's page is only a few of
  // those.
  static constexpr int kBytesFetchedAhead = 1024;

  // The CPU cannot see past a long chain of operations to the next turn, and a short loop is mostly
  // its counting and its tests. So two go side by side, where there are registers enough.
  std::size_t TurnsAtOnce() const {
    constexpr std::size_t kLongChain = 16;
    std::vector<std::size_t> chains;
    for (const Instruction& instruction : code_) {
      std::size_t longest = 0;
      for (const ValueId arg : instruction.args) {
        if (arg != kNoValue) longest = std::max(longest, chains[arg] + 1);
      }
      chains.push_back(longest);
    }
    return avx512_ && (IsShort() || std::ranges::max(chains) >= kLongChain) ? 2 : 1;
  }

  bool IsShort() const { return code_.size() <= 40; }

  void Loop(int stride, const x86::Gp& end) {
    const asmjit::Label next = cc_.newLabel();
    cc_.bind(next);
    if (last_rows_) MaskLastRows();
    Turns();
    cc_.add(row_, stride);
    cc_.cmp(row_, end);
    cc_.jb(next);
  }

  void Enter() {
    // Or else an instruction that does not exist would be assembled as some other.
    cc_.addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
    values_.emplace_back(code_.size());
    asmjit::FuncNode* function =
        cc_.addFunc(asmjit::FuncSignatureT<std::uint64_t, void*, void*, std::uint64_t>());
    function->frame().setAvxEnabled();
    function->frame().setAvxCleanup();
    if (avx512_) function->frame().setAvx512Enabled();
    const x86::Gp streams = cc_.newIntPtr();
    function->setArg(0, streams);
    function->setArg(1, slots_ = cc_.newIntPtr());
    function->setArg(2, rows_ = cc_.newUInt64());
    cc_.mov(row_ = cc_.newUInt64(), 0);
    cc_.mov(counted_ = cc_.newUInt64(), 0);
    done_ = cc_.newLabel();

    for (ValueId id = 0; id < code_.size(); ++id) {
      const Instruction& instruction = code_[id];
      const std::uint32_t place = instruction.place;
      if (instruction.op == Op::kLoad || instruction.op == Op::kStore) {
        cc_.mov(streams_[place] = cc_.newIntPtr(), x86::ptr(streams, static_cast<int>(8 * place)));
      } else if (instruction.op == Op::kBound) {
        for (const std::uint32_t slot : {place, place + 1}) {
          bounds_[slot] = vectors_.InRegister(SlotAt(slot));
        }
      } else if (instruction.op == Op::kSum) {
        for (std::size_t i = 0; i < VectorsOfSum(instruction); ++i)
          sums_[id].push_back(vectors_.InRegister(SlotAt(place).cloneAdjusted(i * vector_bytes_)));
      } else if (instruction.op == Op::kConstant || instruction.op == Op::kUniform) {
        ValueOf(id) = {instruction.lane, SlotAt(place), {SlotAt(place), SlotAt(place)}};
        if (avx512_ && IsShort() && instruction.lane != Lane::kMask) {
          const x86::Vec held = vectors_.InRegister(SlotAt(place));
          ValueOf(id) = {instruction.lane, held, {held, held}};
        }
      } else if (is_invariant_[id]) {
        Compute(id);
      }
    }
  }

  void Leave() {
    cc_.bind(done_);
    for (const auto& [slot, bound] : bounds_) cc_.vmovups(SlotAt(slot), bound);
    for (const auto& [id, sums] : sums_) StoreSum(code_[id], sums);
    cc_.shl(counted_, 32);
    cc_.or_(row_, counted_);
    cc_.ret(row_);
    cc_.endFunc();
    cc_.finalize();
  }

  x86::Mem SlotAt(std::uint32_t slot) const {
    return x86::ptr(slots_, static_cast<int>(slot * sizeof(Slot)), vector_bytes_);
  }

  x86::Mem CellsAt(const Instruction& access, std::size_t part) {
    const std::size_t bytes = StreamBytes(access.lane);
    return x86::ptr(streams_[access.place], row_, std::countr_zero(bytes),
                    static_cast<int>(turn_ * rows_of_turn_ * bytes + part * vector_bytes_),
                    access.lane == Lane::kMask ? rows_of_turn_ : vector_bytes_);
  }

  void MaskLastRows() {
    const x86::Gp rows_left = cc_.newUInt64();
    cc_.mov(rows_left, rows_);
    cc_.sub(rows_left, row_);
    X86Value& mask = last_rows_.emplace();
    if (avx512_) {
      const x86::Gp bits = cc_.newUInt32();
      // bzhi reads only the lowest byte of its count.
      cc_.mov(bits, rows_of_turn_);
      cc_.cmp(rows_left.r32(), bits);
      cc_.cmova(rows_left.r32(), bits);
      cc_.mov(bits, -1);
      cc_.bzhi(bits, bits, rows_left.r32());
      mask.narrow = cc_.newKw();
      cc_.kmovw(mask.narrow.as<x86::KReg>(), bits);
    } else {
      constexpr std::array<std::int32_t, 8> kRows = {0, 1, 2, 3, 4, 5, 6, 7};
      const x86::Vec count = vectors_.NewVec();
      cc_.vmovd(count.xmm(), rows_left.r32());
      cc_.vpbroadcastd(count, count.xmm());
      mask.narrow =
          vectors_.Do(x86::Inst::kIdVpcmpgtd, count,
                      cc_.newConst(asmjit::ConstPoolScope::kLocal, kRows.data(), sizeof kRows));
    }
  }

  asmjit::Operand LastRows(Lane lane, std::size_t part) {
    return vectors_.MaskFor(*last_rows_, lane, part);
  }

  void Turns() {
    const asmjit::Label end = cc_.newLabel();
    for (ValueId id = 0; id < code_.size(); ++id) {
      if (is_invariant_[id]) continue;
      if (code_[id].op == Op::kGuard) {
        TestRows(code_[id]);
        cc_.jnz(done_);
      } else if (code_[id].op == Op::kSkipUnless) {
        TestRows(code_[id]);
        cc_.jz(end);
      } else {
        for (turn_ = 0; turn_ < values_.size(); ++turn_) Emit(id);
      }
    }
    cc_.bind(end);
    for (const auto& [id, sums] : sums_) {
      if (TakesTurns(code_[id])) SwapHalves(sums);
    }
  }

  void Emit(ValueId id) {
    const Instruction& instruction = code_[id];
    const bool is_mask = instruction.lane == Lane::kMask;
    switch (instruction.op) {
      case Op::kLoad:
        ValueOf(id) = is_mask ? LoadMask(instruction) : Load(instruction);
        return;
      case Op::kStore:
        return is_mask ? StoreMask(instruction) : Store(instruction);
      case Op::kCount:
        return Count(instruction);
      case Op::kBound:
        return Bound(instruction);
      case Op::kSum:
        return Sum(instruction, sums_[id]);
      default:
        return Compute(id);
    }
  }

  X86Value& ValueOf(ValueId id) { return values_[turn_][id]; }

  void Compute(ValueId id) {
    std::array<X86Value*, 3> args{};
    std::ranges::transform(code_[id].args, args.begin(),
                           [&](ValueId arg) { return arg == kNoValue ? nullptr : &ValueOf(arg); });
    ValueOf(id) = vectors_.Compute(code_[id], args);
  }

  X86Value Load(const Instruction& load) {
    X86Value value{.lane = load.lane};
    for (std::size_t i = 0; i < value.parts(); ++i) {
      const x86::Mem cells = CellsAt(load, i);
      if (!last_rows_) {
        x86::Mem ahead = cells.cloneAdjusted(kBytesFetchedAhead);
        ahead.setSize(0);
        if (avx512_ || i == 0) cc_.prefetcht0(ahead);
        value.part(i) = vectors_.InRegister(cells);
        continue;
      }
      const asmjit::Operand mask = LastRows(load.lane, i);
      value.part(i) = vectors_.NewVec();
      if (avx512_) {
        cc_.k(mask.as<x86::KReg>()).z().emit(MaskedMove(load.lane), value.part(i), cells);
      } else {
        cc_.emit(x86::Inst::kIdVmaskmovps, value.part(i), mask, cells);
      }
    }
    return value;
  }

  void Store(const Instruction& store) {
    X86Value& value = ValueOf(store.args[0]);
    for (std::size_t i = 0; i < value.parts(); ++i) {
      const x86::Vec cells = vectors_.InRegister(value.part(i));
      if (!last_rows_) {
        cc_.vmovups(CellsAt(store, i), cells);
        continue;
      }
      const asmjit::Operand mask = LastRows(store.lane, i);
      if (avx512_) {
        cc_.k(mask.as<x86::KReg>()).emit(MaskedMove(store.lane), CellsAt(store, i), cells);
      } else {
        cc_.emit(x86::Inst::kIdVmaskmovps, CellsAt(store, i), mask, cells);
      }
    }
  }

  static asmjit::InstId MaskedMove(Lane lane) {
    return IsWide(lane) ? x86::Inst::kIdVmovupd : x86::Inst::kIdVmovups;
  }

  // AVX2 cannot mask bytes, so the last flags go one at a time through a register.
  template <typename Move>
  void ForEachLastFlag(const Instruction& access, Move move) {
    const x86::Gp flag = cc_.newIntPtr();
    const x86::Gp end = cc_.newIntPtr();
    cc_.lea(flag, x86::ptr(streams_[access.place], row_));
    cc_.lea(end, x86::ptr(streams_[access.place], rows_));
    const asmjit::Label next = cc_.newLabel();
    cc_.bind(next);
    move(flag, end);
    cc_.cmp(flag, end);
    cc_.jb(next);
  }

  X86Value LoadMask(const Instruction& load) {
    const x86::Vec flags = vectors_.NewVec();
    X86Value mask;
    if (avx512_) {
      if (last_rows_) cc_.k(LastRows(Lane::kMask, 0).as<x86::KReg>()).z();
      cc_.vmovdqu8(flags.xmm(), CellsAt(load, 0));
      mask.narrow = cc_.newKw();
      cc_.vptestmb(mask.narrow.as<x86::KReg>(), flags.xmm(), flags.xmm());
      return mask;
    }
    if (last_rows_) {
      const x86::Gp word = cc_.newUInt64();
      cc_.mov(word, 0);
      ForEachLastFlag(load, [&](const x86::Gp& /*first*/, const x86::Gp& end) {
        cc_.dec(end);
        cc_.shl(word, 8);
        cc_.or_(word.r8(), x86::byte_ptr(end));
      });
      cc_.vmovq(flags.xmm(), word);
      cc_.vpmovzxbd(flags, flags.xmm());
    } else {
      cc_.vpmovzxbd(flags, CellsAt(load, 0));
    }
    mask.narrow = vectors_.Do(x86::Inst::kIdVpcmpgtd, flags, vectors_.Repeated(0));
    return mask;
  }

  void StoreMask(const Instruction& store) {
    const asmjit::Operand mask = vectors_.Narrow(ValueOf(store.args[0]));
    const x86::Xmm flags = cc_.newXmm();
    if (avx512_) {
      cc_.k(mask.as<x86::KReg>()).z().vmovdqu8(flags, vectors_.Repeated(1));
      if (last_rows_) cc_.k(LastRows(Lane::kMask, 0).as<x86::KReg>());
      cc_.vmovdqu8(CellsAt(store, 0), flags);
      return;
    }
    cc_.vextractf128(flags, mask.as<x86::Vec>(), 1);
    cc_.vpackssdw(flags, mask.as<x86::Vec>().xmm(), flags);
    cc_.vpacksswb(flags, flags, flags);
    cc_.vpabsb(flags, flags);
    if (!last_rows_) {
      cc_.vmovq(CellsAt(store, 0), flags);
      return;
    }
    const x86::Gp word = cc_.newUInt64();
    cc_.vmovq(word, flags);
    ForEachLastFlag(store, [&](const x86::Gp& flag, const x86::Gp& /*end*/) {
      cc_.mov(x86::byte_ptr(flag), word.r8());
      cc_.shr(word, 8);
      cc_.inc(flag);
    });
  }

  // The mask of an effect, without what lies beyond the last row.
  asmjit::Operand RowsOf(const Instruction& effect) {
    const asmjit::Operand mask = vectors_.Narrow(ValueOf(effect.args[0]));
    return last_rows_ ? vectors_.Logic(Op::kAnd, mask, LastRows(Lane::kMask, 0), true) : mask;
  }

  // Sets the zero flag if there are none.
  void TestRows(const Instruction& effect) {
    asmjit::Operand rows;
    for (turn_ = 0; turn_ < values_.size(); ++turn_) {
      rows = turn_ == 0 ? RowsOf(effect) : vectors_.Logic(Op::kOr, rows, RowsOf(effect), true);
    }
    cc_.emit(avx512_ ? x86::Inst::kIdKortestw : x86::Inst::kIdVtestps, rows, rows);
  }

  void Count(const Instruction& count) {
    const x86::Gp bits = cc_.newUInt64();
    asmjit::Operand rows = RowsOf(count);
    // Of a mask that it has spilled, asmjit would have kmovw read the stack, which it cannot. A new
    // one is in a register.
    if (avx512_) rows = vectors_.Logic(Op::kOr, rows, rows, true);
    cc_.emit(avx512_ ? x86::Inst::kIdKmovw : x86::Inst::kIdVmovmskps, bits.r32(), rows);
    cc_.popcnt(bits, bits);
    cc_.add(counted_, bits);
  }

  void Bound(const Instruction& bound) {
    X86Value& value = ValueOf(bound.args[0]);
    for (const Op op : {Op::kMin, Op::kMax}) {
      const x86::Vec so_far = bounds_[bound.place + (op == Op::kMin ? 0 : 1)];
      for (std::size_t i = 0; i < value.parts(); ++i) {
        vectors_.Accumulate(op, bound.lane, so_far, value.part(i),
                            last_rows_ ? LastRows(bound.lane, i) : asmjit::Operand());
      }
    }
  }

  // A turn of AVX2 reaches only half the copies of a slot. Floats need them all, so the halves
  // change places after each turn.
  bool TakesTurns(const Instruction& sum) const { return !avx512_ && IsFloating(sum.lane); }
  std::size_t VectorsOfSum(const Instruction& sum) const {
    return TakesTurns(sum) ? 4 : IsWide(sum.lane) ? 2 : 1;
  }

  void Sum(const Instruction& sum, const std::vector<x86::Vec>& sums) {
    X86Value& value = ValueOf(sum.args[0]);
    for (std::size_t i = 0; i < value.parts(); ++i) {
      asmjit::Operand rows;
      if (sum.args[1] != kNoValue) rows = vectors_.MaskFor(ValueOf(sum.args[1]), sum.lane, i);
      if (last_rows_) {
        const asmjit::Operand last = LastRows(sum.lane, i);
        rows = rows.isNone() ? last : vectors_.Logic(Op::kAnd, rows, last, true);
      }
      vectors_.Accumulate(Op::kAdd, sum.lane, sums[i], value.part(i), rows);
    }
  }

  void SwapHalves(const std::vector<x86::Vec>& sums) {
    for (std::size_t i = 0; i < 2; ++i) {
      const x86::Vec first = vectors_.NewVec();
      cc_.vmovaps(first, sums[i]);
      cc_.vmovaps(sums[i], sums[i + 2]);
      cc_.vmovaps(sums[i + 2], first);
    }
  }

  void StoreSum(const Instruction& sum, const std::vector<x86::Vec>& sums) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const x86::Gp offset = cc_.newUInt64();
      cc_.mov(offset, 0);
      if (TakesTurns(sum)) {
        cc_.lea(offset, x86::ptr(row_, rows_of_turn_ - 1));
        cc_.and_(offset, rows_of_turn_);
        cc_.shl(offset, 3);
      }
      cc_.xor_(offset, i * vector_bytes_);
      x86::Mem copies = SlotAt(sum.place);
      copies.setIndex(offset);
      cc_.vmovups(copies, sums[i]);
    }
  }

  const std::vector<Instruction>& code_;
  const bool avx512_;
  const int vector_bytes_;
  const int rows_of_turn_;
  x86::Compiler cc_;
  X86Vectors vectors_;

  x86::Gp slots_;
  x86::Gp rows_;
  x86::Gp row_;
  x86::Gp counted_;
  asmjit::Label done_;
  std::map<std::uint32_t, x86::Gp> streams_;
  std::map<std::uint32_t, x86::Vec> bounds_;  // by slot
  std::map<ValueId, std::vector<x86::Vec>> sums_;
  std::vector<std::vector<X86Value>> values_;  // of each turn that is under way
  std::size_t turn_ = 0;
  const std::vector<bool> is_invariant_;

  // In the loop for the rest.
  std::optional<X86Value> last_rows_;
};

}  // namespace

void GenerateX86(const Program& program, InstructionSet set, asmjit::CodeHolder& code) {
  X86Loop(program, set == InstructionSet::kAvx512, code).Generate();
}

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
