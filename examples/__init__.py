"""The data that `edgeproof demo` runs on."""
