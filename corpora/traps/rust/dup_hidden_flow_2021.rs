// rule: duplicate-fragment; expect: preserve
// A branch only seems to diverge, a tail only seems to leave no temporary, or an inner item takes over a flag's operand.
// edition: 2021
macro_rules! next_or_break { ($next:expr) => { match $next { Some(item) => item, None => break } }; }
struct Noisy(i32);
impl Drop for Noisy { fn drop(&mut self) { println!("drop {}", self.0) } }
struct Pool;
impl Pool { fn get(&self) -> Noisy { Noisy(2) } }
fn quit() -> ! { std::process::exit(1) }
fn drained(c: bool, mut all: Vec<i32>) -> Vec<i32> {
    if c { loop { next_or_break!(all.pop()); } }
    all.push(7);
    all
}
fn called(c: bool, quit: fn()) {
    if c { quit(); }
    println!("goes on");
}
fn tried(n: i32) -> Result<i32, &'static str> {
    if n < 0 { Err("negative")?; }
    Ok(n)
}
fn guard(c: bool) -> i32 {
    let _local = Noisy(1);
    let pool = Pool;
    if c { println!("then"); }
    pool.get().0
}
fn tuple(c: bool) -> i32 {
    let _local = Noisy(1);
    if c { println!("then"); }
    (Noisy(2), 5).1
}
fn lazy(c: bool, all: std::ops::Range<i32>) -> i32 {
    if c { println!("then"); }
    let all = all.map(|n| n + 1);
    all.sum()
}
#[allow(non_upper_case_globals)]
fn shadowed(a: bool, b: bool) {
    let f = a || b;
    {
        if f { println!("set {a}") }
        const a: bool = false;
    }
}
pub fn main() {
    for c in [false, true] {
        called(c, || ());
        shadowed(c, false);
        println!("{:?} {:?} {} {} {}", drained(c, vec![1]), tried(-(c as i32)), guard(c), tuple(c), lazy(c, 0..3));
    }
    if drained(true, vec![]).is_empty() { quit() }
}
