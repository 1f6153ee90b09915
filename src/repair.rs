//! Mission repair.
