//! Questions over values that are unknown.
