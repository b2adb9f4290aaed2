entable_layer(parser entable_common Boost::headers)
