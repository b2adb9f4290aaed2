entable_layer(storage entable_common)
