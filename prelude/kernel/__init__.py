"""The kernel language. src/specialize/dialect.cpp says where its models are consulted."""
