//! Small projects that each stress one thing: their paths and texts.

pub const HOT_RUST: [(&str, &str); 2] = [
    (
        "Cargo.toml",
        "[package]\nname = \"hot\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[workspace]\n",
    ),
    (
        "src/lib.rs",
        "pub fn steps(mut n: u64) -> u64 {
            let mut steps = 0;
            while n != 1 {
                if n % 2 == 0 && n >= 2 { n /= 2; } else { n = 3 * n + 1; }
                steps += 1;
            }
            steps
        }
        #[test] fn sums() { assert!((1..1_000_000).map(steps).sum::<u64>() > 0); }\n",
    ),
];

pub const HOT_JAVA: [(&str, &str); 3] = [
    ("pom.xml", include_str!("../../corpora/pom.xml")),
    (
        "src/main/java/Hot.java",
        "class Hot { static long steps(long n) {
            long steps = 0;
            while (n != 1) {
                if (n % 2 == 0 && n >= 2) n /= 2; else n = 3 * n + 1;
                steps++;
            }
            return steps;
        } }\n",
    ),
    (
        "src/test/java/HotTest.java",
        "class HotTest { @org.junit.jupiter.api.Test void sums() {
            org.junit.jupiter.api.Assertions.assertTrue(java.util.stream.LongStream.range(1, 5_000_000).map(Hot::steps).sum() > 0);
        } }\n",
    ),
];

/// JUnit runs its eight tests at once, and each waits.
pub const WAITING_JAVA: [(&str, &str); 4] = [
    ("pom.xml", include_str!("../../corpora/pom.xml")),
    (
        "src/main/java/Slow.java",
        "class Slow { static int echo(int n) throws Exception {
            Thread.sleep(3000);
            return n;
        } }\n",
    ),
    (
        "src/test/java/SlowTest.java",
        "import static org.junit.jupiter.api.Assertions.assertEquals;
        import org.junit.jupiter.api.Test;
        class SlowTest {
            @Test void one() throws Exception { assertEquals(1, Slow.echo(1)); }
            @Test void two() throws Exception { assertEquals(2, Slow.echo(2)); }
            @Test void three() throws Exception { assertEquals(3, Slow.echo(3)); }
            @Test void four() throws Exception { assertEquals(4, Slow.echo(4)); }
            @Test void five() throws Exception { assertEquals(5, Slow.echo(5)); }
            @Test void six() throws Exception { assertEquals(6, Slow.echo(6)); }
            @Test void seven() throws Exception { assertEquals(7, Slow.echo(7)); }
            @Test void eight() throws Exception { assertEquals(8, Slow.echo(8)); }
        }\n",
    ),
    (
        "src/test/resources/junit-platform.properties",
        "junit.jupiter.execution.parallel.enabled=true
        junit.jupiter.execution.parallel.mode.default=concurrent
        junit.jupiter.execution.parallel.config.strategy=fixed
        junit.jupiter.execution.parallel.config.fixed.parallelism=8\n",
    ),
];
