//! The rules, the two engines, and what probes do to a project.

mod case_shapes;
mod disturbances;
mod doubted_programs;
mod doubts;
mod extensions;
mod findings;
mod generated;
mod generated_projects;
mod macros;
mod one_pass;
mod programs;
mod programs_with_macros;
mod reuse;
mod rules;
mod traps;
