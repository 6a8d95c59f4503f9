package __firmcov.runner;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Writes the JUnit Platform's events to the journal. A container counts as a fixture. */
final class PlatformListener implements TestExecutionListener {
    private static final Pattern CLASS_INVOCATION =
            Pattern.compile("/\\[class-template-invocation:#\\d+\\]");

    private final Journal journal;
    private final PlatformDiscovery discovery;

    // All by unique id.
    private final Map<String, String> parents = new HashMap<>();
    private final Map<String, Journal.Execution> runningTests = new HashMap<>();
    private final Map<String, Journal.Fixture> runningContainers = new HashMap<>();

    PlatformListener(Journal journal, PlatformDiscovery discovery) {
        this.journal = journal;
        this.discovery = discovery;
    }

    @Override
    public synchronized void executionStarted(TestIdentifier identifier) {
        List<FoundTest> tests = testsOf(identifier);
        if (identifier.isTest() && !tests.isEmpty()) {
            runningTests.put(identifier.getUniqueId(), journal.begin(tests.get(0)));
        } else if (identifier.getParentId().isPresent()) {
            runningContainers.put(identifier.getUniqueId(), enter(identifier));
        }
    }

    @Override
    public synchronized void executionSkipped(TestIdentifier identifier, String reason) {
        if (identifier.isTest()) {
            testsOf(identifier).forEach(test -> journal.end(journal.begin(test), Outcome.SKIPPED));
        } else {
            journal.leave(enter(identifier), Outcome.SKIPPED);
        }
    }

    @Override
    public synchronized void executionFinished(
            TestIdentifier identifier, TestExecutionResult result) {
        Outcome outcome = outcomeOf(identifier, result);
        Journal.Execution test = runningTests.remove(identifier.getUniqueId());
        Journal.Fixture container = runningContainers.remove(identifier.getUniqueId());
        if (test != null) {
            journal.end(test, outcome);
        } else if (container != null) {
            journal.leave(container, outcome);
        } else if (outcome != Outcome.PASSED) {
            journal.leave(enter(identifier), outcome);
        }
    }

    private Journal.Fixture enter(TestIdentifier container) {
        return journal.enter(container.getLegacyReportingName(), testsOf(container));
    }

    /** What is registered while the tests run takes the tests of what was discovered above it. */
    private List<FoundTest> testsOf(TestIdentifier identifier) {
        parents.put(identifier.getUniqueId(), identifier.getParentId().orElse(null));
        for (String step = identifier.getUniqueId(); step != null; step = parents.get(step)) {
            List<FoundTest> tests = discovery.testsWithin(step);
            if (tests == null) {
                tests = discovery.testsWithin(CLASS_INVOCATION.matcher(step).replaceAll(""));
            }
            if (tests != null) {
                return tests;
            }
            // A JUnit 4 runner may run tests that it didn't describe, or that were filtered out.
            TestSource source = identifier.getSource().orElse(null);
            if (source instanceof MethodSource && step.startsWith("[engine:junit-vintage]")) {
                MethodSource method = (MethodSource) source;
                return Collections.singletonList(
                        new FoundTest(method.getClassName(), method.getMethodName(), step));
            }
        }
        return Collections.emptyList();
    }

    private Outcome outcomeOf(TestIdentifier identifier, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        switch (result.getStatus()) {
            case FAILED:
                return Outcome.failed(thrown);
            case ABORTED:
                boolean isRetried = thrown != null && isFailedAttempt(identifier, thrown);
                return isRetried ? Outcome.retried(thrown.getCause()) : Outcome.SKIPPED;
            default:
                return Outcome.PASSED;
        }
    }

    /**
     * Extensions such as Pioneer's {@code @RetryingTest} make the test a template. Their handler
     * turns a failure into an abort, and the next invocation is the next attempt.
     */
    private boolean isFailedAttempt(TestIdentifier identifier, Throwable abort) {
        boolean isFromHandler = Arrays.stream(abort.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("handleTestExecutionException"));
        List<FoundTest> tests = testsOf(identifier);
        return identifier.getUniqueId().contains("[test-template-invocation:")
                && abort.getCause() != null
                && isFromHandler
                && !tests.isEmpty()
                && !isParameterized(tests.get(0));
    }

    /** The next invocation of such a test has other arguments, so it is no further attempt. */
    private static boolean isParameterized(FoundTest test) {
        try {
            return Classes.methodsOf(Classes.named(test.className)).stream().anyMatch(method ->
                    method.getName().equals(test.method) && Classes.hasAnnotation(
                            method, "org.junit.jupiter.params.ParameterizedTest"));
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }
}
