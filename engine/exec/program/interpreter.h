// Runs a program without machine code: one instruction after another, each over a tile of rows
// that stays in the first cache. For one thread. Only making one allocates.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_INTERPRETER_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_INTERPRETER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/exec/program/program.h"
#include "engine/exec/program/tile_loops.h"

namespace entable::internal::program {

class Interpreter {
 public:
  // `slots` must stay where they are.
  Interpreter(const Program& program, Slot* slots);

  Progress Run(void* const* streams, std::size_t rows);

 private:
  static constexpr std::size_t kTileRows = 512;

  struct alignas(64) Tile {
    std::array<std::uint64_t, kTileRows> cells;
  };
  struct Step {
    Instruction instruction;
    ValueId value;
    TileLoop loop;
    void* out;  // a tile, or for kBound its slots
    // Of a kLoad: a store may overwrite its cells before they have been read.
    bool copies;
  };

  // False if a guard stops it.
  bool RunTile(void* const* streams, std::size_t first, std::size_t rows, Progress& progress);

  std::vector<Step> steps_;
  std::vector<Operand> values_;  // the last stands for kNoValue
  std::vector<std::unique_ptr<Tile>> tiles_;
};

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_INTERPRETER_H_
