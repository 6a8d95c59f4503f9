package __firmcov.runner;

import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.testng.IAlterSuiteListener;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.xml.XmlSuite;

/** Chooses among TestNG's tests, has them run one at a time, and writes them to the journal. */
final class TestNgListener
        implements IAlterSuiteListener, IMethodInterceptor, IInvokedMethodListener, ITestListener {
    private final Journal journal;
    private final TestNgParallelism parallelism;
    private final Function<TestNgMethods, List<IMethodInstance>> choice;
    private final Journal.Fixture suiteFixture;
    private final Map<String, Journal.Fixture> classFixtures = new HashMap<>();
    private final Map<ITestResult, Journal.Execution> running = new IdentityHashMap<>();

    TestNgListener(
            Journal journal,
            TestNgParallelism parallelism,
            Function<TestNgMethods, List<IMethodInstance>> choice) {
        this.journal = journal;
        this.parallelism = parallelism;
        this.choice = choice;
        suiteFixture = journal.fixture("the suite");
    }

    @Override
    public void alter(List<XmlSuite> suites) {
        parallelism.turnOff(suites);
    }

    @Override
    public synchronized List<IMethodInstance> intercept(
            List<IMethodInstance> all, ITestContext context) {
        List<IMethodInstance> chosen = choice.apply(new TestNgMethods(all, context));
        for (IMethodInstance instance : chosen) {
            FoundTest test = TestNgMethods.found(instance.getMethod());
            journal.serves(suiteFixture, Collections.singleton(test));
            journal.serves(classFixture(test.className), Collections.singleton(test));
        }
        return chosen;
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
            boolean hasFailed = result.getStatus() == ITestResult.FAILURE;
            Outcome outcome = hasFailed ? Outcome.failed(result.getThrowable()) : Outcome.PASSED;
            journal.leave(fixtureOf(method.getTestMethod()), outcome);
        }
    }

    @Override
    public void onStart(ITestContext context) {}

    @Override
    public void onFinish(ITestContext context) {}

    @Override
    public synchronized void onTestStart(ITestResult result) {
        if (!running.containsKey(result)) {
            running.put(result, journal.begin(TestNgMethods.found(result.getMethod())));
        }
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
        end(result, Outcome.retried(result.getThrowable()));
    }

    /** TestNG also calls an attempt skipped when it has failed and is to be retried. */
    @Override
    public void onTestSkipped(ITestResult result) {
        end(result, wasRetried(result) ? Outcome.retried(result.getThrowable()) : Outcome.SKIPPED);
    }

    private static boolean wasRetried(ITestResult result) {
        try {
            return (Boolean) ITestResult.class.getMethod("wasRetried").invoke(result);
        } catch (ReflectiveOperationException beforeVersion7) {
            return wasThrownByTest(result);
        }
    }

    /** A test that is really skipped throws a {@code SkipException}, or doesn't run at all. */
    private static boolean wasThrownByTest(ITestResult result) {
        Throwable thrown = result.getThrowable();
        if (thrown == null || thrown instanceof SkipException) {
            return false;
        }
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getMethodName().equals(result.getMethod().getMethodName())) {
                return true;
            }
        }
        return false;
    }

    private synchronized void end(ITestResult result, Outcome outcome) {
        ITestResult begun = begunAs(result);
        onTestStart(begun);
        journal.end(running.remove(begun), outcome);
    }

    /** TestNG may end a test with another result object than it began it with. */
    private ITestResult begunAs(ITestResult result) {
        if (running.containsKey(result)) {
            return result;
        }
        String id = TestNgMethods.found(result.getMethod()).id;
        for (ITestResult other : running.keySet()) {
            if (TestNgMethods.found(other.getMethod()).id.equals(id)) {
                return other;
            }
        }
        return result;
    }

    private Journal.Fixture fixtureOf(ITestNGMethod method) {
        boolean isOfClass = method.isBeforeClassConfiguration()
                || method.isAfterClassConfiguration()
                || method.isBeforeMethodConfiguration()
                || method.isAfterMethodConfiguration();
        return isOfClass ? classFixture(TestNgMethods.found(method).className) : suiteFixture;
    }

    private Journal.Fixture classFixture(String className) {
        return classFixtures.computeIfAbsent(className, journal::fixture);
    }
}
