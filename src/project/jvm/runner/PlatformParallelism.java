package __firmcov.runner;

import java.util.List;
import java.util.Set;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.TestDescriptor;

/**
 * What the JUnit Platform's engines would run at once. Modes and locks are asked of the engine's
 * own descriptors, so defaults, annotations, orderers and lifecycles count as in that version.
 */
final class PlatformParallelism {
    private static final String JUPITER = "junit.jupiter.execution.parallel.";
    private static final String VINTAGE = "junit.vintage.execution.parallel.";
    private static final String NODE = "org.junit.platform.engine.support.hierarchical.Node";
    /** The resource that {@code @Isolated} locks. */
    private static final String EVERYTHING =
            "org.junit.platform.engine.support.hierarchical.ExclusiveResource.GLOBAL_KEY";

    private final ConfigurationParameters parameters;
    private final BuildThreads buildThreads;
    private final int cores = Runtime.getRuntime().availableProcessors();

    PlatformParallelism(ConfigurationParameters parameters, BuildThreads buildThreads) {
        this.parameters = parameters;
        this.buildThreads = buildThreads;
    }

    boolean isEnabled() {
        return isSet(JUPITER + "enabled")
                || isSet(VINTAGE + "enabled")
                || buildThreads.areAskedFor();
    }

    /** {@code path} leads from the engine to the test. */
    Constraints of(List<TestDescriptor> path, String startingClass) {
        String engine = path.get(0).getUniqueId().getEngineId().orElse("");
        Constraints constraints = new Constraints(startingClass.isEmpty() ? engine : startingClass);
        try {
            if (engine.equals("junit-jupiter") && isSet(JUPITER + "enabled")) {
                addJupitersModes(path, constraints);
            } else if (engine.equals("junit-vintage") && isSet(VINTAGE + "enabled")) {
                addVintagesModes(startingClass, constraints);
            } else if (engine.equals("junit-vintage")) {
                return buildThreads.ofJUnit4(startingClass);
            }
            for (TestDescriptor step : path) {
                addLocks(step, constraints);
            }
        } catch (ReflectiveOperationException | LinkageError unknown) {
            // Before version 1.3 there are neither modes nor locks.
            constraints.isIsolated = isEnabled();
        }
        return constraints;
    }

    private void addJupitersModes(List<TestDescriptor> path, Constraints constraints)
            throws ReflectiveOperationException {
        constraints.threads = jupitersThreads();
        if (isConcurrent(path.get(1))) {
            constraints.turn = "";
        }
        constraints.leavesClass = true;
        for (TestDescriptor step : path.subList(2, path.size())) {
            constraints.leavesClass &= isConcurrent(step);
        }
    }

    private int jupitersThreads() {
        String strategy = text(JUPITER + "config.strategy");
        if (strategy.equalsIgnoreCase("fixed")) {
            return (int) number(JUPITER + "config.fixed.parallelism", cores);
        }
        if (strategy.equalsIgnoreCase("custom")) {
            return cores;
        }
        return (int) (number(JUPITER + "config.dynamic.factor", 1) * cores);
    }

    private void addVintagesModes(String startingClass, Constraints constraints)
            throws ReflectiveOperationException {
        constraints.threads = (int) number(VINTAGE + "pool-size", cores);
        if (isSet(VINTAGE + "classes")) {
            constraints.turn = "";
        }
        constraints.leavesClass = isSet(VINTAGE + "methods")
                && BuildThreads.hasIndependentMethods(Classes.named(startingClass));
    }

    private static boolean isConcurrent(TestDescriptor step) throws ReflectiveOperationException {
        Object mode = Classes.named(NODE).getMethod("getExecutionMode").invoke(step);
        return mode.toString().equals("CONCURRENT");
    }

    private static void addLocks(TestDescriptor step, Constraints constraints)
            throws ReflectiveOperationException {
        Class<?> node = Classes.named(NODE);
        if (!node.isInstance(step)) {
            return;
        }
        for (Object lock : (Set<?>) node.getMethod("getExclusiveResources").invoke(step)) {
            String resource = (String) lock.getClass().getMethod("getKey").invoke(lock);
            Object mode = lock.getClass().getMethod("getLockMode").invoke(lock);
            boolean writes = !mode.toString().equals("READ");
            if (resource.equals(EVERYTHING)) {
                constraints.isIsolated |= writes;
            } else if (!isOfOneJvm(resource)) {
                (writes ? constraints.writtenResources : constraints.readResources).add(resource);
            }
        }
    }

    /** Each JVM has its own system properties, standard streams, locale and time zone. */
    private static boolean isOfOneJvm(String resource) {
        return resource.matches("java\\.(lang\\.System|util\\.Locale|util\\.TimeZone)\\b.*");
    }

    private boolean isSet(String key) {
        return Boolean.parseBoolean(text(key));
    }

    private double number(String key, double fallback) {
        return BuildThreads.number(text(key), fallback);
    }

    private String text(String key) {
        return parameters.get(key).orElse("").trim();
    }
}
