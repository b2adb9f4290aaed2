// The world and the statements in tests/sample/, and the means to try them.
#ifndef ENTABLE_TESTS_SUPPORT_SAMPLE_H_
#define ENTABLE_TESTS_SUPPORT_SAMPLE_H_

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "entable/world.h"
#include "tests/support/lines.h"
#include "tests/support/modes.h"

namespace entable::test {

World MakeSampleWorld(const Mode& mode, const Options& options);
// The statements of each paragraph.
std::vector<Lines> SampleScripts();

// Without their semicolons and the comments before them. The text need not be valid SQL.
Lines SplitStatements(std::string_view sql);
// Throws std::runtime_error if the file cannot be read.
std::string ReadBytes(const std::filesystem::path& path);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SUPPORT_SAMPLE_H_
