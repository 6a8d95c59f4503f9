//! Gates, shards, reports and the manual.

mod audit;
mod browser;
mod gates;
mod manual;
mod reports;
