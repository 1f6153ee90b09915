//! The map server.
