//! The parts of random programs that only Rust has: macros and `const fn`.

use super::programs::{Generator, Scope};

/// All programs share these, so each body is measured over many expansions.
pub const RUST_MACROS: &str = "
macro_rules! passed { ($($code:tt)*) => { $($code)* }; }
macro_rules! when { ($test:expr => $then:block) => { if $test $then }; }
macro_rules! either { ($first:expr, $second:expr) => { $first || $second }; }
macro_rules! twice { ($test:expr) => { $test & $test }; }
macro_rules! within { ($low:expr, $value:expr) => { match $value { n => n >= $low && n < 4 } }; }
macro_rules! all { ($($test:expr),+) => { true $(&& $test)+ }; }
";

impl Generator {
    /// Declares a `const fn`, and calls it both in a constant and at run time.
    pub fn const_function(&mut self) -> String {
        let mut scope = Scope::default();
        scope.is_const = true;
        let body = self.statements(&scope, 3);
        format!(
            "const fn pure(t: &mut Tally, a: i32, b: i32) -> i32 {{\nlet mut x: i32 = a;\n{body}x\n}}\n\
             const fn traced(a: i32, b: i32) -> i32 {{\n\
             let mut tally = Tally {{ hash: 1, steps: 0 }};\n\
             pure(&mut tally, a, b) + tally.hash as i32\n}}\n\
             const FIXED: i32 = traced(1, 2);\nt.note(FIXED);\nt.note(traced(a, b));\n"
        )
    }

    pub fn condition_in_macro(&mut self, scope: &Scope) -> String {
        let (test, number) = (self.boolean(scope, 1), self.number(scope));
        match self.rng.u32(..7) {
            0 => format!("either!({test}, {})", self.condition(scope)),
            1 => format!("twice!({test})"),
            2 => format!("within!({}, {number})", self.number(scope)),
            3 => format!("all!({test}, {})", self.condition(scope)),
            4 if !scope.is_const => format!("vec![{test}; 2][1]"),
            5 if !scope.is_const => format!("format!(\"{{}}\", {test}).starts_with('t')"),
            _ => format!("matches!({number}, 0 | 2..=3 if {test})"),
        }
    }

    pub fn statement_in_macro(&mut self, scope: &Scope) -> String {
        match self.rng.u32(..6) {
            0 => format!("passed! {{\n{}}}", self.statements(scope, 2)),
            1 if !scope.is_const => self.assertion(scope),
            2 if !scope.is_const => format!("t.read(stringify!({}));", self.boolean(scope, 1)),
            3 | 4 => self.local_macro(scope),
            _ => {
                let test = self.boolean(scope, 1);
                format!("when!({test} => {});", self.branch(scope, true))
            }
        }
    }

    /// Without a message of its own, only a short condition without a metavariable is measured.
    fn assertion(&mut self, scope: &Scope) -> String {
        let mut plain = scope.clone();
        plain.metavariable = None;
        let (left, right) = (self.number(&plain), self.number(&plain));
        let (comparison, operator) = (self.pick(&["<", ">="]), self.pick(&["&&", "||"]));
        let test = format!("t.test({})", self.id());
        format!("t.catch(|| assert!({left} {comparison} {right} {operator} !{test}));")
    }

    /// A macro that is declared on the spot, and expanded twice.
    fn local_macro(&mut self, scope: &Scope) -> String {
        let name = self.name("m");
        let mut inner = scope.clone();
        inner.metavariable = Some(format!("${name}"));
        let (first, second) = (self.number(scope), self.number(scope));
        let head = format!("macro_rules! {name} {{ (${name}:expr) =>");

        if scope.is_const || self.rng.bool() {
            let body = self.statements(&inner, 2);
            return format!("{head} {{\n{body}}}; }}\n{name}!({first});\n{name}!({second});");
        }
        // The guard is dropped at the end of the statement that calls the macro.
        let (id, test) = (self.id(), self.boolean(&inner, 1));
        format!(
            "{head} {{ match Guard(t, {id}).find() {{ Some(1..=2) if {test} => 1, _ => 2 }} }}; }}\n\
             t.step({name}!({first}) + {name}!({second}));"
        )
    }
}
