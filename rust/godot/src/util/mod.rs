//! Conversion, validation and diagnostics that all classes use.

pub mod checks;
pub mod complaint;
pub mod convert;
pub mod image;
pub mod pose;
pub mod signals;
pub mod warnings;
pub mod weak_node;
