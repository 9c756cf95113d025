//! Kernel descriptions and compiled kernels, each a source of wave streams.
