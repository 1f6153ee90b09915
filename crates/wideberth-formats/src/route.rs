//! Writers of checked routes.
