// The function has three parts: what is the same for all rows, the loop over whole turns, and a
// loop for the rows that are left. NEON cannot mask a load or a store, so that one takes a row at a
// time, and has it in every cell of its registers.
#include "engine/exec/program/aarch64.h"

#ifdef ENTABLE_ASMJIT

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "engine/exec/program/aarch64_vectors.h"
#include "engine/exec/program/invariants.h"

namespace entable::internal::program {
namespace {

namespace a64 = asmjit::a64;

class NeonLoop {
 public:
  NeonLoop(const Program& program, asmjit::CodeHolder& code)
      : code_(program.code),
        cc_(&code),
        vectors_(cc_),
        values_(code_.size()),
        is_invariant_(FindInvariants(program)) {}

  void Generate() {
    Enter();
    const a64::Gp whole = cc_.newUInt64();
    cc_.and_(whole, rows_, -kRowsOfTurn);
    Loop(kRowsOfTurn, whole);
    Loop(1, rows_);
    Leave();
  }

 private:
  static constexpr int kRowsOfTurn = 4;
  static constexpr int kVectorBytes = 16;

  void Enter() {
    asmjit::FuncNode* function =
        cc_.addFunc(asmjit::FuncSignatureT<std::uint64_t, void*, void*, std::uint64_t>());
    const a64::Gp streams = cc_.newIntPtr();
    function->setArg(0, streams);
    function->setArg(1, slots_ = cc_.newIntPtr());
    function->setArg(2, rows_ = cc_.newUInt64());
    cc_.mov(row_ = cc_.newUInt64(), 0);
    counts_ = vectors_.Repeated(Lane::kI32, 0);
    done_ = cc_.newLabel();

    for (ValueId id = 0; id < code_.size(); ++id) {
      const Instruction& instruction = code_[id];
      const std::uint32_t place = instruction.place;
      if (instruction.op == Op::kLoad || instruction.op == Op::kStore) {
        cc_.ldr(streams_[place] = cc_.newIntPtr(), a64::ptr(Past(streams, 8 * place)));
      } else if (instruction.op == Op::kBound) {
        for (const std::uint32_t slot : {place, place + 1}) bounds_[slot] = LoadVec(SlotAt(slot));
      } else if (instruction.op == Op::kConstant || instruction.op == Op::kUniform) {
        const a64::Vec held = LoadVec(SlotAt(place));
        values_[id] = {instruction.lane, {held, held}};
      } else if (is_invariant_[id]) {
        Compute(id);
      }
    }
  }

  void Leave() {
    cc_.bind(done_);
    for (const auto& [slot, bound] : bounds_) cc_.str(bound.q(), a64::ptr(SlotAt(slot)));
    const a64::Gp counted = Reduce(a64::Inst::kIdAddv_v, counts_);
    cc_.orr(row_, row_, counted, a64::lsl(32));
    cc_.ret(row_);
    cc_.endFunc();
    cc_.finalize();
  }

  void Loop(int stride, const a64::Gp& end) {
    const asmjit::Label next = cc_.newLabel();
    const asmjit::Label skipped = cc_.newLabel();
    const asmjit::Label after = cc_.newLabel();
    by_row_ = stride == 1;
    cc_.cmp(row_, end);
    cc_.b_hs(after);
    cc_.bind(next);
    for (ValueId id = 0; id < code_.size(); ++id) {
      if (!is_invariant_[id]) Emit(id, skipped);
    }
    cc_.bind(skipped);
    cc_.add(row_, row_, stride);
    cc_.cmp(row_, end);
    cc_.b_lo(next);
    cc_.bind(after);
  }

  void Emit(ValueId id, const asmjit::Label& skipped) {
    const Instruction& instruction = code_[id];
    const bool is_mask = instruction.lane == Lane::kMask;
    switch (instruction.op) {
      case Op::kLoad:
        values_[id] = is_mask ? LoadMask(instruction) : Load(instruction);
        return;
      case Op::kStore:
        return is_mask ? StoreMask(instruction) : Store(instruction);
      case Op::kGuard:
        cc_.cbnz(AnyRow(instruction), done_);
        return;
      case Op::kSkipUnless:
        cc_.cbz(AnyRow(instruction), skipped);
        return;
      case Op::kCount:
        return Count(instruction);
      case Op::kBound:
        return Bound(instruction);
      case Op::kSum:
        return Sum(instruction);
      default:
        return Compute(id);
    }
  }

  void Compute(ValueId id) {
    std::array<const NeonValue*, 3> args{};
    std::ranges::transform(code_[id].args, args.begin(),
                           [&](ValueId arg) { return arg == kNoValue ? nullptr : &values_[arg]; });
    values_[id] = vectors_.Compute(code_[id], args);
  }

  // An offset inside an instruction has only 12 bits.
  a64::Gp Past(const a64::Gp& start, std::size_t bytes) {
    const a64::Gp address = cc_.newIntPtr();
    cc_.mov(address, bytes);
    cc_.add(address, address, start);
    return address;
  }

  a64::Gp SlotAt(std::uint32_t slot) { return Past(slots_, slot * sizeof(Slot)); }

  a64::Gp CellAt(const a64::Gp& cells, const a64::Gp& row, Lane lane) {
    const a64::Gp address = cc_.newIntPtr();
    cc_.add(address, cells, row, a64::lsl(std::countr_zero(StreamBytes(lane))));
    return address;
  }

  a64::Vec LoadVec(const a64::Gp& address) {
    const a64::Vec loaded = vectors_.NewVec();
    cc_.ldr(loaded.q(), a64::ptr(address));
    return loaded;
  }

  // As much of a register as a part of a turn has in memory.
  a64::Vec InMemory(Lane lane, const a64::Vec& part) const {
    if (!by_row_) return part.q();
    return IsWide(lane) ? a64::Vec(part.d()) : a64::Vec(part.s());
  }

  NeonValue LoadAt(const a64::Gp& address, Lane lane) {
    NeonValue value{.lane = lane};
    for (std::size_t i = 0; i < (by_row_ ? 1 : value.parts()); ++i) {
      value.part[i] = vectors_.NewVec();
      cc_.ldr(InMemory(lane, value.part[i]), a64::ptr(address, static_cast<int>(i) * kVectorBytes));
    }
    if (!by_row_) return value;
    const a64::Vec all = vectors_.NewVec();
    cc_.dup(NeonVectors::As(lane, all), IsWide(lane) ? value.part[0].d(0) : value.part[0].s(0));
    return {lane, {all, all}};
  }

  void StoreAt(const a64::Gp& address, const NeonValue& value) {
    for (std::size_t i = 0; i < (by_row_ ? 1 : value.parts()); ++i) {
      cc_.str(InMemory(value.lane, value.part[i]),
              a64::ptr(address, static_cast<int>(i) * kVectorBytes));
    }
  }

  NeonValue Load(const Instruction& load) {
    return LoadAt(CellAt(streams_[load.place], row_, load.lane), load.lane);
  }

  void Store(const Instruction& store) {
    StoreAt(CellAt(streams_[store.place], row_, store.lane), values_[store.args[0]]);
  }

  NeonValue LoadMask(const Instruction& load) {
    const a64::Mem flags = a64::ptr(streams_[load.place], row_);
    const a64::Vec mask = vectors_.NewVec();
    if (by_row_) {
      const a64::Gp flag = cc_.newUInt32();
      cc_.ldrb(flag, flags);
      cc_.dup(mask.s4(), flag);
    } else {
      cc_.ldr(mask.s(), flags);
      cc_.zip1(mask.b16(), mask.b16(), mask.b16());
      cc_.zip1(mask.h8(), mask.h8(), mask.h8());
    }
    cc_.cmtst(mask.s4(), mask.s4(), mask.s4());
    return {Lane::kMask, {mask}};
  }

  void StoreMask(const Instruction& store) {
    const a64::Vec flags = vectors_.NewVec();
    cc_.ushr(flags.s4(), values_[store.args[0]].part[0].s4(), 31);
    cc_.uzp1(flags.h8(), flags.h8(), flags.h8());
    cc_.uzp1(flags.b16(), flags.b16(), flags.b16());
    cc_.str(by_row_ ? a64::Vec(flags.b()) : a64::Vec(flags.s()),
            a64::ptr(streams_[store.place], row_));
  }

  a64::Gp Reduce(asmjit::InstId id, const a64::Vec& cells) {
    const a64::Vec reduced = vectors_.NewVec();
    cc_.emit(id, reduced.s(), cells.s4());
    const a64::Gp result = cc_.newUInt64();
    cc_.fmov(result, reduced.d());
    return result;
  }

  a64::Gp AnyRow(const Instruction& effect) {
    return Reduce(a64::Inst::kIdUmaxv_v, values_[effect.args[0]].part[0]);
  }

  void Count(const Instruction& count) {
    a64::Vec rows = values_[count.args[0]].part[0];
    if (by_row_) {
      const a64::Vec first = vectors_.NewVec();
      cc_.fmov(first.s(), rows.s());
      rows = first;
    }
    cc_.sub(counts_.s4(), counts_.s4(), rows.s4());
  }

  void Bound(const Instruction& bound) {
    const NeonValue& value = values_[bound.args[0]];
    for (const Op op : {Op::kMin, Op::kMax}) {
      const a64::Vec so_far = bounds_[bound.place + (op == Op::kMin ? 0 : 1)];
      for (std::size_t i = 0; i < value.parts(); ++i) {
        const a64::Vec next = vectors_.Arithmetic(op, bound.lane, so_far, value.part[i]);
        cc_.mov(so_far.b16(), next.b16());
      }
    }
  }

  // The copies of a slot would take 8 registers, so they stay in memory.
  void Sum(const Instruction& sum) {
    const a64::Gp copy = cc_.newUInt64();
    cc_.and_(copy, row_, kSlotRows - 1);
    const a64::Gp address = CellAt(SlotAt(sum.place), copy, sum.lane);
    NeonValue sums = LoadAt(address, sum.lane);
    for (std::size_t i = 0; i < (by_row_ ? 1 : sums.parts()); ++i) {
      a64::Vec terms = values_[sum.args[0]].part[i];
      if (sum.args[1] != kNoValue) {
        const a64::Vec rows = vectors_.MaskFor(values_[sum.args[1]], sum.lane, i);
        terms = vectors_.Arithmetic(Op::kAnd, sum.lane, terms, rows);
      }
      sums.part[i] = vectors_.Arithmetic(Op::kAdd, sum.lane, sums.part[i], terms);
    }
    StoreAt(address, sums);
  }

  const std::vector<Instruction>& code_;
  a64::Compiler cc_;
  NeonVectors vectors_;

  a64::Gp slots_;
  a64::Gp rows_;
  a64::Gp row_;
  a64::Vec counts_;
  asmjit::Label done_;
  std::map<std::uint32_t, a64::Gp> streams_;
  std::map<std::uint32_t, a64::Vec> bounds_;  // by slot
  std::vector<NeonValue> values_;
  const std::vector<bool> is_invariant_;
  bool by_row_ = false;
};

}  // namespace

void GenerateAarch64(const Program& program, asmjit::CodeHolder& code) {
  NeonLoop(program, code).Generate();
}

}  // namespace entable::internal::program

#endif  // ENTABLE_ASMJIT
