use retry::{Failure, delay_ms, should_retry};

const TIMEOUT: Failure = Failure { status: 0, timed_out: true, idempotent: true };
const NOT_FOUND: Failure = Failure { status: 404, timed_out: false, idempotent: true };

#[test]
fn a_timeout_is_retried() {
    assert!(should_retry(&TIMEOUT, 0, 3));
}

#[test]
fn a_missing_page_is_not() {
    assert!(!should_retry(&NOT_FOUND, 0, 3));
}

#[test]
fn retries_run_out() {
    assert!(!should_retry(&TIMEOUT, 7, 3));
}

#[test]
fn the_delay_doubles_unless_the_server_gives_one() {
    assert_eq!(delay_ms(2, 0), 425);
    assert_eq!(delay_ms(2, 900), 900);
}
