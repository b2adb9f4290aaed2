// What the command needs of its system, where POSIX and Windows differ.
#ifndef ENTABLE_TOOLS_SHELL_SYSTEM_H_
#define ENTABLE_TOOLS_SHELL_SYSTEM_H_

#include <cstddef>
#include <string>

namespace entable::shell {

// Makes text UTF-8 whatever the environment says, and a failed write an error and not a signal.
void PrepareProcess();

inline constexpr int kStandardInputFile = 0;
inline constexpr int kStandardOutputFile = 1;
inline constexpr int kStandardErrorFile = 2;

// A descriptor, or -1 with errno set.
int OpenToRead(const std::string& path);
// How many bytes were moved, or -1 with errno set.
std::ptrdiff_t ReadSome(int file, char* bytes, std::size_t size);
std::ptrdiff_t WriteSome(int file, const char* bytes, std::size_t size);
void CloseFile(int file);
// Whether a read or write that failed is worth repeating. Waits if the file is non-blocking.
bool MayRetry(int file, bool writes);
// 0 if it is not a terminal.
std::size_t WidthOfTerminal(int file);
// The columns that it takes there, or less than 0 if that is not known.
int WidthOfCharacter(char32_t code);

// Has Ctrl-C call `handler` and interrupt a read. nullptr puts things back.
void CatchCtrlC(void (*handler)(int));

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_SYSTEM_H_
