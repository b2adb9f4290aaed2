// What the consumers of a search compute from its rows, as one compiled loop over all that it
// found.
//
// The loop gives the bits that the nodes would. It is left out for a run that has few rows, a NULL,
// or a row that might fail, and then the nodes compute each term as it is asked for.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_SCAN_TERMS_H_
#define ENTABLE_ENGINE_EXEC_TURNS_SCAN_TERMS_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/program/interpreter.h"
#include "engine/exec/program/routine.h"
#include "engine/exec/turns/members.h"
#include "engine/exec/turns/row_compiler.h"

namespace entable::internal {

class ScanTerms final : public RowPart {
 public:
  // Fewer rows are quicker one by one.
  static constexpr std::size_t kFewestRows = 4;

  ScanTerms(RowContext& context, const Scan& scan);

  // No operand if a loop cannot compute it, or would not gain.
  Operand Add(RowCompiler& compiler, const Expr& expr);
  // After the last. The nodes read columns that the loop does not need loaded.
  void Finish(RowCompiler& compiler);

  // Whether the terms now come from the loop: for the id that Select names, until Release.
  bool Compute(std::span<const Entity> ids);
  void Select(std::size_t row) { row_ = row; }
  void Release() { row_ = kNoRow; }

 private:
  class Term;
  struct Stream {
    const Expr* expr;
    Array<std::uint64_t> cells = {};
    Array<Bool> nulls = {};
  };
  struct Field {
    std::size_t stream;
    std::uint32_t position;
  };
  struct Part {
    ComponentFinder finder;
    std::vector<Field> fields = {};
  };
  struct Uniform {
    const Expr* expr;
    Operand value;
    std::optional<std::uint64_t> bits = {};
  };

  void AddInput(RowCompiler& compiler, const Expr& expr, bool is_uniform);
  void WriteProgram();
  bool FeedUniforms();
  bool Gather(std::span<const Entity> ids);

  RowContext& context_;
  const Scan& scan_;
  std::vector<ColumnId> layout_;
  std::vector<Term*> terms_;
  std::deque<Stream> outputs_;
  std::vector<Stream> inputs_;
  std::optional<std::size_t> id_stream_;
  std::vector<Part> parts_;
  std::vector<Uniform> uniforms_;
  std::size_t row_ = kNoRow;

  std::size_t capacity_ = 0;
  std::vector<void*> streams_;  // the inputs, and then the cells and the NULL flags of each output
  std::vector<program::Slot> slots_;
  std::shared_ptr<program::Routine> routine_;
  std::optional<program::Interpreter> interpreter_;
  std::uint64_t runs_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_SCAN_TERMS_H_
