//! What is counted in a source, and the probes that record it. `runtime/` holds what the probes call.

mod dialect;
mod guards;
mod instrument;
mod inventory;
mod java;
mod paths;
mod slots;
mod watch;

pub(crate) use instrument::{Probed, instrument};
pub(crate) use inventory::{Inventory, owner_of};
pub(crate) use paths::{Paths, Step};
pub(crate) use slots::Sightings;
pub(crate) use watch::{Choice, Fork, Layer, Watch};
