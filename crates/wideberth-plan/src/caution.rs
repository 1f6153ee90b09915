//! Routes among zones that are costly instead of forbidden.
