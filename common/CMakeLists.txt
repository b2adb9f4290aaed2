entable_layer(common absl::inlined_vector absl::function_ref absl::cleanup absl::strings
              Threads::Threads PkgConfig::entable_codecs)
