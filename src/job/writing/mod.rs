//! What a job writes: the result, its summary and its reports.

pub(crate) mod answers;
pub(crate) mod credentials;
pub(crate) mod delivery;
pub(crate) mod json;
pub(crate) mod numbered;
pub(crate) mod output;
pub(crate) mod privacy;
pub(crate) mod reports;
pub(crate) mod stack;
pub(crate) mod wpt;
