// Makes any type a member of a component, stored as a BLOB, so that it rolls back and is saved:
//
//   template <>
//   struct entable::Codec<Path> {
//     static entable::Blob encode(const Path& path);
//     static std::optional<Path> decode(std::span<const std::byte> bytes);
//   };
//
// decode may give the type itself. SQL can write any bytes, and it is empty for those that make no
// sense. That, or an exception from either function, is an error that changes nothing. Neither may
// use the world. Equal values should give equal bytes, or a loop counts each as changed.
#ifndef ENTABLE_CODEC_H_
#define ENTABLE_CODEC_H_

namespace entable {

template <typename T>
struct Codec {};

}  // namespace entable

#endif  // ENTABLE_CODEC_H_
