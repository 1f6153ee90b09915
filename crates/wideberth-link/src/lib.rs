//! Mission upload over MAVLink for wideberth.
