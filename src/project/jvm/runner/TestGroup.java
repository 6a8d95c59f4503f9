package __firmcov.runner;

import java.util.List;

/** Tests that must run in the same shard, such as those of one class or one suite. */
final class TestGroup {
    /** The class that other shards must leave out for these tests not to run; may be empty. */
    final String startingClass;
    final List<FoundTest> tests;

    TestGroup(String startingClass, List<FoundTest> tests) {
        this.startingClass = startingClass;
        this.tests = tests;
    }
}
