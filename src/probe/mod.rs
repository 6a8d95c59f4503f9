//! What is counted in a source, and the probes that record it. `runtime/` holds what they call.

mod addresses;
mod assertions;
mod case_listing;
mod case_probes;
mod case_records;
mod counting;
mod dialect;
mod element_slots;
mod guards;
mod insertions;
mod instrument;
mod inventory;
mod macro_marks;
mod observations;
mod paths;
mod points;
mod prober;
mod regions;
mod relations;
mod rust_cases;
mod slots;

pub(crate) use addresses::{AddressBook, AddressMap, Request};
pub(crate) use case_listing::list_cases;
pub(crate) use counting::{Counted, CountedTree, Versions};
pub(crate) use dialect::learn_void_call;
pub(crate) use element_slots::ElementSlots;
pub(crate) use instrument::{ProbePlan, instrument};
pub(crate) use inventory::{Inventory, owner_of};
pub(crate) use macro_marks::unexpanded_code;
pub(crate) use observations::{Chooser, Context, CopiedCode, Layer, Observations};
pub(crate) use paths::{Paths, Step};
pub(crate) use relations::Relation;
pub(crate) use rust_cases::learn_packed_field;
pub(crate) use slots::{SlotMap, anchor_of};
