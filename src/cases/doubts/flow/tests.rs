//! What the walk proves, and above all what it must not.

use crate::cases::doubts::samples::{check_java, check_rust, doubts_in};
use crate::coverage::Doubt;
use crate::syntax::testing::{java, rust};

/// Each row has the body of one method.
#[track_caller]
fn check_java_bodies(rows: &[(&str, &str)]) {
    for (body, expected) in rows {
        let members = format!(
            "int field; volatile int shared; static final int MOST = 8; \
             void f(int n, int m, long big, double d, Integer box, String s, Object o, int[] all, \
             List<A> list, Own own, boolean b) {{ {body} }}"
        );
        check_java(&[(&members, expected)]);
    }
}

#[track_caller]
fn check_rust_bodies(rows: &[(&str, &str)]) {
    for (body, expected) in rows {
        let items = format!(
            "const MOST: u32 = 8; impl A {{ fn f(&mut self, n: u32, i: i32, x: f64, s: &str, \
             list: &mut Vec<u8>, b: bool) {{ {body} }} }}"
        );
        check_rust(&[(&items, expected)]);
    }
}

#[test]
fn an_earlier_check_rules_out_a_java_case() {
    check_java_bodies(&[
        ("if (n == 0) return; if (n > 0) g();", "n at 0"),
        ("if (n == m) return; g(m < n ? 1 : 2);", "m at n"),
        (
            "if (n < m) g(); else if (n > m) g(); else if (n == m) g();",
            "n == m false",
        ),
        (
            "if (o == null) throw e; g(o != null && b);",
            "o != null false",
        ),
        ("g(o instanceof A && o != null);", "o != null false"),
        ("s.trim(); g(s == null);", "s == null true"),
        ("if (b) { g(); g(!b); }", "b false"),
        ("if (d < 1) g(1 > d);", "1 > d false"),
        (
            "if (field == 3) g(this.field != 3);",
            "this.field != 3 true",
        ),
        (
            "boolean ok = o != null && b; if (ok) g(o == null);",
            "o == null true",
        ),
        ("while (n < m) n = g(); g(n < m);", "n < m true"),
        (
            "if (s.isEmpty()) return; g(s.length() > 0);",
            "s.length() > 0 false; s.length() at 0",
        ),
        (
            "if (n == 1 && n == 2) g(b || m == 0);",
            "n == 2 true; b false; b true; m == 0 false; m == 0 true",
        ),
    ]);
}

#[test]
fn a_java_value_has_a_range() {
    check_java_bodies(&[
        (
            "g(all.length < 0, list.size() == -1);",
            "all.length < 0 true; list.size() == -1 true",
        ),
        ("int k = b ? 1 : 2; g(k == 3);", "k == 3 true"),
        ("if (s == null) s = \"\"; g(s == null);", "s == null true"),
        (
            "g((n & 15) == 16, n % 4 == 4, n % 4 == -3);",
            "(n & 15) == 16 true; n % 4 == 4 true",
        ),
        (
            "g(s.indexOf('a') == -2, Math.min(n, 5) == 6);",
            "s.indexOf('a') == -2 true; Math.min(n, 5) == 6 true",
        ),
        ("if (n == 9) g(n == MOST);", "n == MOST true"),
        ("for (int k = 1; k != n; k++) g(k == 0);", "k == 0 true"),
    ]);
}

#[test]
fn a_java_fact_does_not_outlast_a_change() {
    check_java_bodies(&[
        ("if (n == 0) return; n--; g(n > 0);", ""),
        ("if (n == 0) { if (b) n = 1; g(n == 0); }", ""),
        ("if (n == 0) g(n++ == m, n == m - 1 || (n = m) == 0);", ""),
        ("if (field == 3) { g(); g(field == 3); }", ""),
        ("if (field == 3) { own.field = 4; g(field == 3); }", ""),
        ("if (field == 3) synchronized (this) { g(field == 3); }", ""),
        ("if (field == 3) g(() -> field == 3);", ""),
        ("if (shared == 3) g(shared == 3);", ""),
        ("if (list.isEmpty()) g(list.isEmpty());", ""),
        ("if (own.next()) g(own.next());", ""),
        ("int k = 0; while (b) { g(k == 0); k = g(); }", ""),
        (
            "int k = 0; do { if (b) continue; k = 1; } while (k == 1);",
            "",
        ),
        ("int k = 0; for (;; g(k == 1)) { k = 1; if (b) k = 2; }", ""),
        ("while (n == 0) { if (b) break; n = g(); } g(n == 0);", ""),
        (
            "int k = 0; try { k = 1; g(); k = 0; } catch (E e) { g(k == 1); } g(k == 1);",
            "",
        ),
        (
            "int k = 0; try { k = 1; g(); k = 0; } finally { g(k == 1); }",
            "",
        ),
        (
            "int k = 0; switch (n) { case 1: k = 1; case 2: g(k == 1); } g(k == 1);",
            "",
        ),
        (
            "out: { if (b) break out; if (n == 0) return; } g(n == 0);",
            "",
        ),
    ]);
}

#[test]
fn java_numbers_overflow_round_and_may_be_no_number() {
    check_java_bodies(&[
        ("if (d < 1) return; g(d >= 1);", ""),
        ("g(d == d);", ""),
        ("if (d > 0 && d < 1) g();", ""),
        ("if (g() > 0 && own.size() < 0) g();", ""),
        ("if (n > 0 && m > 0) g(n + m < 0, n * m == 0);", ""),
        ("if (n > 0) g(n + 1 == -2147483648, (byte) n == -1);", ""),
        ("long wide = n; g(wide + 1 == 2147483648L);", ""),
        ("if (big > 0) g((int) big == 0);", ""),
        ("int k = 1; while (b) { k += 1000000000; g(k == -5); }", ""),
        ("if (n > 0) while (b) { n++; g(n == -2147483648); }", ""),
        ("byte k = 1; while (b) { k++; g(k == -5); }", ""),
        (
            "Integer other = n; if (other != box) g(other <= box && other >= box);",
            "",
        ),
        ("float f = big; float e = big + 1; g(f == e);", ""),
        ("g(Math.abs(n) == -2147483648);", ""),
    ]);
}

#[test]
fn rust_cases_are_ruled_out() {
    check_rust_bodies(&[
        ("g(n >= 0);", "n >= 0 false"),
        ("if i == 0 { return; } g(i > 0);", "i at 0"),
        ("if self.at == 0 { g(self.at != 0); }", "self.at != 0 true"),
        (
            "if !s.is_empty() { g(); g2(s.len() + 1 == n as usize); }",
            "",
        ),
        ("if !s.is_empty() { g(s.len() == 0); }", "s.len() == 0 true"),
        (
            "for k in 1..n { g(k == 0, k == n); }",
            "k == 0 true; k == n true",
        ),
        ("for k in 1..=n { g(k == n); }", ""),
        ("if n == 9 { g(n == MOST); }", "n == MOST true"),
        (
            "let mut k = 1; while b { g(k == 0); k += 1; }",
            "k == 0 true",
        ),
        (
            "match i { k if k == 0 => {} k if k < 0 => {} _ => {} }",
            "k at 0",
        ),
        ("if n == 0 { panic!() } g(n == 0);", "n == 0 true"),
        (
            "g(cfg!(windows) && b, cfg!(unix) && n == 1, cfg!(test) && i == 1);",
            "b false; b true",
        ),
        ("if cfg!(not(unix)) { g(|| h()?); }", "entry; h()?"),
    ]);
}

#[test]
fn a_rust_fact_does_not_outlast_a_borrow_or_a_macro() {
    check_rust_bodies(&[
        ("let mut k = 0; bump(&mut k); g(k == 0);", ""),
        ("let mut k = 0; k.add_assign(1); g(k == 0);", ""),
        (
            "let mut k = 0; let mut up = || k += 1; up(); g(k == 0);",
            "",
        ),
        ("let mut k = 0; bump!(k); g(k == 0);", ""),
        ("let k = 0; declare!(k); g(k == 0);", ""),
        (
            "let mut k = 0; match k { ref mut r => *r = 1 } g(k == 0);",
            "",
        ),
        ("let mut k = 0; (k, _) = g(); g(k == 0);", ""),
        (
            "let mut k = 0; let p = &raw mut k; k = 0; unsafe { *p = 1 } g(k == 0);",
            "",
        ),
        ("if n == 0 { let n = g(); g(n == 0); }", ""),
        ("if n == 0 { if let Some(n) = g() { g(n == 0); } }", ""),
        ("let k = g(); #[cfg(windows)] let k = 0; g(k == 0);", ""),
        ("#[cfg(windows)] if n == 0 { return; } g(n == 0);", ""),
        (
            "if list.is_empty() { list.push(1); g(list.is_empty()); }",
            "",
        ),
        ("if self.at == 0 { self.at += 1; g(self.at == 0); }", ""),
        ("while n == 0 { leave!(); } g(n == 0);", ""),
        (
            "'out: { if b { break 'out; } if n == 0 { return; } } g(n == 0);",
            "",
        ),
        ("if x < 1.0 { return; } g(x >= 1.0);", ""),
        ("g(n - 1 == 4294967295, i as u8 == 255);", ""),
        (
            "let mut k = 0; for _ in s.chars() { g(k == 0); k = 1; }",
            "",
        ),
    ]);
}

#[test]
fn a_doubt_names_its_ground() {
    let tree = java(
        "class A { void f(int n, String s) {\nif (n < 1) return;\nif (n > 9) return;\ng(n == 0, s.length() == -1); } }",
    );
    let (_, doubts): (Vec<String>, Vec<Doubt>) = doubts_in(&tree).into_iter().unzip();
    let expected = [
        Doubt::RuledOut {
            code: "n < 1".into(),
            line: 2,
        },
        Doubt::NeverBelow {
            code: "s.length()".into(),
            least: "0".into(),
        },
    ];
    assert_eq!(doubts, expected);
}

#[test]
fn nothing_is_proved_of_code_that_is_nested_too_deeply() {
    let nested = format!("{}g(n >= 0){}", "{".repeat(200), "}".repeat(200));
    let work = move || doubts_in(&rust(&format!("fn f(n: u8) {{ g(n >= 0); {nested} }}")));
    let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(work);
    assert_eq!(thread.unwrap().join().unwrap(), []);
}
