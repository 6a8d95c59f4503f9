package __firmcov.runner;

import __firmcov.runner.Journal.Outcome;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.manipulation.Sorter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4.8 and later, with the JUnit 3 tests that it runs. */
final class JUnit4Tests implements Framework {
    private final Plan plan;
    private final Journal journal;
    private final List<RunListener> listeners;

    JUnit4Tests(Plan plan, Journal journal) throws ReflectiveOperationException {
        this.plan = plan;
        this.journal = journal;
        listeners = plan.listeners(RunListener.class);
    }

    @Override
    public void run(List<String> classes) throws ClassNotFoundException {
        for (String className : classes) {
            if (holdsTests(Main.classNamed(className))) {
                run(className, null);
            }
        }
    }

    @Override
    public List<Case> discover(String className) throws ClassNotFoundException {
        Class<?> type = Main.classNamed(className);
        return holdsTests(type) ? casesOf(Request.aClass(type).getRunner().getDescription(), null) : new ArrayList<>();
    }

    @Override
    public void runInOrder(String className, List<String> ids) throws ClassNotFoundException {
        if (!run(className, ids)) {
            // Its runner can't be sorted, so the class's fixtures run again for each test.
            for (String id : ids) {
                run(className, Collections.singletonList(id));
            }
        }
    }

    /** Runs nothing, and returns false, if the class can't be put in that order. */
    private boolean run(String className, List<String> order) throws ClassNotFoundException {
        int fixture = journal.enter(journal.fixture(className, Collections.emptyList()));
        Runner runner = Request.aClass(Main.classNamed(className)).getRunner();
        List<Case> tests = casesOf(runner.getDescription(), order);
        boolean isInOrder = true;
        if (!tests.isEmpty() && narrow(runner, within -> !casesOf(within, order).isEmpty())) {
            isInOrder = order == null || sort(runner, order);
            if (isInOrder) {
                journal.serves(fixture, tests);
                JUnitCore core = new JUnitCore();
                listeners.forEach(core::addListener);
                core.addListener(new Listener(order));
                core.run(runner);
            }
        }
        journal.leave(fixture, Outcome.PASSED);
        return isInOrder;
    }

    private static boolean narrow(Runner runner, Predicate<Description> wanted) {
        try {
            new Filter() {
                @Override
                public boolean shouldRun(Description description) {
                    return wanted.test(description);
                }

                @Override
                public String describe() {
                    return "firmcov";
                }
            }.apply(runner);
            return true;
        } catch (NoTestsRemainException none) {
            return false;
        }
    }

    private boolean sort(Runner runner, List<String> order) {
        new Sorter(Comparator.comparingInt((Description within) ->
                casesOf(within, order).stream().mapToInt(test -> order.indexOf(test.id)).min().orElse(0)))
                .apply(runner);
        List<String> sorted = casesOf(runner.getDescription(), order).stream()
                .map(test -> test.id).distinct().collect(Collectors.toList());
        return order.size() == 1 || sorted.equals(order);
    }

    /** The selected tests within a description; with an order, only those in it. */
    private List<Case> casesOf(Description description, List<String> order) {
        List<Case> tests = new ArrayList<>();
        if (description.isTest()) {
            Case test = caseOf(description);
            if (plan.selects(test) && (order == null ? isInGroups(description) : order.contains(test.id))) {
                tests.add(test);
            }
        }
        description.getChildren().forEach(child -> tests.addAll(casesOf(child, order)));
        return tests;
    }

    private static Case caseOf(Description test) {
        String name = test.getMethodName() == null ? test.getDisplayName() : test.getMethodName();
        return new Case(test.getClassName(), Case.bare(name), test.getDisplayName());
    }

    private boolean isInGroups(Description test) {
        return (!plan.has("include-group") || hasCategory(test, plan.all("include-group")))
                && !(plan.has("exclude-group") && hasCategory(test, plan.all("exclude-group")));
    }

    private static boolean hasCategory(Description test, List<String> names) {
        Class<?> type = test.getTestClass();
        Category ofClass = type == null ? null : type.getAnnotation(Category.class);
        for (Category mark : new Category[] {test.getAnnotation(Category.class), ofClass}) {
            for (Class<?> category : mark == null ? new Class<?>[0] : mark.value()) {
                if (isOneOf(category, names)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean isOneOf(Class<?> category, List<String> names) {
        if (category == null) {
            return false;
        }
        boolean isNamed = names.contains(category.getName()) || names.contains(category.getSimpleName());
        for (Class<?> above : category.getInterfaces()) {
            isNamed |= isOneOf(above, names);
        }
        return isNamed || isOneOf(category.getSuperclass(), names);
    }

    private static boolean holdsTests(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        if (type.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(type)) {
            return true;
        }
        for (Class<?> at = type; at != null; at = at.getSuperclass()) {
            for (Method method : at.getDeclaredMethods()) {
                boolean isSuite = method.getName().equals("suite") && Modifier.isStatic(method.getModifiers())
                        && junit.framework.Test.class.isAssignableFrom(method.getReturnType());
                if (isSuite || method.isAnnotationPresent(Test.class)) {
                    return true;
                }
            }
        }
        return false;
    }

    private final class Listener extends RunListener {
        private final List<String> order;
        private final Map<Description, Integer> running = new HashMap<>();
        private final Map<Description, Outcome> outcomes = new HashMap<>();

        Listener(List<String> order) {
            this.order = order;
        }

        @Override
        public void testStarted(Description test) {
            running.put(test, journal.begin(caseOf(test)));
        }

        @Override
        public void testFailure(Failure failure) {
            note(failure.getDescription(), Outcome.failed(failure.getException()));
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            note(failure.getDescription(), Outcome.SKIPPED);
        }

        @Override
        public void testIgnored(Description description) {
            note(description, Outcome.SKIPPED);
        }

        @Override
        public void testFinished(Description test) {
            Integer execution = running.remove(test);
            Outcome outcome = outcomes.remove(test);
            if (execution != null) {
                journal.end(execution, outcome == null ? Outcome.PASSED : outcome);
            }
        }

        private void note(Description description, Outcome outcome) {
            if (running.containsKey(description)) {
                outcomes.merge(description, outcome, (first, next) -> first == Outcome.SKIPPED ? next : first);
            } else {
                int fixture = journal.fixture(description.getDisplayName(), casesOf(description, order));
                journal.leave(journal.enter(fixture), outcome);
            }
        }
    }
}
