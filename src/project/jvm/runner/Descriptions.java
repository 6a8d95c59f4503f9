package __firmcov.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.runner.Description;
import org.junit.runner.manipulation.Filter;

/** JUnit 4 describes a class as a tree, whose leaves are the tests. */
final class Descriptions {
    private Descriptions() {}

    /** With the parameters that a runner has added, as in {@code adds[3]}. */
    static String fullName(Description test) {
        return test.getMethodName() == null ? test.getDisplayName() : test.getMethodName();
    }

    static FoundTest found(Description test) {
        return new FoundTest(test.getClassName(), fullName(test), test.getDisplayName());
    }

    static List<FoundTest> testsIn(Description tree, Predicate<FoundTest> isWanted) {
        List<FoundTest> tests = new ArrayList<>();
        if (tree.isTest() && isWanted.test(found(tree))) {
            tests.add(found(tree));
        }
        for (Description child : tree.getChildren()) {
            tests.addAll(testsIn(child, isWanted));
        }
        return tests;
    }

    /** Keeps the wanted tests, and what lies above them. */
    static Filter filter(Predicate<Description> isWanted) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description tree) {
                if (tree.isTest()) {
                    return isWanted.test(tree);
                }
                return tree.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "firmcov";
            }
        };
    }
}
