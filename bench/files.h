// The files that the loading workloads read. They were just written, so no disk is timed.
#ifndef ENTABLE_BENCH_FILES_H_
#define ENTABLE_BENCH_FILES_H_

#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include "bench/data.h"

namespace entable::bench {

inline constexpr const char* kCsvFields = "x, y, z, dx, dy, dz, hp, team";

// A path in the temporary folder, whose file goes with this object.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& extension)
      : path_(std::filesystem::temp_directory_path() /
              ("entable-bench-" + std::to_string(getpid()) + extension)) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::string InSql() const {
    std::string literal = "'";
    for (const char c : path_.string()) literal.append(c == '\'' ? 2 : 1, c);
    return literal + "'";
  }

 private:
  std::filesystem::path path_;
};

// kCsvFields of each entity, under a header.
inline std::shared_ptr<ScratchFile> WriteCsv(std::int64_t entities) {
  auto file = std::make_shared<ScratchFile>(".csv");
  std::ofstream out(file->path());
  out << "x,y,z,dx,dy,dz,hp,team\n";
  std::array<char, 256> line{};
  for (std::int64_t i = 0; i < entities; ++i) {
    const auto [x, y, z] = PositionOf(i);
    const auto [dx, dy, dz] = VelocityOf(i);
    const auto [hp, team] = HealthOf(i);
    char* end = line.data();
    for (const double cell : std::array<double, 8>{x, y, z, dx, dy, dz, 1.0 * hp, 1.0 * team}) {
      end = std::to_chars(end, &line.back(), cell, std::chars_format::fixed).ptr;
      *end++ = ',';
    }
    end[-1] = '\n';
    out.write(line.data(), end - line.data());
  }
  if (!out.flush()) throw std::runtime_error("cannot write " + file->path().string());
  return file;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_FILES_H_
