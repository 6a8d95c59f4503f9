//! Edits of Java that write a static field, and so reach the tests that share it.

use super::{ALL, Sample};
use crate::language::Language;

/// Names that only look like those of kept state.
const NAMESAKES: Sample = Sample {
    language: Language::Java,
    files: &[
        (
            "src/main/java/p/Page.java",
            "class Page {
                static final Pattern SPACES = null;
                static StringBuilder html;
                static int shared() { return html.length() + SPACES.flags(); }
                static void local() { String html = \"\"; html += one(); }
                static int one() { return 1; }
                static String trimmed() { return SPACES.matcher(two()).replaceAll(\"\"); }
                static int two() { return 2; }
                static void fill() { html.append(three()); }
                static int three() { return 3; }
                static int four() { return 4; }
                static int five() { return 5; }
            }",
        ),
        (
            "src/test/java/p/Server.java",
            "class Server {
                static int port;
                static int start() { if (port == 0) port = Page.four(); return port; }
            }",
        ),
        (
            "src/test/java/p/PageTest.java",
            "class PageTest {
                @Test void a() {} @Test void b() {} @Test void c() {} @Test void reads() {}
                @Test void starts() { Server.start(); }
                @Test void connects() { Server.start(); }
                @Test void direct() { Page.five(); }
            }",
        ),
    ],
    hits: &[
        ("m:p.PageTest#a", "local one"),
        ("m:p.PageTest#b", "trimmed two"),
        ("m:p.PageTest#c", "fill three"),
        ("m:p.PageTest#reads", "shared"),
        ("m:p.PageTest#starts", "four"),
        ("m:p.PageTest#connects", "shared"),
        ("m:p.PageTest#direct", "five"),
    ],
};

#[test]
fn only_a_real_write_of_a_static_field_reaches_its_users() {
    NAMESAKES.check(&[
        ("return 1;", "return 0;", "a"),
        ("return 2;", "return 0;", "b"),
        ("return 3;", "return 0;", "a c connects reads"),
        ("return 4;", "return 0;", "connects starts"),
        ("return 5;", "return 0;", "direct"),
    ]);
}

#[test]
fn every_way_to_write_a_static_field_reaches_its_users() {
    let sample = Sample {
        language: Language::Java,
        files: &[
            (
                "src/main/java/p/Ids.java",
                "class Ids {
                    static Counter last;
                    static void write() { pass(); }
                    static void read() { use(last); }
                    static void idle() {}
                }",
            ),
            (
                "src/test/java/p/IdsTest.java",
                "class IdsTest { @Test void a() {} @Test void b() {} @Test void c() {} }",
            ),
        ],
        hits: &[
            ("m:p.IdsTest#a", "write"),
            ("m:p.IdsTest#b", "read"),
            ("m:p.IdsTest#c", "idle"),
        ],
    };
    sample.check(&[
        ("pass()", "++last", "a b"),
        ("pass()", "--Ids.last", "a b"),
        ("pass()", "last %= 2", "a b"),
        ("pass()", "last >>>= 1", "a b"),
        ("pass()", "last.incrementAndGet()", "a b"),
        ("pass()", "use(1 + last >= 2)", "a"),
    ]);
}

#[test]
fn a_method_that_changes_its_object_writes_the_static_field_that_holds_it() {
    let sample = Sample {
        language: Language::Java,
        files: &[
            (
                "src/main/java/p/Jar.java",
                "class Jar {
                    int level;
                    Jar inner;
                    static Jar shared() { return Gate.JAR; }
                    static Jar fresh() { return new Jar(); }
                    void fill(int x) { level = x; }
                    void topUp() { fill(9); }
                    void pour() { inner.topUp(); }
                    int peek(int x) { int level = x; level++; return level; }
                }",
            ),
            (
                "src/main/java/p/Tank.java",
                "enum Tank { ONLY; int litres; void flood() { litres = 9; } }",
            ),
            (
                "src/main/java/p/Gate.java",
                "class Gate {
                    static final Jar JAR = null;
                    static final Paint PAINT = null;
                    static void write() { pass(); }
                    static void read() { use(JAR, PAINT, Tank.ONLY); }
                    static void idle() {}
                }",
            ),
            (
                "src/test/java/p/GateTest.java",
                "class GateTest { @Test void a() {} @Test void b() {} @Test void c() {} }",
            ),
        ],
        hits: &[
            ("m:p.GateTest#a", "write"),
            ("m:p.GateTest#b", "read"),
            ("m:p.GateTest#c", "idle"),
        ],
    };
    sample.check(&[
        ("pass()", "JAR.fill(1)", "a b"),
        ("pass()", "JAR.topUp()", "a b"),
        ("pass()", "JAR.pour()", "a b"),
        ("pass()", "Tank.ONLY.flood()", "a b"),
        ("pass()", "Jar.shared().fill(1)", "a b"),
        ("pass()", "Jar.shared().level = 1", "a b"),
        ("pass()", "Jar it = JAR; it.fill(1)", "a b"),
        ("pass()", "var it = Jar.shared(); it.level++", "a b"),
        ("pass()", "Jar it = JAR; it = Jar.fresh()", "a"),
        ("pass()", "Jar.fresh().fill(1)", "a"),
        ("pass()", "Tank.shared().fill(1)", "a"),
        ("pass()", "JAR.peek(1)", "a"),
        ("pass()", "PAINT.fill(1)", "a"),
    ]);
}

#[test]
fn only_changed_code_is_suspected_of_spoiling_what_it_gives_back_to_a_pool() {
    let sample = Sample {
        language: Language::Java,
        files: &[
            (
                "src/main/java/p/TextPool.java",
                "class TextPool {
                    Text idle;
                    void release(Text it) { idle = it; }
                    void acquire(Text it) { idle = it; }
                }",
            ),
            (
                "src/main/java/p/Page.java",
                "enum Page {
                    FIRST;
                    static void giveBack(Text it) { POOL.release(it); }
                    static void keep(Text it) { POOL.acquire(it); }
                    static void write() { giveBack(make(1)); }
                    static void name() { keep(make(2)); }
                    static void count() { pass(); }
                    static void drop(Text it) { OWN.release(it); }
                    static void read() { use(POOL, OWN, FIRST); }
                }
                class Given { static final TextPool POOL = new TextPool(Text::new); }
                class Own { static final TextPool OWN = new TextPool(); }",
            ),
            (
                "src/test/java/p/PageTest.java",
                "class PageTest {
                    @Test void writes() {} @Test void names() {}
                    @Test void counts() {} @Test void reads() {}
                }",
            ),
        ],
        hits: &[
            ("m:p.PageTest#writes", "write giveBack"),
            ("m:p.PageTest#names", "name keep"),
            ("m:p.PageTest#counts", "count drop"),
            ("m:p.PageTest#reads", "read"),
        ],
    };
    sample.check(&[
        ("make(1)", "make(9)", "writes"),
        ("make(2)", "make(9)", "names reads writes"),
        ("pass()", "POOL.release(null)", ALL),
        ("pass()", "drop(null)", "counts reads"),
        ("pass()", "int none = 0, FIRST = 1", "counts"),
    ]);
}
