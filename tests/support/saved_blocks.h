// Opens and closes the blocks of a saved world, so that a test can get past its checksums.
#ifndef ENTABLE_TESTS_SUPPORT_SAVED_BLOCKS_H_
#define ENTABLE_TESTS_SUPPORT_SAVED_BLOCKS_H_

#include <string>
#include <string_view>

namespace entable::test {

// What the blocks hold, without compression or checksums.
std::string ContentOfSaved(std::string_view bytes);
// A saved world with this content, and right checksums.
std::string PackContent(std::string_view content);
std::string PackPatch(std::string_view content);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SUPPORT_SAVED_BLOCKS_H_
