#include "engine/exec/program/routine.h"

namespace entable::internal::program {

const MachineCode* Routine::CodeFor(std::size_t rows, std::uint64_t run, bool at_once) {
  if (tried_.load(std::memory_order_acquire)) return code_.get();
  const std::lock_guard lock(mutex_);
  if (tried_.load(std::memory_order_relaxed)) return code_.get();
  rows_ += rows;
  if (std::exchange(last_run_, run) != run) ++runs_;
  if (!at_once && !CompilingPays()) return nullptr;
  set_ = CurrentInstructionSet();
  code_ = MachineCode::Compile(program_, set_);
  tried_.store(true, std::memory_order_release);
  return code_.get();
}

// Compiling pays once the interpreter has lost as much time as it takes, or the statement is seen
// to be one that runs again and again. That also keeps it out of any later, steady tick.
bool Routine::CompilingPays() const {
  constexpr std::size_t kRunsOfHabit = 3;
  // Both as the rows of one instruction that the interpreter has to run to lose that time.
  constexpr std::size_t kCostOfCompiling = 1'000'000;
  constexpr std::size_t kCostOfInstruction = 80'000;
  // Allocating registers takes time with the square of the size.
  constexpr std::size_t kDoublingSize = 100;
  const std::size_t size = program_.code.size();
  const std::size_t cost =
      kCostOfCompiling + kCostOfInstruction * (size + size * size / kDoublingSize);
  return runs_ >= kRunsOfHabit || rows_ * size >= cost;
}

std::shared_ptr<Routine> Routines::FindOrAdd(Program program, std::string_view purpose) {
  constexpr std::size_t kMostKept = 64;
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Routine>& routine : all_) {
    if (routine->program() == program) return routine;
  }
  if (all_.size() == kMostKept) all_.erase(all_.begin());
  return all_.emplace_back(std::make_shared<Routine>(std::move(program), purpose));
}

}  // namespace entable::internal::program
