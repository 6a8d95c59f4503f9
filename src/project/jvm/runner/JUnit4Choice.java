package __firmcov.runner;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.experimental.categories.Category;
import org.junit.runner.Description;
import org.junit.runner.manipulation.Filter;

/** Which JUnit 4 classes and tests the build tool chooses. */
final class JUnit4Choice {
    private final Surefire surefire;
    private final Gradle gradle;
    private final List<Class<?>> includedCategories;
    private final List<Class<?>> excludedCategories;

    JUnit4Choice(Plan plan) throws ReflectiveOperationException {
        surefire = Surefire.of(plan);
        gradle = new Gradle(plan);
        includedCategories = load(plan.all("include-category"));
        excludedCategories = load(plan.all("exclude-category"));
    }

    boolean starts(String className) throws ReflectiveOperationException, IOException {
        if (surefire == null) {
            return gradle.startsWithJUnit4(className);
        }
        Class<?> type = Classes.named(className);
        if (!surefire.isForJUnit4()) {
            return !Classes.isAbstract(type);
        }
        Object checker = surefire.field("scannerFilter", "jUnit4TestChecker");
        Method accept = checker.getClass().getMethod("accept", Class.class);
        return (Boolean) accept.invoke(checker, type);
    }

    /** The filter for the tests that are started from this class; null if there is none. */
    Filter filterFor(String startingClass) throws ReflectiveOperationException {
        if (surefire != null) {
            return surefireFilter();
        }
        if (!gradle.hasPatterns() && includedCategories.isEmpty() && excludedCategories.isEmpty()) {
            return null;
        }
        boolean suiteCounts = !gradle.mayExcludeFrom(startingClass);
        return Descriptions.filter(description -> {
            FoundTest test = Descriptions.found(description);
            String suite = suiteCounts ? startingClass : test.className;
            return isInCategories(description)
                    && gradle.selects(test, Descriptions.fullName(description), suite);
        });
    }

    private Filter surefireFilter() throws ReflectiveOperationException {
        if (surefire.isForJUnit4()) {
            Filter own = (Filter) surefire.call("createJUnit48Filter", "createMethodFilter");
            if (own != null) {
                return own;
            }
        }
        if (surefire.methodResolver() == null
                && surefire.property("requestedTestMethod").isEmpty()) {
            return null;
        }
        return Descriptions.filter(test -> surefire.selects(Descriptions.found(test)));
    }

    private boolean isInCategories(Description test) {
        List<Class<?>> categories = new ArrayList<>();
        addCategories(test.getAnnotation(Category.class), categories);
        if (test.getTestClass() != null) {
            addCategories(test.getTestClass().getAnnotation(Category.class), categories);
        }
        return (includedCategories.isEmpty() || anyExtends(categories, includedCategories))
                && !anyExtends(categories, excludedCategories);
    }

    private static void addCategories(Category annotation, List<Class<?>> categories) {
        if (annotation != null) {
            Collections.addAll(categories, annotation.value());
        }
    }

    private static boolean anyExtends(List<Class<?>> categories, List<Class<?>> named) {
        return named.stream()
                .anyMatch(above -> categories.stream().anyMatch(above::isAssignableFrom));
    }

    private static List<Class<?>> load(List<String> names) throws ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : names) {
            classes.add(Classes.named(name));
        }
        return classes;
    }
}
