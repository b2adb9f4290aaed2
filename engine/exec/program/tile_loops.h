// The interpreter's loops: one for each operation and lane, in the widest instructions that the CPU
// has. In a tile, a mask takes 32 equal bits a row.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_TILE_LOOPS_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_TILE_LOOPS_H_

#include <cstddef>
#include <cstdint>

#include "engine/exec/program/program.h"

namespace entable::internal::program {

struct Operand {
  const void* cells = nullptr;
  // 0 for a slot, which every block of kSlotRows rows reads again.
  std::size_t row_mask = ~std::size_t{0};
};

struct TileCall {
  void* out;  // never the cells of an operand
  const Operand& a;
  const Operand& b;
  const Operand& c;
  std::uint64_t immediate;
  std::size_t rows;
};

// Those that make a value go on to the end of a block of kSlotRows rows, apart from kLoad. That
// of a guard, a skip or a count returns how many rows are set.
using TileLoop = std::size_t (*)(const TileCall& call);

// `from` is the lane of the first argument. A kAdd of three arguments is a + b * c, rounded twice.
// The loop of kLoad is only for masks.
TileLoop FindTileLoop(const Instruction& instruction, Lane from);

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_TILE_LOOPS_H_
