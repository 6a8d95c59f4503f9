package __firmcov.runner;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Writes JUnit 4's events to the journal. */
final class JUnit4Listener extends RunListener {
    private final Journal journal;
    private final Predicate<FoundTest> isWanted;
    private final Map<Description, Journal.Execution> running = new HashMap<>();
    private final Map<Description, Outcome> outcomes = new HashMap<>();

    JUnit4Listener(Journal journal, Predicate<FoundTest> isWanted) {
        this.journal = journal;
        this.isWanted = isWanted;
    }

    @Override
    public synchronized void testStarted(Description test) {
        running.put(test, journal.begin(Descriptions.found(test)));
    }

    /** A rule has caught this failure, and runs the test again. */
    synchronized void testRetried(Description test, Throwable failure) {
        Journal.Execution attempt = running.remove(test);
        if (attempt != null) {
            journal.end(attempt, Outcome.retried(failure));
            testStarted(test);
        }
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
    public synchronized void testFinished(Description test) {
        Journal.Execution execution = running.remove(test);
        Outcome outcome = outcomes.remove(test);
        if (execution != null) {
            journal.end(execution, outcome == null ? Outcome.PASSED : outcome);
        }
    }

    /** What isn't about a running test is about a fixture, or about tests that won't start. */
    private synchronized void note(Description description, Outcome outcome) {
        if (!running.containsKey(description)) {
            List<FoundTest> tests = Descriptions.testsIn(description, isWanted);
            if (description.isTest() && outcome == Outcome.SKIPPED) {
                tests.forEach(test -> journal.end(journal.begin(test), outcome));
            } else {
                journal.leave(journal.enter(description.getDisplayName(), tests), outcome);
            }
            return;
        }
        Outcome earlier = outcomes.get(description);
        if (earlier == null || !earlier.isFailure()) {
            outcomes.put(description, outcome);
        }
    }
}
