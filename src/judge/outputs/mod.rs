//! Compares what two programs printed.

mod difference;
mod items;
mod method;

pub(super) use self::difference::Difference;
pub(crate) use self::difference::HEADING;
pub(super) use self::method::Serialization;
