package __firmcov.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.manipulation.Sorter;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.BlockJUnit4ClassRunner;

/** JUnit 4.8 and later, with the JUnit 3 tests that it runs. */
final class JUnit4Driver implements Driver {
    private final Plan plan;
    private final Journal journal;
    private final JUnit4Choice choice;
    private final Result result = new Result();
    /** Null until a test is to run. */
    private RunNotifier notifier;

    JUnit4Driver(Plan plan, Journal journal) throws ReflectiveOperationException {
        this.plan = plan;
        this.journal = journal;
        choice = new JUnit4Choice(plan);
    }

    @Override
    public void run(List<String> classes) throws Exception {
        for (String className : classes) {
            if (choice.starts(className)) {
                run(className, plan::selects, null);
            }
        }
    }

    @Override
    public List<TestGroup> list(List<String> classes) throws Exception {
        List<TestGroup> groups = new ArrayList<>();
        BuildThreads threads = new BuildThreads(plan);
        for (String className : classes) {
            List<FoundTest> tests = testsOf(className);
            Constraints constraints = threads.ofJUnit4(className);
            tests.forEach(test -> test.constraints = constraints);
            groups.add(new TestGroup(className, tests));
        }
        return groups;
    }

    @Override
    public boolean mayUseThreads() {
        return new BuildThreads(plan).areAskedFor();
    }

    @Override
    public List<FoundTest> testsOf(String className) throws Exception {
        if (!choice.starts(className)) {
            return Collections.emptyList();
        }
        Runner runner = Request.aClass(Classes.named(className)).getRunner();
        if (!narrow(runner, choice.filterFor(className))) {
            return Collections.emptyList();
        }
        return Descriptions.testsIn(runner.getDescription(), plan::selects);
    }

    @Override
    public void runInOrder(String className, List<String> ids) throws Exception {
        Map<String, Integer> ranks = Orders.ranks(ids);
        if (run(className, test -> plan.selects(test) && ranks.containsKey(test.id), ids)) {
            return;
        }
        // Its runner can't be sorted, so the class's fixtures run again for each test.
        for (String id : ids) {
            List<String> alone = Collections.singletonList(id);
            run(className, test -> plan.selects(test) && test.id.equals(id), alone);
        }
    }

    @Override
    public boolean seesAttemptsIn(Class<?> testClass) {
        return AttemptRunner.suits(testClass);
    }

    @Override
    public void close() {
        if (notifier != null) {
            notifier.fireTestRunFinished(result);
        }
    }

    /** Runs nothing, and returns false, if there is an order and the class can't be put in it. */
    private boolean run(String className, Predicate<FoundTest> isWanted, List<String> order)
            throws Exception {
        // Making a runner may run the project's code, as a source of parameters does.
        Journal.Fixture fixture = journal.enter(className, Collections.emptyList());
        JUnit4Listener listener = new JUnit4Listener(journal, isWanted);
        Runner runner = runnerOf(Classes.named(className), listener);

        boolean hasTests = narrow(runner, choice.filterFor(className));
        if (hasTests && (order != null || !plan.selectsAll())) {
            Filter wanted = Descriptions.filter(test -> isWanted.test(Descriptions.found(test)));
            hasTests = narrow(runner, wanted);
        }
        boolean isInOrder = !hasTests || order == null || sort(runner, isWanted, order);

        if (hasTests && isInOrder) {
            journal.serves(fixture, Descriptions.testsIn(runner.getDescription(), isWanted));
            notifier().addListener(listener);
            runner.run(notifier);
            notifier.removeListener(listener);
        }
        journal.leave(fixture, Outcome.PASSED);
        return isInOrder;
    }

    private static Runner runnerOf(Class<?> testClass, JUnit4Listener listener) throws Exception {
        Runner runner = Request.aClass(testClass).getRunner();
        if (runner instanceof BlockJUnit4ClassRunner && AttemptRunner.suits(testClass)) {
            return new AttemptRunner(testClass, listener);
        }
        return runner;
    }

    /** The build's own listeners hear of one run for the whole JVM, as under Surefire. */
    private RunNotifier notifier() throws ReflectiveOperationException {
        if (notifier == null) {
            notifier = new RunNotifier();
            notifier.addListener(result.createListener());
            plan.listeners(RunListener.class).forEach(notifier::addListener);
            Description run = Description.createSuiteDescription("null");
            for (String className : plan.all("class")) {
                run.addChild(Description.createSuiteDescription(className));
            }
            notifier.fireTestRunStarted(run);
        }
        return notifier;
    }

    /** Applies the filter, if there is one. Returns whether any test is left. */
    private static boolean narrow(Runner runner, Filter filter) {
        if (filter == null) {
            return true;
        }
        if (!filter.shouldRun(runner.getDescription())) {
            return false;
        }
        try {
            filter.apply(runner);
            return true;
        } catch (NoTestsRemainException none) {
            return false;
        }
    }

    /** Returns whether the runner took the order. */
    private static boolean sort(Runner runner, Predicate<FoundTest> isWanted, List<String> order) {
        Map<String, Integer> ranks = Orders.ranks(order);
        Comparator<Description> byFirstTest = Comparator.comparingInt(tree ->
                Descriptions.testsIn(tree, isWanted).stream()
                        .mapToInt(test -> ranks.get(test.id)).min().orElse(0));
        new Sorter(byFirstTest).apply(runner);

        Set<String> sorted = new LinkedHashSet<>();
        Descriptions.testsIn(runner.getDescription(), isWanted).forEach(t -> sorted.add(t.id));
        return order.size() == 1 || new ArrayList<>(sorted).equals(order);
    }
}
