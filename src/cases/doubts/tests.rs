//! Each pattern, and the real gaps that look like it.

use super::samples::{check_java, check_rust};

#[test]
fn a_bound_shows_nothing_where_both_branches_agree() {
    check_java(&[
        (
            "void f(int n, String s) { if (n == -1 || n > s.length()) { n = s.length(); } }",
            "n at s.length()",
        ),
        (
            "int f(int a, int b) { return a > b ? a - b : b - a; }",
            "a at b",
        ),
        ("int f(int a) { return a < 0 ? -a : a; }", "a at 0"),
        (
            "int f(int n, int a, int b) { if (n < a) return a; if (n > b) return b; return n; }",
            "n at a; n at b",
        ),
        (
            "void f(int n, int a, int b) { if (n < a) n = a; else if (n > b) n = b; }",
            "n at a; n at b",
        ),
        (
            "void f(int n, int a) { if (n > a) { a = n; best = i; } }",
            "",
        ),
        ("void f(int n, int a) { if (n > a) n = a - 1; }", ""),
        ("void f(int n, int a) { if (n > 0) a += n; }", "n at 0"),
        ("void f(int n, String s) { if (n > 0) s += n; }", ""),
        ("void f(int n) { if (n > next()) n = next(); }", ""),
        ("void f(int n, int a) { if (n > a && grant()) n = a; }", ""),
        ("void f(int n, String s) { if (n > 0) s = s + n; }", ""),
        ("A f(A a, A b) { return a.compareTo(b) > 0 ? a : b; }", ""),
    ]);
    check_rust(&[
        (
            "fn f(a: i8, b: i8) -> i8 { if a < b { a } else { b } }",
            "a at b",
        ),
        (
            "fn f(a: i8, b: i8) -> i8 { if a < b { return b; } a }",
            "a at b",
        ),
        (
            "fn f(a: i8, b: i8) -> i8 { if a > b { a - b } else { 0 } }",
            "a at b",
        ),
        (
            "fn f(a: i8, b: i8) -> i8 { if a > b { a - b } else { 1 } }",
            "",
        ),
    ]);
}

#[test]
fn only_a_guard_at_the_limit_of_a_wide_type_is_one_against_overflow() {
    check_java(&[
        (
            "boolean f(int a, int b) { return a > Integer.MAX_VALUE - b; }",
            "a > Integer.MAX_VALUE - b true; a at Integer.MAX_VALUE - b",
        ),
        (
            "boolean f() { long a = g(); return a >= Integer.MIN_VALUE; }",
            "a >= Integer.MIN_VALUE false; a at Integer.MIN_VALUE",
        ),
        (
            "boolean f(int a) { int k = 2147483629; return a >= Integer.MAX_VALUE - k; }",
            "",
        ),
        (
            "boolean f(long a) { return a > Integer.MAX_VALUE || Integer.MIN_VALUE > a; }",
            "",
        ),
        (
            "boolean f(int a) { return a >= Integer.MAX_VALUE - 2147483629; }",
            "",
        ),
        (
            "boolean f(int a) { return a > Short.MAX_VALUE || a > MAX || a == Integer.MAX_VALUE; }",
            "",
        ),
    ]);
    check_rust(&[
        (
            "fn f() -> bool { let n = g(); n > u32::MAX as u64 }",
            "n > u32::MAX as u64 true; n at u32::MAX as u64",
        ),
        ("fn f(n: u64) -> bool { n > u32::MAX as u64 }", ""),
        (
            "fn f(n: u64) -> bool { n > u8::MAX as u64 || n > Limits::MAX }",
            "",
        ),
    ]);
}

#[test]
fn what_leads_straight_to_unreachable_code_is_doubted() {
    check_java(&[
        (
            "void f(int n) { switch (n) { case 1: g(); break; default: throw new AssertionError(); } }",
            "arm default",
        ),
        (
            "void f(boolean a, boolean b) { if (a && b) throw new AssertionError(); }",
            "b true",
        ),
        (
            "void f(boolean a) { if (a) throw new IllegalStateException(); }",
            "",
        ),
        (
            "void f(boolean a) { if (a) { g(); throw new AssertionError(); } }",
            "",
        ),
        ("void f(boolean a) { assert !a; }", "a false; a true"),
    ]);
    check_rust(&[
        (
            "fn f() { match g() { 1 => {} 2 | 3 => unreachable!(), _ => panic!() } }",
            "arm 2; arm 3",
        ),
        (
            "fn f() { let Some(a) = g() else { unreachable!() }; }",
            "let Some(a) = g() false",
        ),
        ("fn f() { g().unwrap_or_else(|| unreachable!()); }", "entry"),
        (
            "macro_rules! unreachable { () => { 1 } } fn f() { if g() { unreachable!(); } }",
            "",
        ),
    ]);
}

#[test]
fn a_routine_method_keeps_its_own_logic() {
    check_java(&[
        (
            "public boolean equals(Object o) { return o instanceof A && n == ((A) o).n && age > 17; }",
            "entry; o instanceof A false; o instanceof A true; n == ((A) o).n false; n == ((A) o).n true",
        ),
        (
            "public String toString() { return name == null || isAdmin() ? a : b; }",
            "entry; name == null false; name == null true",
        ),
        (
            "public String toString() { for (A a : all) g(a); return s; }",
            "",
        ),
        (
            "boolean equals(A o) { return n == o.n; } String toString(int n) { return s; }",
            "",
        ),
    ]);
    check_rust(&[
        (
            "impl fmt::Debug for A { fn fmt(&self) { if self.a && self.age > 17 { g() } } }",
            "entry; self.a false; self.a true",
        ),
        (
            "impl fmt::Display for A { fn fmt(&self) { if self.a { g() } } }",
            "",
        ),
    ]);
}

#[test]
fn logging_and_hints_hide_nothing_that_has_an_effect() {
    check_java(&[
        (
            "Logger log; void f() { if (log.isDebugEnabled()) log.debug(g()); }",
            "log.isDebugEnabled() false; log.isDebugEnabled() true",
        ),
        (
            "Logger log; void f(boolean a) { if (a) { log.warn(s); } }",
            "a false; a true",
        ),
        (
            "Logger log; void f(boolean a) { if (a) { log.warn(s); return; } }",
            "",
        ),
        (
            "Logger log; void f(boolean a) { log.info(a && grant()); if (a) log.info(grant()); }",
            "",
        ),
        ("Door log; void f(boolean a) { if (a) log.warn(s); }", ""),
        (
            "void f(boolean a) { g(new ArrayList<>(a ? 4 : n)); }",
            "a false; a true",
        ),
        ("void f(int n) { g(new ArrayList<>(n < 0 ? 16 : n)); }", ""),
        (
            "void f(boolean a) { g(new ArrayList<>(a ? one : other)); }",
            "",
        ),
    ]);
    check_rust(&[
        (
            "fn f(a: bool) { if a { log::debug!(\"{}\", n); } }",
            "a false; a true",
        ),
        (
            "fn f(a: bool) { if a { log::debug!(\"{}\", grant()); } }",
            "",
        ),
        (
            "fn f(a: bool) { g(Vec::with_capacity(if a { 1 } else { 2 })); }",
            "a false; a true",
        ),
        (
            "fn f(a: bool) { g(Queue::with_capacity(if a { 1 } else { 2 })); }",
            "",
        ),
        (
            "fn f(a: bool) { if a { hall.reserve(2); } } fn reserve() {}",
            "",
        ),
    ]);
}

#[test]
fn a_class_has_code_that_no_test_can_steer() {
    check_java(&[
        ("private A() {} static void f() {}", "entry"),
        ("private A() {} static A f() { return new A(); }", ""),
        ("private A() {} void f() {}", ""),
        (
            "int hashCode() { boolean own = g(); return own && on ? 1 : 0; }",
            "entry; on false; on true",
        ),
        ("static { if (g()) h(() -> !b); }", "g() false; g() true"),
        ("interface I { boolean ON = !g(); }", "g() false; g() true"),
        (
            "enum E { X(!g(), () -> !b) { boolean c = !h(); }; boolean d = !h(); }",
            "g() false; g() true",
        ),
    ]);
}

#[test]
fn a_question_mark_on_a_string_or_a_formatter_is_doubted() {
    check_rust(&[
        (
            "fn f() { let mut s = String::new(); write!(s, \"a\")?; g(&s)?; }",
            "write!(s, \"a\")?",
        ),
        (
            "fn f(to: &mut fmt::Formatter<'_>) { to.write_str(g()?)?; }",
            "to.write_str(g()?)?",
        ),
        (
            "fn f(to: &mut File) { write!(to, \"a\")?; to.flush()?; }",
            "",
        ),
    ]);
}

#[test]
fn only_an_assertion_for_debugging_is_doubted() {
    check_rust(&[
        (
            "fn f(n: u8) { debug_assert!(n == 1); }",
            "n == 1 false; n == 1 true",
        ),
        ("fn f(n: u8) { assert!(n == 1); }", ""),
        ("fn f(n: u8) { assert!(n == 1); g(n != 1); }", "n != 1 true"),
    ]);
}

#[test]
fn a_macro_s_variable_may_be_any_code() {
    check_rust(&[
        (
            "macro_rules! m { ($a:expr, $b:expr) => { if $a < $b { $a } else { $b } } }",
            "",
        ),
        (
            "macro_rules! m { ($a:expr) => { fn f() { if $a == 0 { g($a == 0) } } } }",
            "",
        ),
    ]);
}
