//! Random programs with side effects, in Java or Rust. Each leaves a trace of all that it
//! evaluates.

use fastrand::Rng;

use super::case_shapes::case_shapes;

pub const JAVA_TRACE: &str = "package sample;

public final class Trace {
  public long hash;
  public int step(int id) {
    hash = (hash * 31 + id) % 1000003;
    if (hash % 41 == 0) throw new IllegalStateException();
    return (int) (hash % 5);
  }
  public boolean test(int id) { return step(id) < 3; }
  public double real(int id) { return new double[] {Double.NaN, -0.0, 0.0, 1.0, 1.0}[step(id)]; }
  public Integer boxed(int id) { int n = step(id); return hash % 13 == 0 ? null : Integer.valueOf(1000 + n); }
  public Object find(int id) { return test(id) ? (Object) Integer.valueOf(id % 4) : \"none\"; }
}
";

pub const RUST_TRACE: &str = "pub struct Trace(pub std::cell::Cell<i64>);
pub struct Guard<'t>(pub &'t Trace, pub i32);
impl Drop for Guard<'_> { fn drop(&mut self) { self.0.note(self.1); } }
impl Guard<'_> {
    pub fn test(&self) -> bool { self.0.test(self.1) }
    pub fn find(&self) -> Option<i32> { self.0.find(self.1) }
}
impl PartialEq for Guard<'_> { fn eq(&self, other: &Self) -> bool { self.0.test(other.1) } }
impl PartialOrd for Guard<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> { self.find().map(|n| n.cmp(&other.0.step(other.1))) }
}
/// The trace of a `const fn`. In the end no test holds, so every loop ends.
pub struct Tally { pub hash: i64, pub steps: u32 }
impl Tally {
    pub const fn step(&mut self, id: i32) -> i32 {
        self.hash = (self.hash * 31 + id as i64) % 1000003;
        self.steps += 1;
        if self.steps > 200 { 4 } else { (self.hash % 5) as i32 }
    }
    pub const fn test(&mut self, id: i32) -> bool { self.step(id) < 3 }
    pub const fn find(&mut self, id: i32) -> Option<i32> { if self.test(id) { Some(id % 4) } else { None } }
}
impl Trace {
    pub fn read(&self, text: &str) { for byte in text.bytes() { self.note(byte.into()); } }
    /// The message of a failed assertion becomes part of the trace.
    pub fn catch(&self, run: impl FnOnce()) {
        let failure = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).err();
        self.read(failure.and_then(|it| it.downcast_ref::<&str>().copied()).unwrap_or_default());
    }
    pub fn real(&self, id: i32) -> f64 { [f64::NAN, -0.0, 0.0, 1.0, 1.0][self.step(id) as usize] }
    pub fn note(&self, id: i32) -> i64 { self.0.set((self.0.get() * 31 + id as i64).rem_euclid(1000003)); self.0.get() }
    pub fn step(&self, id: i32) -> i32 {
        let hash = self.note(id);
        if hash % 41 == 0 { std::panic::resume_unwind(Box::new(())) }
        (hash % 5) as i32
    }
    pub fn test(&self, id: i32) -> bool { self.step(id) < 3 }
    pub fn find(&self, id: i32) -> Option<i32> { self.test(id).then_some(id % 4) }
}
";

/// What may be written at one place.
#[derive(Clone, Default)]
pub struct Scope {
    pub depth: u32,
    in_loop: bool,
    /// In a `const fn`, which can have no closure, no `for` and nothing to drop.
    pub is_const: bool,
    /// That of the innermost `macro_rules!`, with its `$`.
    pub metavariable: Option<String>,
    /// Locals that are read-only here, as in a Java lambda.
    in_closure: bool,
    flags: Vec<String>,
}

pub struct Generator {
    pub rng: Rng,
    pub is_rust: bool,
    pub has_let_chains: bool,
    /// How deeply statements nest.
    pub depth: u32,
    pub names: u32,
}

impl Generator {
    /// A function of the trace `t` and the integers `a` and `b`.
    pub fn function(&mut self, name: &str) -> String {
        let mut body = self.statements(&Scope::default(), 4);
        if self.is_rust && self.rng.u32(..3) == 0 {
            body.insert_str(0, &self.const_function());
        }
        match self.is_rust {
            true => format!(
                "pub fn {name}(t: &Trace, a: i32, b: i32) -> i32 {{\nlet mut x: i32 = a;\n\
                 let mut later: Vec<Box<dyn Fn(&Trace, i32) -> i32>> = Vec::new();\n{body}\
                 for run in &later {{ x += run(t, b); }}\nx\n}}\n"
            ),
            false => format!(
                "public static int {name}(Trace t, int a, int b) {{\nint x = a;\n\
                 java.util.List<java.util.function.IntUnaryOperator> later = new java.util.ArrayList<>();\n{body}\
                 for (java.util.function.IntUnaryOperator run : later) x += run.applyAsInt(b);\nreturn x;\n}}\n"
            ),
        }
    }

    pub fn id(&mut self) -> u32 {
        self.names += 1;
        self.names % 997
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn number(&mut self, scope: &Scope) -> String {
        if let Some(metavariable) = &scope.metavariable
            && self.rng.u32(..3) == 0
        {
            return metavariable.clone();
        }
        match self.rng.u32(..6) {
            0 | 1 => format!("t.step({})", self.id()),
            2 => self.rng.i32(0..4).to_string(),
            _ if scope.in_closure => "n".into(),
            _ => self.pick(&["a", "b", "x", "x + b"]).into(),
        }
    }

    fn variable(&mut self, scope: &Scope) -> String {
        let found = self.number(scope);
        if found.starts_with(|c: char| c.is_ascii_digit()) {
            self.variable(scope)
        } else {
            found
        }
    }

    /// One of [`case_shapes`], with its holes filled.
    fn case_shape(&mut self, scope: &Scope) -> String {
        let mut pieces = self.pick(&case_shapes(self.is_rust)).split('#');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "C" => self.condition(scope),
                "N" => self.number(scope),
                _ => self.id().to_string(),
            };
            text += rest;
        }
        text
    }

    pub fn condition(&mut self, scope: &Scope) -> String {
        if self.is_rust && self.rng.u32(..8) == 0 {
            return self.condition_in_macro(scope);
        }
        match self.rng.u32(..10) {
            8 | 9 if !scope.is_const => self.case_shape(scope),
            0..=2 if !scope.flags.is_empty() => {
                scope.flags[self.rng.usize(..scope.flags.len())].clone()
            }
            3 if self.is_rust && !scope.is_const => format!("Guard(t, {}).test()", self.id()),
            3 | 4 => format!("t.test({})", self.id()),
            _ => format!(
                "{} {} {}",
                self.variable(scope),
                self.pick(&[">=", "<=", ">", "<", "==", "!="]),
                self.number(scope)
            ),
        }
    }

    pub fn boolean(&mut self, scope: &Scope, depth: u32) -> String {
        match self.rng.u32(..8) {
            _ if depth == 0 => self.condition(scope),
            0 => format!("!({})", self.boolean(scope, depth - 1)),
            1..=5 => {
                let (left, operator) = (self.boolean(scope, depth - 1), self.pick(&["&&", "||"]));
                format!("({left}) {operator} ({})", self.boolean(scope, depth - 1))
            }
            _ => self.condition(scope),
        }
    }

    fn guard(&mut self, scope: &Scope) -> String {
        let (value, bound) = (self.variable(scope), self.name("v"));
        match self.rng.u32(..12) {
            0 | 1 => format!(
                "{value} {} {}",
                self.pick(&[">=", "<="]),
                self.number(scope)
            ),
            2 => format!(
                "{value} >= {} && {value} <= {}",
                self.number(scope),
                self.number(scope)
            ),
            3 => format!(
                "{} >= {value} && {} <= {value}",
                self.rng.i32(1..5),
                self.rng.i32(0..3)
            ),
            4 if scope.is_const => format!("let Some({bound}) = t.find({})", self.id()),
            4 if self.is_rust => format!("let Some({bound}) = Guard(t, {}).find()", self.id()),
            5 if self.has_let_chains => {
                format!(
                    "t.test({}) && let Some({bound}) = t.find({}) && {bound} > 1",
                    self.id(),
                    self.id()
                )
            }
            4 if !self.is_rust => format!(
                "t.find({}) instanceof Integer {bound} && {bound} > 1",
                self.id()
            ),
            6 => format!("{value} != {}", self.number(scope)),
            _ => self.boolean(scope, 2),
        }
    }

    fn head(&mut self, keyword: &str, guard: &str) -> String {
        if self.is_rust {
            format!("{keyword} {guard}")
        } else {
            format!("{keyword} ({guard})")
        }
    }

    pub fn statements(&mut self, scope: &Scope, most: u32) -> String {
        let mut scope = Scope {
            depth: scope.depth + 1,
            ..scope.clone()
        };
        (0..self.rng.u32(1..=most))
            .map(|_| self.statement(&mut scope) + "\n")
            .collect()
    }

    /// With `may_leave`, it may end in a jump.
    pub fn branch(&mut self, scope: &Scope, may_leave: bool) -> String {
        let jump = match self.rng.u32(..10) {
            0 if may_leave => format!("return {};", self.number(scope)),
            1 if may_leave && scope.in_loop => self.pick(&["break;", "continue;"]).into(),
            2 if !self.is_rust => return format!("t.step({});", self.id()),
            _ => String::new(),
        };
        format!("{{\n{}{jump} }}", self.statements(scope, 2))
    }

    fn conditional(&mut self, scope: &Scope) -> String {
        let guard = self.guard(scope);
        let (head, then) = (self.head("if", &guard), self.branch(scope, true));
        match self.rng.u32(..5) {
            0 => format!("{head} {then} else {}", self.conditional(scope)),
            1 | 2 => format!("{head} {then} else {}", self.branch(scope, false)),
            _ => format!("{head} {then}"),
        }
    }

    fn closure(&mut self, scope: &Scope) -> String {
        let body = self.statements(
            &Scope {
                depth: scope.depth,
                in_closure: true,
                ..Scope::default()
            },
            2,
        );
        match (self.is_rust, self.rng.bool()) {
            (true, true) => format!("later.push(Box::new(|t, n| {{\n{body}n }}));"),
            (true, false) => format!("x += (0..2).map(|n: i32| {{\n{body}n }}).sum::<i32>();"),
            (false, _) => format!("later.add(n -> {{\n{body}return n; }});"),
        }
    }

    fn statement(&mut self, scope: &mut Scope) -> String {
        if self.is_rust && scope.depth <= self.depth && self.rng.u32(..8) == 0 {
            return self.statement_in_macro(scope);
        }
        let (name, id, rust) = (self.name("w"), self.id(), self.is_rust);
        let declare = |kind: &str, value: String| {
            if rust {
                format!("let {name} = {value};")
            } else {
                format!("{kind} {name} = {value};")
            }
        };
        let looping = Scope {
            in_loop: true,
            ..scope.clone()
        };
        match self
            .rng
            .u32(..if scope.depth > self.depth { 6 } else { 20 })
        {
            0 if !scope.in_closure => format!("x = {};", self.number(scope)),
            1 => declare("int", self.number(scope)),
            2 if rust && !scope.is_const => declare("", format!("Guard(t, {id})")),
            3 | 4 => {
                let value = self.boolean(scope, 2);
                scope.flags.push(name.clone());
                declare("boolean", value)
            }
            6..=13 => self.conditional(scope),
            14 | 16 if scope.is_const => self.conditional(scope),
            14 if rust => format!("for _ in 0..2 {}", self.branch(&looping, false)),
            14 => format!(
                "for (int {name} = 0; {name} < 2; {name}++) {}",
                self.branch(&looping, false)
            ),
            15 => {
                let guard = format!("({}) && t.step({id}) < 2", self.boolean(scope, 1));
                format!(
                    "{} {}",
                    self.head("while", &guard),
                    self.branch(&looping, false)
                )
            }
            16 if !scope.in_closure => self.closure(scope),
            17 if rust => {
                let (guard, first) = (self.boolean(scope, 1), self.branch(scope, true));
                format!(
                    "match t.step({id}) {{ 0 | 1 if {guard} => {first} 2 | 3 => {{ t.step({id}); }} _ => {{}} }}"
                )
            }
            17 if self.rng.bool() => {
                let in_switch = Scope {
                    in_loop: false,
                    ..scope.clone()
                };
                let first = self.statements(&in_switch, 2);
                format!(
                    "switch (t.step({id})) {{ case 0, 1 -> {{ {first} }} case 2, 3 -> t.step({id}); default -> {{}} }}"
                )
            }
            17 => {
                let first = self.statements(
                    &Scope {
                        in_loop: false,
                        ..scope.clone()
                    },
                    2,
                );
                format!(
                    "switch (t.step({id})) {{ case 0: case 1: {{ {first} }} break; case 2: if (t.test({id})) t.step(2); t.step({id}); default: t.step(1); }}"
                )
            }
            18 if rust => declare(
                "",
                format!("if {} {{ t.step({id}) }} else {{ 0 }}", self.guard(scope)),
            ),
            18 => declare(
                "int",
                format!("{} ? t.step({id}) : 0", self.boolean(scope, 2)),
            ),
            19 if !rust => {
                format!(
                    "try {{ {} }} catch (IllegalStateException {name}) {{ t.hash++; }}",
                    self.statements(scope, 3)
                )
            }
            _ => format!("t.step({id});"),
        }
    }
}
