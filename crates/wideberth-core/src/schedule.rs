//! When a zone is active.

use serde::{Deserialize, Serialize};

/// The times at which a zone is active. The default is always.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {}
