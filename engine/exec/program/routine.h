// The programs that one plan has run, each with its machine code once that has been worth making.
// They outlast the plan's operators and are shared by its threads, so a program is compiled once.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_ROUTINE_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_ROUTINE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/exec/program/machine_code.h"
#include "engine/exec/program/program.h"

namespace entable::internal::program {

class Routine {
 public:
  Routine(Program program, std::string_view purpose)
      : program_(std::move(program)), purpose_(purpose) {}

  const Program& program() const { return program_; }
  std::string_view purpose() const { return purpose_; }
  // kNone unless it has been compiled.
  InstructionSet compiled_for() const { return code_ != nullptr ? set_ : InstructionSet::kNone; }

  // Notes that run number `run` of the statement is about to give it `rows` rows, and compiles it
  // if that pays or `at_once` is set. nullptr if it is to be interpreted. For any thread.
  const MachineCode* CodeFor(std::size_t rows, std::uint64_t run, bool at_once);

 private:
  bool CompilingPays() const;

  const Program program_;
  const std::string_view purpose_;

  std::mutex mutex_;
  std::size_t rows_ = 0;
  std::size_t runs_ = 0;
  std::uint64_t last_run_ = 0;
  std::atomic<bool> tried_ = false;  // after which nothing changes
  InstructionSet set_ = InstructionSet::kNone;
  std::unique_ptr<MachineCode> code_;
};

class Routines {
 public:
  // For any thread. `purpose` is for EXPLAIN ANALYZE, and must be a literal.
  std::shared_ptr<Routine> FindOrAdd(Program program, std::string_view purpose);
  // Oldest first. Not during a run.
  std::span<const std::shared_ptr<Routine>> all() const { return all_; }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<Routine>> all_;
};

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_ROUTINE_H_
