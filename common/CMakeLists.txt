entable_layer(common absl::flat_hash_map absl::flat_hash_set absl::inlined_vector
              absl::function_ref absl::cleanup absl::strings Threads::Threads)
