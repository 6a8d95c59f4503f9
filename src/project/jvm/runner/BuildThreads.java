package __firmcov.runner;

import java.util.List;
import java.util.Locale;

/** The threads that the build tool asks of JUnit 4 or TestNG, as with Surefire's parallel. */
final class BuildThreads {
    private static final String NOT_THREAD_SAFE = "net.jcip.annotations.NotThreadSafe";

    /** In lower case, such as {@code methods}; empty if the build asks for no threads. */
    final String mode;
    /** 0 if the build gives none. */
    final int count;
    /** Only JUnit heeds it. */
    private final boolean isPerCore;

    BuildThreads(Plan plan) {
        List<String> values = plan.all("parallel");
        String named = values.isEmpty() ? "" : values.get(0).trim().toLowerCase(Locale.ROOT);
        mode = named.matches("none|false") ? "" : named;
        count = values.isEmpty() ? 0 : (int) number(values.get(1), 0);
        isPerCore = !values.isEmpty() && Boolean.parseBoolean(values.get(2));
    }

    /** A faulty number is for the framework to refuse. */
    static double number(String text, double fallback) {
        try {
            double number = Double.parseDouble(text);
            return number > 0 ? number : fallback;
        } catch (NumberFormatException faulty) {
            return fallback;
        }
    }

    boolean areAskedFor() {
        return !mode.isEmpty();
    }

    /** For a test that JUnit 4 starts from this class. */
    Constraints ofJUnit4(String startingClass) {
        Constraints constraints = new Constraints(startingClass);
        if (!areAskedFor()) {
            return constraints;
        }
        int cores = isPerCore ? Runtime.getRuntime().availableProcessors() : 1;
        constraints.threads = Math.max(1, count) * cores;
        try {
            Class<?> type = Classes.named(startingClass);
            boolean isSuite = Classes.hasAnnotation(type, "org.junit.runners.Suite$SuiteClasses");
            if (covers("classes") || (isSuite && covers("suites"))) {
                constraints.turn = "";
            }
            constraints.leavesClass = covers("methods") && hasIndependentMethods(type);
            constraints.isIsolated = Classes.hasAnnotation(type, NOT_THREAD_SAFE);
            return constraints;
        } catch (ReflectiveOperationException | LinkageError unreadable) {
            return new Constraints(startingClass);
        }
    }

    /** Any other runner than JUnit's plain ones may ignore a filter, or run a whole suite. */
    static boolean hasIndependentMethods(Class<?> type) throws ReflectiveOperationException {
        for (Class<?> runner : Classes.classesIn(type, "org.junit.runner.RunWith")) {
            if (!runner.getName().equals("org.junit.runners.Parameterized")
                    && !Classes.isSubtype(runner, "org.junit.runners.BlockJUnit4ClassRunner")) {
                return false;
            }
        }
        return Classes.hasMethodAnnotated(type, "org.junit.Test")
                && !Classes.hasAnnotation(type, "org.junit.FixMethodOrder")
                && Classes.methodsOf(type).stream().noneMatch(it -> it.getName().equals("suite"));
    }

    private boolean covers(String level) {
        return mode.contains(level)
                || mode.equals("all")
                || (mode.equals("both") && !level.equals("suites"));
    }
}
