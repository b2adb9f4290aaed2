// When statements are compiled, and what becomes of their code.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "engine/exec/program/builder.h"
#include "engine/exec/program/machine_code.h"
#include "entable/entable.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

using internal::program::MachineCode;
using testing::HasSubstr;
using testing::Not;

#ifdef __aarch64__
constexpr const char* kCompiled = "compiled for NEON";
#else
constexpr const char* kCompiled = "compiled for AVX";
#endif
constexpr const char* kSumOfMany = "SELECT sum(i * i % 7) FROM range(400000)";

std::unique_ptr<MachineCode> CompileACopy() {
  namespace program = internal::program;
  program::Builder builder;
  builder.Effect(program::Op::kStore, builder.Read(program::Op::kLoad, program::Lane::kI32, 0), 1);
  return MachineCode::Compile(builder.Finish(0), program::CurrentInstructionSet());
}

std::string Analyzed(World& world, const std::string& sql) {
  return Join(FormatRows(world.query("EXPLAIN ANALYZE " + sql).value()), "\n");
}

class Jit : public testing::Test {
 protected:
  void SetUp() override {
#ifdef ENTABLE_ASMJIT
    if (internal::program::CurrentInstructionSet() != internal::program::InstructionSet::kNone) {
      ASSERT_NE(CompileACopy(), nullptr) << "this release of asmjit refuses our instructions";
    }
#endif
    if (CompileACopy() == nullptr) GTEST_SKIP() << "this build or machine compiles nothing";
  }
};

TEST_F(Jit, CompilesOnlyWhereItPays) {
  World world;
  EXPECT_THAT(Analyzed(world, "SELECT sum(i * i % 7) FROM range(100)"), Not(HasSubstr("Loop")));
  EXPECT_THAT(Analyzed(world, "SELECT sum(i * i % 7) FROM range(5000)"), HasSubstr("interpreted"));
  EXPECT_THAT(Analyzed(world, kSumOfMany), HasSubstr(kCompiled));
  world.query("SET jit = off").value();
  EXPECT_THAT(Analyzed(world, kSumOfMany), HasSubstr("interpreted"));
}

TEST_F(Jit, CanBeForbiddenByTheHost) {
  World world({.allow_jit = false});
  EXPECT_EQ(world.query("SET jit = on").error().code, ErrorCode::not_allowed);
  world.query("SET jit = DEFAULT").value();
  World fork = world.fork();
  EXPECT_THAT(Analyzed(fork, kSumOfMany), HasSubstr("interpreted"));
}

TEST_F(Jit, CompilesASmallSystemOnceAndFreesItsCodeWithIt) {
  const std::size_t before = MachineCode::BytesInUse();
  World world;
  world
      .run_script(R"(CREATE COMPONENT Unit AS SELECT i::INT AS hp FROM range(50);
                     CREATE SYSTEM heal AS UPDATE Unit SET hp = least(hp + 1, 100);
                     TICK 10)")
      .value();
  const std::size_t compiled = MachineCode::BytesInUse();
  EXPECT_GT(compiled, before);
  for (const std::string& mapping : ReadLines("/proc/self/maps")) {
    EXPECT_THAT(mapping, Not(HasSubstr(" rwx")));
  }
  world.query("TICK 100").value();
  EXPECT_EQ(MachineCode::BytesInUse(), compiled);
  world.run_script("DROP SYSTEM heal; TICK").value();
  EXPECT_EQ(MachineCode::BytesInUse(), before);
}

TEST_F(Jit, InterpretsOnceThereIsNoRoomForCode) {
  std::vector<std::unique_ptr<MachineCode>> all;
  while (auto code = CompileACopy()) all.push_back(std::move(code));
  EXPECT_EQ(MachineCode::BytesInUse(), internal::program::kMostCodeBytes);
  World world;
  EXPECT_THAT(Analyzed(world, kSumOfMany), HasSubstr("interpreted"));
}

// In a child process, which asks the kernel to refuse it executable memory, as systemd's
// MemoryDenyWriteExecute does.
TEST_F(Jit, InterpretsWhereTheSystemRefuses) {
  const auto run_confined = [] {
    std::array<sock_filter, 6> filter = {{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog rules = {filter.size(), filter.data()};
    const bool is_confined = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                             prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &rules) == 0;
    World world;
    const bool is_right = FormatRows(world.query(kSumOfMany).value()) == Lines{"800001"};
    const bool interprets = Analyzed(world, kSumOfMany).find("interpreted") != std::string::npos;
    std::_Exit(is_right && interprets == is_confined ? 0 : 1);
  };
  EXPECT_EXIT(run_confined(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace entable::test
