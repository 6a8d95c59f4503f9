//! When to send a failed request again.

pub struct Failure {
    pub status: u16,
    pub timed_out: bool,
    pub idempotent: bool,
}

pub fn should_retry(failure: &Failure, retries: u32, limit: u32) -> bool {
    if retries >= limit {
        return false;
    }
    let transient = failure.timed_out || failure.status == 503;
    if transient && failure.idempotent { true } else { false }
}

pub fn delay_ms(retries: u32, hint: u64) -> u64 {
    let mut delay = 100 << retries;
    if hint == 0 || hint > 60_000 {
        delay += 25;
    } else {
        delay = hint;
    }
    delay.min(10_000)
}
