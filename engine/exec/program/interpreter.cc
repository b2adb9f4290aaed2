#include "engine/exec/program/interpreter.h"

#include <algorithm>
#include <cstring>

namespace entable::internal::program {
namespace {

// Has each sum of floats compute a product that nothing else reads, which saves a pass.
void MergeProducts(std::vector<Instruction>& code) {
  std::vector<std::uint32_t> readers(code.size());
  for (const Instruction& instruction : code) {
    for (const ValueId arg : instruction.args) {
      if (arg != kNoValue) ++readers[arg];
    }
  }
  for (Instruction& sum : code) {
    if (sum.op != Op::kAdd || !IsFloating(sum.lane)) continue;
    for (const std::size_t side : {0, 1}) {
      Instruction& product = code[sum.args[side]];
      if (product.op != Op::kMultiply || readers[sum.args[side]] != 1) continue;
      sum.args = {sum.args[1 - side], product.args[0], product.args[1]};
      product = {.op = Op::kConstant};
      break;
    }
  }
}

}  // namespace

Interpreter::Interpreter(const Program& program, Slot* slots) : values_(program.code.size() + 1) {
  std::vector<Instruction> code = program.code;
  MergeProducts(code);
  const auto size = static_cast<ValueId>(code.size());
  std::vector<ValueId> last_reader(size + 1);
  ValueId first_store = size;
  for (ValueId id = 0; id < size; ++id) {
    for (const ValueId arg : code[id].args) last_reader[std::min(arg, size)] = id;
    if (code[id].op == Op::kStore) first_store = std::min(first_store, id);
  }

  std::vector<void*> tile_of(size + 1);
  std::vector<void*> free_tiles;
  for (ValueId id = 0; id < size; ++id) {
    Instruction& instruction = code[id];
    if (instruction.op == Op::kConstant || instruction.op == Op::kUniform) {
      values_[id] = {slots + instruction.place, 0};
      continue;
    }
    const bool fills_slot = instruction.op == Op::kBound || instruction.op == Op::kSum;
    void* out = fills_slot ? slots + instruction.place : nullptr;
    if (!HasEffect(instruction.op)) {
      if (free_tiles.empty()) {
        free_tiles.push_back(tiles_.emplace_back(std::make_unique<Tile>()).get());
      }
      values_[id].cells = out = tile_of[id] = free_tiles.back();
      free_tiles.pop_back();
    }
    const ValueId first = instruction.args[0];
    const TileLoop loop = FindTileLoop(instruction, code[first == kNoValue ? id : first].lane);
    for (ValueId& arg : instruction.args) arg = std::min(arg, size);
    steps_.push_back({instruction, id, loop, out, last_reader[id] >= first_store});
    for (const ValueId arg : instruction.args) {
      if (last_reader[arg] != id || tile_of[arg] == nullptr) continue;
      free_tiles.push_back(tile_of[arg]);
      tile_of[arg] = nullptr;
    }
  }
}

Progress Interpreter::Run(void* const* streams, std::size_t rows) {
  Progress progress;
  while (progress.rows < rows) {
    const std::size_t count = std::min(kTileRows, rows - progress.rows);
    if (!RunTile(streams, progress.rows, count, progress)) break;
    progress.rows += count;
  }
  return progress;
}

bool Interpreter::RunTile(void* const* streams, std::size_t first, std::size_t rows,
                          Progress& progress) {
  for (const auto& [instruction, value, loop, out, copies] : steps_) {
    const auto [a, b, c] = instruction.args;
    TileCall call{out, values_[a], values_[b], values_[c], instruction.immediate, rows};
    const std::size_t bytes = StreamBytes(instruction.lane);
    const auto stream = [&, place = instruction.place] {
      return static_cast<std::byte*>(streams[place]) + first * bytes;
    };
    switch (instruction.op) {
      case Op::kLoad:
        if (instruction.lane == Lane::kMask) {
          const Operand flags{stream()};
          loop({out, flags, flags, flags, 0, rows});
        } else if (copies || rows % kSlotRows != 0) {
          values_[value].cells = std::memcpy(out, stream(), rows * bytes);
        } else {
          values_[value].cells = stream();
        }
        break;
      case Op::kStore:
        call.out = stream();
        loop(call);
        break;
      case Op::kGuard:
        if (loop(call) != 0) return false;
        break;
      case Op::kSkipUnless:
        if (loop(call) == 0) return true;
        break;
      case Op::kCount:
        progress.counted += loop(call);
        break;
      default:
        loop(call);
    }
  }
  return true;
}

}  // namespace entable::internal::program
