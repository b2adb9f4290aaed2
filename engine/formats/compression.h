// gzip and zstd, by zlib and libzstd. Both directions can be cancelled at every 64 KB.
#ifndef ENTABLE_ENGINE_FORMATS_COMPRESSION_H_
#define ENTABLE_ENGINE_FORMATS_COMPRESSION_H_

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "common/reservation.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

// By the first bytes, whatever the file is called.
Compression CompressionOf(std::string_view bytes);

// The content of all the members or frames, which is added to `memory` as it grows. Fails with
// ErrorCode::bad_file, and a message that begins with `name`.
std::string Decompress(std::string_view name, std::string_view bytes, Reservation& memory);

using ByteSink = absl::FunctionRef<void(std::string_view)>;

// What `write` hands to the sink that it is given reaches `sink` as one compressed stream.
void Compress(Compression compression, ByteSink sink, absl::FunctionRef<void(ByteSink)> write);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_COMPRESSION_H_
