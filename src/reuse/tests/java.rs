//! Edits of Java.

use super::{ALL, Sample};
use crate::language::Language;

const JAVA: Sample = Sample {
    language: Language::Java,
    files: &[
        (
            "src/main/java/p/Work.java",
            "class Work {
                static final int MOST = 9;
                static final int[] TABLE = table();
                private static Map<String, String> cache;
                /** Docs. */
                static int plain() { return 1; }
                static int limited() { return MOST; }
                static int[] table() { return new int[3]; }
                static Object cached() { if (cache == null) cache = load(); return cache; }
                static Map load() { return entries(2); }
                static Map entries(int n) { return Map.of(); }
                static int forFixture() { return 5; }
            }",
        ),
        (
            "src/main/java/p/Config.java",
            "class Config {
                private String text;
                Config() {}
                String text() { if (text == null) { text = render(); } return text; }
                String render() { return \"x\"; }
            }
            class Listener { int n; }
            enum Unit { A(Scale.of(1)); }
            class Scale { static int of(int n) { return n + 6; } static int unit() { return Unit.A.n; } }",
        ),
        (
            "src/test/java/p/Fixtures.java",
            "class Fixtures { static final Object SHARED = Work.forFixture(); }",
        ),
        (
            "src/test/java/p/WorkTest.java",
            "class WorkTest { @Test void plain() {} @Test void limited() {} }",
        ),
        (
            "src/test/java/p/CacheTest.java",
            "class CacheTest { @Test void fills() {} @Test void reads() {} }",
        ),
        (
            "src/test/java/p/FirstTest.java",
            "class FirstTest { @Test void first() { use(Fixtures.SHARED); } }",
        ),
        (
            "src/test/java/p/LaterTest.java",
            "class LaterTest extends Base { }",
        ),
        (
            "src/test/java/p/Base.java",
            "class Base { @Test void later() { use(Fixtures.SHARED, 0); } }",
        ),
        (
            "src/test/java/p/OrderedTest.java",
            "@TestMethodOrder(X.class) class OrderedTest { @Test void one() {} @Test void two() {} }",
        ),
    ],
    hits: &[
        ("outside", "table"),
        ("m:p.WorkTest#plain", "plain"),
        ("m:p.WorkTest#limited", "limited"),
        ("m:p.CacheTest#fills", "cached load entries"),
        ("m:p.CacheTest#reads", "cached"),
        ("m:p.CacheTest#makes", "Config text render"),
        ("m:p.CacheTest#owns", "Config text"),
        ("m:p.CacheTest#borrows", "text"),
        ("m:p.CacheTest#loads", "of unit"),
        ("m:p.CacheTest#counts", "unit"),
        ("m:p.FirstTest#first", "forFixture"),
        ("m:p.LaterTest#later", "limited"),
        ("m:p.OrderedTest#one", "plain"),
        ("m:p.OrderedTest#two", "limited"),
    ],
};

#[test]
fn a_java_edit_reaches_those_who_ran_or_may_use_it() {
    JAVA.check(&[
        ("/** Docs. */", "/** More docs. */", ""),
        ("return 1;", "return 2;", "one plain two"),
        ("= 9", "= 3", "later limited one two"),
        (
            "Config() {}",
            "Config() {} public int hashCode() { return 0; }",
            "borrows makes owns",
        ),
        ("SHARED, 0", "SHARED, 1", "later"),
        ("@Test void limited() {}", "", "limited plain"),
        ("{ int n; }", "{ long n; }", ALL),
    ]);
}

#[test]
fn what_runs_once_for_many_java_tests_counts_for_them_all() {
    JAVA.check(&[
        ("new int[3]", "new int[4]", ALL),
        ("Map.of()", "Map.of(1, 2)", "fills reads"),
        ("return \"x\"", "return \"y\"", "borrows makes"),
        ("n + 6", "n + 7", "counts loads"),
        ("return 5;", "return 4;", "first later"),
    ]);
}

#[test]
fn a_java_test_reaches_its_class_and_those_who_name_that_but_not_its_namesakes() {
    let sample = Sample {
        language: Language::Java,
        files: &[
            (
                "src/main/java/p/Mode.java",
                "class Mode {
                    static boolean isStrict;
                    static void tighten() { isStrict = true; }
                    static void configure() { tighten(); }
                    static int read() { return isStrict ? 1 : 0; }
                    static void work() {}
                }",
            ),
            (
                "src/test/java/p/ListTest.java",
                "class ListTest {
                    @BeforeEach void setUp() { begin(1); }
                    @Test void size() { check(2); }
                }",
            ),
            (
                "src/test/java/p/MapTest.java",
                "class MapTest {
                    @BeforeEach void setUp() {}
                    @Test void maps() { map.size(); }
                }",
            ),
            (
                "src/test/java/p/StrictTest.java",
                "class StrictTest {
                    @BeforeEach void setUp() { level = 4; }
                    private void choose() { Mode.isStrict = level > 5; }
                    private void prepare() { choose(); }
                    @Test void strict() { check(6); }
                }",
            ),
            (
                "src/test/java/p/SetTest.java",
                "class SetTest { @Test void sets() { check(3); } }
                class SortedTest extends SetTest {}",
            ),
            (
                "src/test/java/p/TreeTest.java",
                "class TreeTest extends SortedTest {}",
            ),
            (
                "src/test/java/p/AgainTest.java",
                "class AgainTest { @Test void again() { new SetTest().sets(); } }",
            ),
        ],
        hits: &[
            ("m:p.ListTest#size", "work"),
            ("m:p.MapTest#maps", "read"),
            ("m:p.StrictTest#strict", "work"),
            ("m:p.SetTest#sets", "work"),
            ("m:p.TreeTest#inherits", "work"),
            ("m:p.AgainTest#again", "work"),
        ],
    };
    let new_test = |body| format!("@Test void fresh() {{ {body} }} @Test void size");
    sample.check(&[
        ("check(2)", "check(9)", "size"),
        ("begin(1)", "begin(9)", "size"),
        ("check(6)", "check(9)", "strict"),
        ("check(6)", "prepare()", "maps strict"),
        ("level = 4", "level = 9", "maps strict"),
        ("check(6)", "Mode.configure()", "maps strict"),
        ("check(3)", "check(9)", "again inherits sets"),
        ("@Test void size", &new_test("Mode.work();"), "size"),
        (
            "@Test void size",
            &new_test("Mode.tighten();"),
            "maps size strict",
        ),
        (
            "@Test void size",
            &new_test("Mode.isStrict = true;"),
            "maps size strict",
        ),
    ]);
}

/// Members that the JVM or a framework acts on, though no code names them.
const UNSPELLED: Sample = Sample {
    language: Language::Java,
    files: &[
        (
            "src/main/java/p/Shop.java",
            "class Paths { static final String LIST = \"/list\"; static final String KEY = \"id\"; }
            class Api { @Route(Paths.LIST) int list() { return 200; } }
            class Order { Order(@Named(Paths.KEY) int id) {} }
            class Cart {
                private static final long serialVersionUID = 1L;
                static final Map RATES = null;
                static final int UNUSED = 5;
                int size() { return 0; }
            }
            @Immutable interface Config { int most(); }
            class Router {
                static void configure() { ImmutableConfig.builder(); }
                static void call() { serve(new Api()); }
                static void parse() { read(Order.class); }
                static void idle() { pass(); }
            }",
        ),
        (
            "src/test/java/p/ShopTest.java",
            "class ShopTest { @Test void calls() {} }",
        ),
    ],
    hits: &[
        ("m:p.ShopTest#calls", "call"),
        ("m:p.ShopTest#parses", "parse"),
        ("m:p.ShopTest#configures", "configure"),
        ("m:p.ShopTest#shops", "size"),
        ("m:p.ShopTest#idles", "idle"),
    ],
};

#[test]
fn a_constant_in_an_annotation_reaches_those_who_never_entered_the_method() {
    UNSPELLED.check(&[("/list", "/all", "calls"), ("\"id", "\"key", "parses")]);
}

#[test]
fn a_static_field_reaches_the_users_of_its_class_if_it_may_act_unnamed() {
    UNSPELLED.check(&[
        ("RATES = null", "RATES = Rates.ALL", "shops"),
        ("1L", "2L", "shops"),
        ("UNUSED = 5", "UNUSED = 6", ""),
        (
            "UNUSED = 5;",
            "UNUSED = 6; } class Lister { Object all = type.getFields(); } class Rest {",
            "shops",
        ),
    ]);
}

#[test]
fn an_annotated_type_reaches_the_users_of_what_is_generated_from_it() {
    UNSPELLED.check(&[("int most();", "int most(); int least();", "configures")]);
}

#[test]
fn a_container_meets_scanned_fakes_and_takes_beans_in_their_order() {
    let sample = Sample {
        language: Language::Java,
        files: &[
            (
                "src/main/java/p/App.java",
                "@Configuration class App { @Bean Rule one() {} @Bean Rule two() {} }",
            ),
            (
                "src/main/java/p/Shop.java",
                "class Shop { static void open() {} static void shut() {} }",
            ),
            (
                "src/test/java/p/FakeClock.java",
                "@Component class FakeClock implements Clock { public int hour() { return 9; } }",
            ),
            (
                "src/test/java/p/WiredTest.java",
                "import org.springframework.*; class WiredTest { @Test void wired() {} }",
            ),
            (
                "src/test/java/p/PlainTest.java",
                "@Tag(QUICK) class PlainTest { @Test void plain() { check(1); } }",
            ),
        ],
        hits: &[
            ("m:p.WiredTest#wired", "open"),
            ("m:p.PlainTest#plain", "open"),
        ],
    };
    sample.check(&[
        ("return 9", "return 2", "wired"),
        ("check(1)", "check(2)", "plain"),
        (
            "one() {} @Bean Rule two()",
            "two() {} @Bean Rule one()",
            "wired",
        ),
        (
            "open() {} static void shut()",
            "shut() {} static void open()",
            "",
        ),
    ]);
}
