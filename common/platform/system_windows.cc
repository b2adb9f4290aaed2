#ifdef _WIN32

#include <windows.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <functional>

#include "common/interrupt.h"
#include "common/platform/static_mutex.h"
#include "common/platform/system.h"

namespace entable::internal {
namespace {

constinit std::atomic<void (*)()> on_ctrl_c = nullptr;

// False passes it on, which ends a program that has no handler of its own.
BOOL WINAPI HandleConsoleEvent(DWORD event) {
  void (*handler)() = on_ctrl_c;
  if (event != CTRL_C_EVENT || handler == nullptr) return FALSE;
  handler();
  const auto own = std::signal(SIGINT, SIG_IGN);
  std::signal(SIGINT, own);
  return own == SIG_DFL;
}

// How many units come before the first surrogate that has no partner.
std::size_t CountValidUnits(std::wstring_view units) {
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (IS_LOW_SURROGATE(units[i])) return i;
    if (IS_HIGH_SURROGATE(units[i]) && (++i == units.size() || !IS_LOW_SURROGATE(units[i])))
      return i - 1;
  }
  return units.size();
}

std::wstring UnitsOf(std::string_view bytes, ForeignEncoding encoding) {
  constexpr UINT kWesternCodePage = 1252;
  const bool is_narrow = encoding == ForeignEncoding::kWindows1252;
  std::wstring units(is_narrow ? bytes.size() : bytes.size() / 2, 0);
  const int count = static_cast<int>(units.size());
  if (is_narrow) MultiByteToWideChar(kWesternCodePage, 0, bytes.data(), count, units.data(), count);
  const std::size_t high = encoding == ForeignEncoding::kUtf16Be ? 0 : 1;
  for (std::size_t i = 0; i < units.size() && !is_narrow; ++i)
    units[i] = MAKEWORD(bytes[2 * i + 1 - high], bytes[2 * i + high]);
  return units;
}

}  // namespace

// A region cannot be released in part, so an aligned address is found first, and then asked for.
void* MapMemory(std::size_t bytes, bool /*huge_pages*/) {
  constexpr DWORD kKind = MEM_RESERVE | MEM_COMMIT;
  constexpr int kMostTries = 16;
  if (bytes < kHugePageBytes) return VirtualAlloc(nullptr, bytes, kKind, PAGE_READWRITE);
  for (int i = 0; i < kMostTries; ++i) {
    auto* room = static_cast<std::byte*>(
        VirtualAlloc(nullptr, bytes + kHugePageBytes, MEM_RESERVE, PAGE_NOACCESS));
    if (room == nullptr) break;
    VirtualFree(room, 0, MEM_RELEASE);
    const std::size_t before = (0 - reinterpret_cast<std::uintptr_t>(room)) % kHugePageBytes;
    if (void* mapping = VirtualAlloc(room + before, bytes, kKind, PAGE_READWRITE)) return mapping;
  }
  return nullptr;
}

void UnmapMemory(void* mapping, std::size_t /*bytes*/) { VirtualFree(mapping, 0, MEM_RELEASE); }

std::uint64_t MemoryOfMachine() {
  MEMORYSTATUSEX status = {sizeof status};
  return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : SIZE_MAX;
}

void WatchCtrlC(void (*handler)()) {
  if (on_ctrl_c.exchange(handler) != nullptr) SetConsoleCtrlHandler(HandleConsoleEvent, FALSE);
  if (handler != nullptr) SetConsoleCtrlHandler(HandleConsoleEvent, TRUE);
}

std::size_t FindBytes(std::string_view text, std::string_view part) {
  const auto found =
      std::search(text.begin(), text.end(), std::boyer_moore_searcher(part.begin(), part.end()));
  return found == text.end() ? std::string_view::npos
                             : static_cast<std::size_t>(found - text.begin());
}

bool ConvertToUtf8(std::string_view bytes, ForeignEncoding encoding, std::string& utf8) {
  constexpr std::size_t kStepBytes = std::size_t{1} << 16;
  while (!bytes.empty()) {
    CheckInterrupt();
    const std::wstring units = UnitsOf(bytes.substr(0, kStepBytes), encoding);
    const int valid = static_cast<int>(CountValidUnits(units));
    if (valid == 0) return false;
    const std::size_t size = utf8.size();
    utf8.resize(size + 3 * units.size());
    utf8.resize(size + WideCharToMultiByte(CP_UTF8, 0, units.data(), valid, &utf8[size], 3 * valid,
                                           nullptr, nullptr));
    bytes.remove_prefix(encoding == ForeignEncoding::kWindows1252 ? valid : 2 * valid);
  }
  return true;
}

void StaticMutex::lock() { AcquireSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&slim_lock_)); }
void StaticMutex::unlock() { ReleaseSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&slim_lock_)); }

}  // namespace entable::internal

#endif  // _WIN32
