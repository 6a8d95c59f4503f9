package __firmcov.runner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Chooses tests by Gradle's rules. Its own code for that can't be borrowed: it isn't on the
 * class path of the tests, and it changes from version to version.
 */
final class Gradle {
    private static final String RUN_WITH = "org.junit.runner.RunWith";

    /** A test must match one pattern of each list: the build script's, and the command line's. */
    private final List<List<NamePattern>> includes = new ArrayList<>();
    private final List<NamePattern> excludes;
    private final boolean scansClasses;

    Gradle(Plan plan) {
        plan.each("gradle-include").forEach(patterns -> includes.add(compile(patterns)));
        excludes = compile(plan.all("gradle-exclude"));
        scansClasses = !plan.has("gradle-unscanned");
    }

    /** Whether Gradle would hand this class to JUnit 4. */
    boolean startsWithJUnit4(String className) throws ReflectiveOperationException, IOException {
        try {
            Class<?> type = Classes.named(className);
            return !isInEnclosed(type) && (!scansClasses || isDetectedAsJUnit4(type));
        } catch (LinkageError missingLibrary) {
            // Gradle reads class files, so it passes over a helper that can't be linked.
            if (Classes.fileHolds(className, "Lorg/junit/Test;")) {
                throw missingLibrary;
            }
            return false;
        }
    }

    /** Whether Gradle would hand this class to the JUnit Platform. */
    boolean startsWithPlatform(String className) throws ReflectiveOperationException {
        Class<?> type = Classes.named(className);
        return !Classes.isInner(type) && !isInEnclosed(type);
    }

    /**
     * Applies {@code --tests} and the task's filter. A pattern may give the test's full name, as
     * in {@code adds[3]}, or the class that the test is started from, such as a suite.
     */
    boolean selects(FoundTest test, String fullName, String startingClass) {
        for (List<NamePattern> patterns : includes) {
            boolean isIncluded = matchesAny(patterns, test.className, test.method)
                    || matchesAny(patterns, test.className, fullName)
                    || matchesAny(patterns, startingClass, test.method);
            if (!isIncluded) {
                return false;
            }
        }
        return !matchesAny(excludes, test.className, test.method)
                && !matchesAny(excludes, test.className, fullName)
                && !matchesAny(excludes, startingClass, test.method);
    }

    boolean selects(FoundTest test) {
        return selects(test, test.method, test.className);
    }

    /** Under JUnit 4, a pattern takes in a whole suite only if no exclusion may concern it. */
    boolean mayExcludeFrom(String className) {
        return excludes.stream().anyMatch(pattern -> pattern.mayMatchIn(className));
    }

    boolean hasPatterns() {
        return !includes.isEmpty() || !excludes.isEmpty();
    }

    private static boolean isDetectedAsJUnit4(Class<?> type) {
        if (Classes.isAbstract(type) || Classes.isInner(type)) {
            return false;
        }
        return Classes.hasAnnotation(type, RUN_WITH)
                || Classes.isSubtype(type, "junit.framework.TestCase")
                || Classes.hasMethodAnnotated(type, "org.junit.Test");
    }

    /** {@code Enclosed} runs the members of its class, so they aren't started a second time. */
    private static boolean isInEnclosed(Class<?> type) throws ReflectiveOperationException {
        Class<?> outermost = type;
        while (outermost.getEnclosingClass() != null) {
            outermost = outermost.getEnclosingClass();
        }
        return outermost != type && Classes.classesIn(outermost, RUN_WITH).stream().anyMatch(
                runner -> runner.getName().equals("org.junit.experimental.runners.Enclosed"));
    }

    private static List<NamePattern> compile(List<String> patterns) {
        List<NamePattern> compiled = new ArrayList<>();
        patterns.forEach(pattern -> compiled.add(new NamePattern(pattern)));
        return compiled;
    }

    private static boolean matchesAny(List<NamePattern> patterns, String className, String method) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(className, method));
    }

    /** Names a class or a method; without the package, if it begins with a capital. */
    private static final class NamePattern {
        private final boolean omitsPackage;
        private final Pattern regex;

        NamePattern(String pattern) {
            omitsPackage = !pattern.isEmpty() && Character.isUpperCase(pattern.charAt(0));
            regex = Pattern.compile(Pattern.quote(pattern).replace("*", "\\E.*\\Q"));
        }

        boolean matches(String className, String method) {
            String name = nameOf(className);
            return regex.matcher(name).matches() || regex.matcher(name + "." + method).matches();
        }

        /** Whether it could match some method of the class, whatever its methods are. */
        boolean mayMatchIn(String className) {
            Matcher matcher = regex.matcher(nameOf(className) + ".");
            return matcher.matches() || matcher.hitEnd() || matches(className, "");
        }

        private String nameOf(String className) {
            return className.substring(omitsPackage ? className.lastIndexOf('.') + 1 : 0);
        }
    }
}
