package __firmcov.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;

/**
 * The last filter of one discovery on the JUnit Platform. It sees each test that the build's own
 * filters have left, and notes, drops or sorts it.
 */
final class PlatformDiscovery implements PostDiscoveryFilter {
    private final Plan plan;
    private final Gradle gradle;
    /** The position of each id in the order asked for; null if there is none. */
    private final Map<String, Integer> ranks;

    /** The tests at or below each descriptor, by its unique id. */
    private final Map<String, List<FoundTest>> testsWithin = new HashMap<>();
    private final Map<TestDescriptor, TestGroup> groups = new LinkedHashMap<>();
    private final Map<FoundTest, List<TestDescriptor>> paths = new HashMap<>();
    private final Set<TestDescriptor> sortedEngines = new HashSet<>();

    PlatformDiscovery(Plan plan, List<String> order) {
        this.plan = plan;
        gradle = new Gradle(plan);
        ranks = order == null ? null : Orders.ranks(order);
    }

    List<TestGroup> groups() {
        return new ArrayList<>(groups.values());
    }

    void addConstraints(PlatformParallelism parallelism) {
        paths.forEach((test, path) ->
                test.constraints = parallelism.of(path, classOf(path.get(1))));
    }

    /** By the id of each wanted test. Other engines may not take a unique id as a selector. */
    Map<String, List<UniqueId>> jupitersUniqueIds() {
        Map<String, List<UniqueId>> uniqueIds = new HashMap<>();
        paths.forEach((test, path) -> {
            if (test.key.startsWith("[engine:junit-jupiter]")) {
                UniqueId uniqueId = path.get(path.size() - 1).getUniqueId();
                uniqueIds.computeIfAbsent(test.id, absent -> new ArrayList<>()).add(uniqueId);
            }
        });
        return uniqueIds;
    }

    /** Null if no wanted test was discovered there. */
    List<FoundTest> testsWithin(String uniqueId) {
        return testsWithin.get(uniqueId);
    }

    @Override
    public FilterResult apply(TestDescriptor descriptor) {
        FoundTest test = descriptor.getChildren().isEmpty() ? testOf(descriptor) : null;
        if (test == null) {
            return FilterResult.included(null);
        }
        List<TestDescriptor> path = pathTo(descriptor);
        if (!isWanted(test, path)) {
            return FilterResult.excluded(null);
        }

        for (TestDescriptor step : path) {
            String uniqueId = step.getUniqueId().toString();
            testsWithin.computeIfAbsent(uniqueId, absent -> new ArrayList<>()).add(test);
        }
        groupOf(path).tests.add(test);
        paths.put(test, path);
        TestDescriptor engine = path.get(0);
        if (ranks != null && sortedEngines.add(engine)) {
            sort(engine);
        }
        return FilterResult.included(null);
    }

    private boolean isWanted(FoundTest test, List<TestDescriptor> path) {
        if (!plan.selects(test) || (ranks != null && !ranks.containsKey(test.id))) {
            return false;
        }
        return !gradle.hasPatterns() || gradle.selects(test, test.method, classOf(path.get(1)));
    }

    /** A class or suite stays whole. TestNG's engine doesn't say which classes need each other. */
    private TestGroup groupOf(List<TestDescriptor> path) {
        boolean isTestNg = path.get(0).getUniqueId().toString().equals("[engine:testng]");
        TestDescriptor whole = path.get(isTestNg ? 0 : 1);
        return groups.computeIfAbsent(
                whole, absent -> new TestGroup(classOf(whole), new ArrayList<>()));
    }

    /** Engines run children in the order of the tree. Returns the lowest rank in it. */
    private int sort(TestDescriptor parent) {
        List<TestDescriptor> children = new ArrayList<>(parent.getChildren());
        if (children.isEmpty()) {
            FoundTest test = testOf(parent);
            return ranks.getOrDefault(test == null ? "" : test.id, Integer.MAX_VALUE);
        }
        Map<TestDescriptor, Integer> lowestRanks = new HashMap<>();
        children.forEach(child -> lowestRanks.put(child, sort(child)));
        children.sort(Comparator.comparing(lowestRanks::get));
        children.forEach(parent::removeChild);
        children.forEach(parent::addChild);
        return lowestRanks.get(children.get(0));
    }

    /** From the engine down to the descriptor. */
    private static List<TestDescriptor> pathTo(TestDescriptor descriptor) {
        List<TestDescriptor> path = new ArrayList<>();
        for (TestDescriptor step = descriptor; step != null; step = step.getParent().orElse(null)) {
            path.add(step);
        }
        Collections.reverse(path);
        return path;
    }

    /** Empty if the descriptor doesn't stand for a class. */
    private static String classOf(TestDescriptor descriptor) {
        TestSource source = descriptor.getSource().orElse(null);
        return source instanceof ClassSource ? ((ClassSource) source).getClassName() : "";
    }

    /**
     * The test that a leaf stands for, named after the nearest method or class above it, or else
     * after its engine. Null for an empty container.
     */
    private static FoundTest testOf(TestDescriptor leaf) {
        String key = leaf.getUniqueId().toString();
        String className = "";
        TestDescriptor step = leaf;
        while (step != null && className.isEmpty()) {
            TestSource source = step.getSource().orElse(null);
            if (source instanceof MethodSource && !leaf.isRoot()) {
                MethodSource method = (MethodSource) source;
                return new FoundTest(method.getClassName(), method.getMethodName(), key);
            }
            className = step.isRoot() ? step.getUniqueId().getEngineId().orElse("") : classOf(step);
            step = step.getParent().orElse(null);
        }
        boolean runs = !leaf.isRoot() && (leaf.isTest() || leaf.mayRegisterTests());
        return runs ? new FoundTest(className, leaf.getLegacyReportingName(), key) : null;
    }
}
