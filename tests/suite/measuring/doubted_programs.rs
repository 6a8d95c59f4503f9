//! Random functions on integers, with checks that often contradict one another, and with the
//! assignments, overflows, jumps and calls that make such a contradiction only seem.

use fastrand::Rng;

const VARIABLES: [&str; 3] = ["a", "b", "c"];

/// In a shape, `#V` stands for a variable, `#N` for a number, `#C` for a condition, `#S` for
/// statements and `#T` for the function's integer type.
const NUMBERS: [&str; 16] = [
    "#V",
    "#V",
    "#V",
    "#V",
    "#V",
    "#V",
    "0",
    "0",
    "1",
    "2",
    "3",
    "(#V + 1)",
    "(#V - #V)",
    "(#V % 3)",
    "(#V & 3)",
    "(#V / 2)",
];
const CONDITIONS: [&str; 11] = [
    "#V < #N",
    "#V <= #N",
    "#V > #N",
    "#V >= #N",
    "#V == #N",
    "#V != #N",
    "#N < #V",
    "flag",
    "!(#C)",
    "(#C && #C)",
    "(#C || #C)",
];

pub struct Dialect {
    pub types: &'static [&'static str],
    conditions: &'static [&'static str],
    statements: &'static [&'static str],
    blocks: &'static [&'static str],
}

pub const JAVA: Dialect = Dialect {
    types: &["int", "int", "long", "byte"],
    conditions: &["at > 0", "at == #V", "#V++ == #N", "Math.min(#V, 2) < #N"],
    statements: &[
        "#V = (#T) #N;",
        "#V = (#T) (#C ? #N : #N);",
        "#V++;",
        "#V -= 2;",
        "flag = #C;",
        "at = (int) #V;",
        "tick();",
        "if (#C) return;",
    ],
    blocks: &[
        "if (#C) { #S }",
        "if (#C) { #S } else { #S }",
        "while (#C && tick()) { #S if (#C) break; #S }",
        "for (#V = 0; tick() && #C; #V++) { if (#C) continue; #S }",
        "do { #S } while (#C && tick());",
        "try { #S check(#C); #S } catch (Stop stop#I) { #S } finally { #S }",
        "switch ((int) #V) { case 0: #S case 1: #S break; default: #S }",
    ],
};

pub const RUST: Dialect = Dialect {
    types: &["i32", "u32", "i64", "u8"],
    conditions: &["self.at > 0", "(self.at as #T) == #V", "#V.min(2) < #N"],
    statements: &[
        "#V = #N;",
        "#V = if #C { #N } else { #N };",
        "#V += 1;",
        "#V -= 2;",
        "let mut #V: #T = #N;",
        "flag = #C;",
        "self.at = #V as i32;",
        "self.tick();",
        "if #C { return; }",
    ],
    blocks: &[
        "if #C { #S }",
        "if #C { #S } else { #S }",
        "while #C && self.tick() { #S if #C { break; } #S }",
        "for mut #V in 1..(#V & 3) { if #C { continue; } #S }",
        "'out#I: { #S if #C { break 'out#L; } #S }",
        "match #V { 0 => { #S } mut #V if #C => { #S } _ => { #S } }",
        "if #C { std::mem::swap(&mut c, &mut 1); #S }",
    ],
};

pub struct Writer {
    pub rng: Rng,
    pub dialect: &'static Dialect,
    pub integer: &'static str,
    pub last_id: u32,
}

impl Writer {
    pub fn body(&mut self) -> String {
        self.filled("#S #S", 3)
    }

    fn pick(&mut self, shapes: &[&'static str]) -> &'static str {
        shapes[self.rng.usize(..shapes.len())]
    }

    /// `#I` stands for a new id, and `#L` for the one that this shape made last.
    fn filled(&mut self, shape: &str, depth: u32) -> String {
        let mut pieces = shape.split('#');
        let mut code = pieces.next().unwrap().to_owned();
        let mut own_id = 0;
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            code += &match hole {
                "V" => self.pick(&VARIABLES).to_owned(),
                "T" => self.integer.to_owned(),
                "N" => self.one_of(&NUMBERS, depth),
                "C" if self.rng.u8(..8) == 0 => self.one_of(self.dialect.conditions, depth),
                "C" if depth == 0 => self.one_of(&CONDITIONS[..8], 0),
                "C" => self.one_of(&CONDITIONS, 0),
                "S" if depth == 0 || self.rng.u8(..5) == 0 => {
                    self.one_of(self.dialect.statements, 1) + "\n"
                }
                "S" => self.one_of(self.dialect.blocks, depth - 1) + "\n",
                "I" => {
                    self.last_id += 1;
                    own_id = self.last_id;
                    own_id.to_string()
                }
                _ => own_id.to_string(),
            };
            code += rest;
        }
        code
    }

    fn one_of(&mut self, shapes: &[&'static str], depth: u32) -> String {
        let shape = self.pick(shapes);
        self.filled(shape, depth)
    }
}
