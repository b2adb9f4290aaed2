// A new folder, which is the working folder until it is removed with all that it holds.
#ifndef ENTABLE_TESTS_SUPPORT_SCRATCH_FOLDER_H_
#define ENTABLE_TESTS_SUPPORT_SCRATCH_FOLDER_H_

#include <filesystem>
#include <random>
#include <string>

namespace entable::test {

class ScratchFolder {
 public:
  ScratchFolder() {
    do {
      path_ = std::filesystem::temp_directory_path() /
              ("entable-test-" + std::to_string(std::random_device()()));
    } while (!std::filesystem::create_directory(path_));
    std::filesystem::current_path(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::filesystem::path path_;
};

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SUPPORT_SCRATCH_FOLDER_H_
