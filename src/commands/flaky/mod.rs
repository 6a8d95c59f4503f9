//! The commands about flaky tests.

mod orders;

pub(crate) use orders::{
    OrderBudget, OrderReport, ReproducibleFinding, replay_order, search_orders,
};
