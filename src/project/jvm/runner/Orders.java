package __firmcov.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs tests in an order that firmcov has chosen. */
final class Orders {
    private Orders() {}

    /** Neighbours in the order that are of one class share one run of its fixtures. */
    static void run(Driver driver, List<String> classes, List<String> order) throws Exception {
        Map<String, String> startingClasses = findStartingClasses(driver, classes, order);
        List<String> found = new ArrayList<>(order);
        found.retainAll(startingClasses.keySet());

        int start = 0;
        while (start < found.size()) {
            String testClass = FoundTest.classOf(found.get(start));
            String startingClass = startingClasses.get(found.get(start));
            int end = start + 1;
            while (end < found.size()
                    && FoundTest.classOf(found.get(end)).equals(testClass)
                    && startingClasses.get(found.get(end)).equals(startingClass)) {
                end++;
            }
            driver.runInOrder(startingClass, found.subList(start, end));
            start = end;
        }
    }

    /**
     * For each id, the class to hand to the framework. That is the test's own class, unless the
     * test is nested or the member of a suite.
     */
    private static Map<String, String> findStartingClasses(
            Driver driver, List<String> classes, List<String> order) throws Exception {
        Set<String> candidates = new LinkedHashSet<>();
        order.forEach(id -> candidates.add(FoundTest.classOf(id)));
        candidates.retainAll(new HashSet<>(classes));
        candidates.addAll(classes);

        Set<String> missing = new HashSet<>(order);
        Map<String, String> startingClasses = new HashMap<>();
        for (String candidate : candidates) {
            if (missing.isEmpty()) {
                break;
            }
            for (FoundTest test : driver.testsOf(candidate)) {
                if (missing.remove(test.id)) {
                    startingClasses.put(test.id, candidate);
                }
            }
        }
        return startingClasses;
    }

    /** The position of each id in the order. */
    static Map<String, Integer> ranks(List<String> order) {
        Map<String, Integer> ranks = new HashMap<>();
        for (String id : order) {
            ranks.putIfAbsent(id, ranks.size());
        }
        return ranks;
    }
}
