entable_layer(storage entable_common Boost::headers hwy::hwy)
