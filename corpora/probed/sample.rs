pub fn fee(late: bool, big: bool, member: bool) -> u32 {
    let urgent = late && big;
    if urgent || !member {
        return 5;
    }
    0
}

pub fn retry(tries: u32, limit: u32) -> bool {
    if tries >= limit {
        log("stop");
    } else {
        log("again");
    }
    log("done");
    tries < limit && limit > 0
}

pub fn kind(code: u8, mut rest: &[u8]) -> usize {
    while !rest.is_empty() && rest[0] == code {
        rest = &rest[1..];
    }
    match code {
        b'a' | b'b' => rest.iter().filter(|&&byte| byte > code).count(),
        _ => 0,
    }
}
