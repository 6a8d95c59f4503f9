// rule: extract-boundary; expect: rewrite
// A glob import might take the name `u32`, but doesn't, and the compiler says so.
mod limits { pub fn least() -> u32 { 5 } }
use self::limits::*;
fn enough(x: u32, a: u32) -> u8 { if x >= a { 1 } else { 0 } }
pub fn main() {
    for x in 4..=6 {
        println!("{x} {}", enough(x, least()));
    }
}
