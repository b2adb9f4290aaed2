entable_layer(common absl::inlined_vector absl::function_ref absl::cleanup absl::strings absl::int128
              Threads::Threads ${ENTABLE_CODECS})
if(WIN32)
  target_compile_definitions(entable_common PUBLIC NOMINMAX WIN32_LEAN_AND_MEAN)
endif()
