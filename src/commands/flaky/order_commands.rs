//! Tries the build tool's own commands for the findings of a search for orders, so that none is
//! printed in which the test would pass.

use std::time::Duration;

use crate::engine::Session;
use crate::error::Result;
use crate::flaky::orders::{Search, ToolCommand};
use crate::project::{self, Outcome, Selection};
use crate::report::flaky::orders as words;

/// Each trial is a build, and one culprit may have hundreds of victims. The others wait for the
/// next call.
const MOST_TRIALS: usize = 5;

const SANDBOX: &str = "order-commands";

/// No trial begins once `has_time` says no.
pub(super) fn try_tool_commands(
    session: &Session,
    search: &mut Search,
    has_time: impl Fn() -> bool,
) -> Result<()> {
    let mut trials = 0;
    for confirmation in search.confirmations_mut() {
        if confirmation.tool_command != ToolCommand::Untried {
            continue;
        }
        let order = &confirmation.failing_order;
        let Some(command) = session.tool.command_for_order(order) else {
            confirmation.tool_command = ToolCommand::Useless;
            continue;
        };
        if trials == MOST_TRIALS || !has_time() {
            break;
        }
        trials += 1;
        confirmation.tool_command = if shows_failure(session, &command, order)? {
            ToolCommand::ShowsFailure(command)
        } else {
            ToolCommand::Useless
        };
    }
    Ok(())
}

fn shows_failure(session: &Session, command: &str, order: &[String]) -> Result<bool> {
    // Only firmcov ends a test that hangs. The tool would wait with it.
    let run = session.test_original(Selection::Orders(vec![order.to_vec()]))?;
    let mut executions = run.executions.iter();
    if executions.any(|execution| execution.outcome == Outcome::TimedOut) {
        return Ok(false);
    }
    session.progress.note(&words::trying(command));
    project::shows_failure(
        command,
        order,
        session.tool.language(),
        &session.workshop.sandbox(SANDBOX)?,
        Duration::from_secs(session.settings.build_timeout),
    )
}
