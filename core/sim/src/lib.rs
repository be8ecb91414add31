//! A deterministic world of nodes, driven by a scenario.
