// rule: extract-boundary; expect: preserve
// A type whose `==` and `>=` disagree bears the name of a primitive, in each way that Rust allows.
#![allow(non_camel_case_types)]
use std::cmp::Ordering;
#[derive(Clone, Copy)]
pub struct Job { id: u8, priority: u8 }
impl PartialEq for Job { fn eq(&self, o: &Job) -> bool { self.id == o.id } }
impl PartialOrd for Job {
    fn partial_cmp(&self, o: &Job) -> Option<Ordering> { self.priority.partial_cmp(&o.priority) }
}
impl std::ops::Add for Job {
    type Output = u8;
    fn add(self, o: Job) -> u8 { print!("+"); self.priority + o.priority }
}
fn parameter<u32: PartialOrd + Copy>(x: u32, a: u32) -> u8 { if x >= a { 1 } else { 0 } }
fn sum<i64: std::ops::Add<Output = u8> + Copy>(x: i64, a: i64) -> u8 { if x + a >= 10 { 1 } else { 0 } }
struct Pair<T>(T, T);
impl<usize: PartialOrd + Copy> Pair<usize> {
    fn of_impl(&self) -> u8 { let x: usize = self.0; let a: usize = self.1; if x >= a { 1 } else { 0 } }
}
impl Job {
    fn own(self, o: Self) -> u8 { let x: Self = self; let a: Self = o; if x >= a { 1 } else { 0 } }
}
mod aliased {
    pub type u16 = super::Job;
    pub fn test(x: u16, a: u16) -> u8 { if x >= a { 1 } else { 0 } }
}
mod imported {
    use super::aliased::u16;
    pub fn test(x: u16, a: u16) -> u8 { if x >= a { 1 } else { 0 } }
}
mod globbed {
    use super::aliased::*;
    pub fn test(x: u16, a: u16) -> u8 { if x >= a { 1 } else { 0 } }
}
macro_rules! name_job { ($name:ident) => { type $name = super::Job; }; }
mod made {
    name_job!(f64);
    pub fn test(x: f64, a: f64) -> u8 { if x >= a { 1 } else { 0 } }
}
pub fn main() {
    let a = Job { id: 1, priority: 5 };
    for id in 1..=2 {
        for priority in 4..=6 {
            let x = Job { id, priority };
            let generic = [parameter(x, a), sum(x, a), Pair(x, a).of_impl(), x.own(a)];
            let named = [aliased::test(x, a), imported::test(x, a), globbed::test(x, a), made::test(x, a)];
            println!("{id} {priority} {generic:?} {named:?}");
        }
    }
}
