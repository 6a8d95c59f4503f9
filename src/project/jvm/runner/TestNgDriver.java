package __firmcov.runner;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.testng.IMethodInstance;
import org.testng.ITestNGListener;
import org.testng.TestNG;

/** TestNG 6.10 and later. */
final class TestNgDriver implements Driver {
    private final Plan plan;
    private final Journal journal;
    private final Surefire surefire;
    private final Gradle gradle;
    private final TestNgParallelism parallelism;

    TestNgDriver(Plan plan, Journal journal) throws ReflectiveOperationException {
        this.plan = plan;
        this.journal = journal;
        surefire = Surefire.of(plan);
        gradle = new Gradle(plan);
        parallelism = new TestNgParallelism(new BuildThreads(plan));
    }

    @Override
    public void run(List<String> classes) throws ReflectiveOperationException {
        run(classes, plan.all("suite"), methods -> runnable(selected(methods), methods));
    }

    /** A test stays with those that it depends on. */
    @Override
    public List<TestGroup> list(List<String> classes) throws ReflectiveOperationException {
        // From version 6.14, this keeps the fixtures of the suite from running.
        System.setProperty("testng.mode.dryrun", "true");
        List<TestGroup> groups = new ArrayList<>();
        run(classes, plan.all("suite"), methods -> {
            for (IMethodInstance test : methods.withDependencies(selected(methods))) {
                List<FoundTest> together = new ArrayList<>();
                together.add(listed(test, methods));
                for (IMethodInstance needed : methods.dependenciesOf(test.getMethod())) {
                    together.add(listed(needed, methods));
                }
                groups.add(new TestGroup("", together));
            }
            return new ArrayList<>();
        });
        return groups;
    }

    @Override
    public boolean mayUseThreads() throws IOException {
        return parallelism.mayBeEnabled(plan.all("suite"));
    }

    /** Asking TestNG would run the suite's fixtures. A name that is no test is never asked for. */
    @Override
    public List<FoundTest> testsOf(String className) throws ClassNotFoundException {
        List<FoundTest> tests = new ArrayList<>();
        for (Method method : Classes.methodsOf(Classes.named(className))) {
            tests.add(new FoundTest(className, method.getName()));
        }
        tests.removeIf(test -> !plan.selects(test));
        return tests;
    }

    @Override
    public void runInOrder(String className, List<String> ids) throws ReflectiveOperationException {
        Map<String, Integer> ranks = Orders.ranks(ids);
        run(Collections.singletonList(className), Collections.emptyList(), methods -> {
            List<IMethodInstance> chosen = selected(methods);
            chosen.removeIf(test -> !ranks.containsKey(found(test).id));
            chosen.sort(Comparator.comparingInt(test -> ranks.get(found(test).id)));
            return runnable(chosen, methods);
        });
    }

    private void run(
            List<String> classes,
            List<String> suiteFiles,
            Function<TestNgMethods, List<IMethodInstance>> choice)
            throws ReflectiveOperationException {
        if (classes.isEmpty() && suiteFiles.isEmpty()) {
            return;
        }
        TestNG testNg = new TestNG(false);
        if (surefire == null) {
            TestNgSettings.applyGradles(testNg, plan);
        } else {
            TestNgSettings.applySurefires(testNg, surefire);
            if (suiteFiles.isEmpty()) {
                TestNgSettings.addSurefiresSelectors(testNg, surefire);
            }
        }

        if (suiteFiles.isEmpty()) {
            List<Class<?>> types = new ArrayList<>();
            for (String className : classes) {
                types.add(Classes.named(className));
            }
            testNg.setTestClasses(types.toArray(new Class<?>[0]));
        } else {
            testNg.setTestSuites(suiteFiles);
        }

        ITestNGListener listener = new TestNgListener(journal, parallelism, choice);
        testNg.addListener(listener);
        testNg.setVerbose(0);
        testNg.run();
    }

    private List<IMethodInstance> selected(TestNgMethods methods) {
        List<IMethodInstance> selected = new ArrayList<>(methods.all);
        selected.removeIf(test -> !plan.selects(found(test)) || !gradle.selects(found(test)));
        return selected;
    }

    /** Adds what the tests depend on. One that depends on a test which ended a JVM is skipped. */
    private List<IMethodInstance> runnable(List<IMethodInstance> chosen, TestNgMethods methods) {
        Set<String> fatalIds = new HashSet<>(plan.all("fatal"));
        List<IMethodInstance> runnable = new ArrayList<>();
        for (IMethodInstance test : chosen) {
            boolean needsFatalTest = !fatalIds.isEmpty()
                    && methods.withDependencies(Collections.singleton(test)).stream()
                            .anyMatch(needed -> fatalIds.contains(found(needed).id));
            if (needsFatalTest) {
                journal.end(journal.begin(found(test)), Outcome.SKIPPED);
            } else {
                runnable.add(test);
            }
        }
        return new ArrayList<>(methods.withDependencies(runnable));
    }

    private FoundTest listed(IMethodInstance test, TestNgMethods methods) {
        FoundTest found = found(test);
        found.constraints = parallelism.of(test.getMethod(), methods.xmlTest);
        return found;
    }

    private static FoundTest found(IMethodInstance test) {
        return TestNgMethods.found(test.getMethod());
    }
}
