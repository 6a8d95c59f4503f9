package __firmcov.runner;

import __firmcov.runner.Journal.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.testng.IAlterSuiteListener;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.xml.XmlSuite;

/** TestNG 6.10 and later. */
final class TestNgTests implements Framework {
    private final Plan plan;
    private final Journal journal;

    TestNgTests(Plan plan, Journal journal) {
        this.plan = plan;
        this.journal = journal;
    }

    @Override
    public void run(List<String> classes) throws ReflectiveOperationException {
        run(classes, plan.all("suite"), all -> withDependencies(selected(all), all));
    }

    @Override
    public List<Case> discover(String className) throws ClassNotFoundException {
        // Asking TestNG would run the suite's fixtures. A name that is no test is never asked for.
        List<Case> tests = new ArrayList<>();
        for (Class<?> at = Main.classNamed(className); at != null; at = at.getSuperclass()) {
            Arrays.stream(at.getDeclaredMethods()).forEach(method -> tests.add(caseOf(className, method.getName())));
        }
        tests.removeIf(test -> !plan.selects(test));
        return tests;
    }

    @Override
    public void runInOrder(String className, List<String> ids) throws ReflectiveOperationException {
        run(Collections.singletonList(className), Collections.emptyList(), all -> {
            List<IMethodInstance> chosen = selected(all);
            chosen.removeIf(test -> !ids.contains(caseOf(test.getMethod()).id));
            chosen.sort(Comparator.comparingInt(test -> ids.indexOf(caseOf(test.getMethod()).id)));
            return withDependencies(chosen, all);
        });
    }

    private void run(List<String> classes, List<String> suites, UnaryOperator<List<IMethodInstance>> choice)
            throws ReflectiveOperationException {
        TestNG testNg = new TestNG(false);
        testNg.setVerbose(0);
        if (suites.isEmpty()) {
            List<Class<?>> types = new ArrayList<>();
            for (String className : classes) {
                types.add(Main.classNamed(className));
            }
            testNg.setTestClasses(types.toArray(new Class<?>[0]));
        } else {
            testNg.setTestSuites(suites);
        }
        if (plan.has("include-group")) {
            testNg.setGroups(String.join(",", plan.all("include-group")));
        }
        if (plan.has("exclude-group")) {
            testNg.setExcludedGroups(String.join(",", plan.all("exclude-group")));
        }
        List<ITestNGListener> listeners = plan.listeners(ITestNGListener.class);
        listeners.add(new Listener(choice));
        for (ITestNGListener listener : listeners) {
            testNg.addListener(listener);
        }
        testNg.run();
    }

    private List<IMethodInstance> selected(List<IMethodInstance> all) {
        List<IMethodInstance> selected = new ArrayList<>(all);
        selected.removeIf(test -> !plan.selects(caseOf(test.getMethod())));
        return selected;
    }

    /** TestNG refuses a test without those that it depends on. After one of those has ended a JVM, it can't run. */
    private List<IMethodInstance> withDependencies(List<IMethodInstance> chosen, List<IMethodInstance> all) {
        Set<String> fatal = new HashSet<>(plan.all("fatal"));
        List<IMethodInstance> runnable = new ArrayList<>();
        for (IMethodInstance test : chosen) {
            List<IMethodInstance> needed = new ArrayList<>(Collections.singleton(test));
            for (int next = 0; next < needed.size(); next++) {
                for (IMethodInstance other : all) {
                    if (dependsOn(needed.get(next).getMethod(), other.getMethod()) && !needed.contains(other)) {
                        needed.add(other);
                    }
                }
            }
            if (needed.stream().anyMatch(other -> fatal.contains(caseOf(other.getMethod()).id))) {
                journal.end(journal.begin(caseOf(test.getMethod())), Outcome.SKIPPED);
            } else {
                needed.removeAll(runnable);
                runnable.addAll(needed);
            }
        }
        return runnable;
    }

    private static boolean dependsOn(ITestNGMethod test, ITestNGMethod other) {
        for (String method : test.getMethodsDependedUpon()) {
            int dot = method.lastIndexOf('.');
            boolean isOwn = other.getRealClass() == test.getRealClass();
            if ((isOwn || method.startsWith(other.getRealClass().getName() + "."))
                    && other.getMethodName().matches(method.substring(dot + 1))) {
                return true;
            }
        }
        for (String group : test.getGroupsDependedUpon()) {
            if (Arrays.stream(other.getGroups()).anyMatch(name -> name.matches(group))) {
                return true;
            }
        }
        return false;
    }

    private static Case caseOf(ITestNGMethod method) {
        return caseOf(method.getTestClass().getRealClass().getName(), method.getMethodName());
    }

    private static Case caseOf(String className, String method) {
        return new Case(className, method, className + "#" + method);
    }

    private final class Listener extends TestListenerAdapter
            implements IAlterSuiteListener, IMethodInterceptor, IInvokedMethodListener {
        private final UnaryOperator<List<IMethodInstance>> choice;
        private final int suiteFixture = journal.fixture("the suite", Collections.emptyList());
        private final Map<String, Integer> classFixtures = new HashMap<>();
        private final Map<ITestResult, Integer> running = new IdentityHashMap<>();

        Listener(UnaryOperator<List<IMethodInstance>> choice) {
            this.choice = choice;
        }

        @Override
        public void alter(List<XmlSuite> suites) {
            for (XmlSuite suite : suites) {
                suite.setParallel(XmlSuite.ParallelMode.NONE);
                suite.setDataProviderThreadCount(1);
                suite.getTests().forEach(test -> test.setParallel(XmlSuite.ParallelMode.NONE));
                alter(suite.getChildSuites());
            }
        }

        @Override
        public synchronized List<IMethodInstance> intercept(List<IMethodInstance> all, ITestContext context) {
            List<IMethodInstance> chosen = choice.apply(all);
            for (IMethodInstance instance : chosen) {
                Case test = caseOf(instance.getMethod());
                journal.serves(suiteFixture, Collections.singleton(test));
                journal.serves(classFixture(test.className), Collections.singleton(test));
            }
            return chosen;
        }

        private int classFixture(String className) {
            return classFixtures.computeIfAbsent(className, name -> journal.fixture(name, Collections.emptyList()));
        }

        private int fixtureOf(ITestNGMethod method) {
            boolean isOfClass = method.isBeforeClassConfiguration() || method.isAfterClassConfiguration()
                    || method.isBeforeMethodConfiguration() || method.isAfterMethodConfiguration();
            return isOfClass ? classFixture(caseOf(method).className) : suiteFixture;
        }

        @Override
        public synchronized void beforeInvocation(IInvokedMethod method, ITestResult result) {
            if (method.isConfigurationMethod()) {
                journal.enter(fixtureOf(method.getTestMethod()));
            }
        }

        @Override
        public synchronized void afterInvocation(IInvokedMethod method, ITestResult result) {
            if (method.isConfigurationMethod()) {
                boolean failed = result.getStatus() == ITestResult.FAILURE;
                journal.leave(fixtureOf(method.getTestMethod()),
                        failed ? Outcome.failed(result.getThrowable()) : Outcome.PASSED);
            }
        }

        @Override
        public synchronized void onTestStart(ITestResult result) {
            running.computeIfAbsent(result, started -> journal.begin(caseOf(started.getMethod())));
        }

        @Override
        public void onTestSuccess(ITestResult result) {
            end(result, Outcome.PASSED);
        }

        @Override
        public void onTestFailure(ITestResult result) {
            end(result, Outcome.failed(result.getThrowable()));
        }

        @Override
        public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
            end(result, Outcome.SKIPPED);
        }

        @Override
        public void onTestSkipped(ITestResult result) {
            end(result, Outcome.SKIPPED);
        }

        /** TestNG may end a test with another result object than it began it with. */
        private synchronized void end(ITestResult result, Outcome outcome) {
            ITestResult begun = running.containsKey(result) ? result : running.keySet().stream()
                    .filter(other -> caseOf(other.getMethod()).id.equals(caseOf(result.getMethod()).id))
                    .findFirst().orElse(result);
            onTestStart(begun);
            journal.end(running.remove(begun), outcome);
        }
    }
}
