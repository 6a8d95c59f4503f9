package __firmcov.runner;

import __firmcov.F;
import __firmcov.Hits;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells firmcov at once what begins and ends, and what was hit in between. {@code journal.rs}
 * reads it.
 */
final class Journal {
    /** Code that serves several tests. Its hits and its failure count for each of them. */
    static final class Fixture {
        private final int number;
        private final List<FoundTest> served = new ArrayList<>();

        private Fixture(int number) {
            this.number = number;
        }
    }

    /** One execution of a test. */
    static final class Execution {
        private final int number;
        private final FoundTest test;
        private final long start = System.nanoTime();

        private Execution(int number, FoundTest test) {
            this.number = number;
            this.test = test;
        }
    }

    private final Records records;
    private final BitSet hitsInside = new BitSet();
    private final BitSet hitsOutside = new BitSet();
    private final Set<String> failedIds = new HashSet<>();
    private int fixtureCount;
    private int executionCount;
    private boolean countsSteps;

    Journal(File file) throws IOException {
        records = new Records(file);
    }

    synchronized Fixture fixture(String name) {
        records.add("fixture", name);
        return new Fixture(fixtureCount++);
    }

    synchronized void serves(Fixture fixture, Collection<FoundTest> tests) {
        fixture.served.addAll(tests);
        for (FoundTest test : tests) {
            records.add("serves", fixture.number, test.id, test.key);
        }
    }

    synchronized void enter(Fixture fixture) {
        event("enter", fixture.number);
    }

    /** Announces a fixture for these tests, and enters it. */
    synchronized Fixture enter(String name, Collection<FoundTest> tests) {
        Fixture fixture = fixture(name);
        serves(fixture, tests);
        enter(fixture);
        return fixture;
    }

    synchronized void leave(Fixture fixture, Outcome outcome) {
        if (outcome.isFailure()) {
            fixture.served.forEach(test -> failedIds.add(test.id));
        }
        event("leave", fixture.number, outcome.status, outcome.message);
    }

    synchronized Execution begin(FoundTest test) {
        event("begin", test.id, test.key);
        return new Execution(executionCount++, test);
    }

    synchronized void end(Execution execution, Outcome outcome) {
        if (outcome.isFailure()) {
            failedIds.add(execution.test.id);
        }
        long nanoseconds = System.nanoTime() - execution.start;
        event("end", execution.number, outcome.status, outcome.message, nanoseconds);
    }

    /** Says that the tests which have failed since the last call run again, and gives their ids. */
    synchronized Set<String> beginRetries() {
        Set<String> failed = new HashSet<>(failedIds);
        failedIds.clear();
        fixtureCount = 0;
        executionCount = 0;
        event("retries");
        return failed;
    }

    /** firmcov reads each trial of a planted fault as a journal of its own. */
    synchronized void beginTrial() {
        fixtureCount = 0;
        executionCount = 0;
        countsSteps = true;
        // What threads have done since the last trial belongs to neither.
        F.takeSteps();
        Hits.take(hitsInside, hitsOutside);
        hitsInside.clear();
        hitsOutside.clear();
    }

    /** Says that this JVM lists tests, and runs none. */
    synchronized void beginListing() {
        event("listing");
    }

    synchronized void list(TestGroup group, SpringContexts contexts) {
        records.add("group", group.startingClass);
        for (FoundTest test : group.tests) {
            records.add("member", test.id, contexts.nameFor(test.className));
            if (test.constraints != null) {
                test.constraints.addTo(records);
            }
        }
    }

    /** This class looks like a test class, so firmcov should see some test of it run. */
    synchronized void expectTestsOf(String className) {
        records.add("expected", className);
    }

    synchronized void warn(String warning) {
        records.add("warning", warning);
    }

    synchronized void done() {
        event("done");
    }

    /** Writes the hits since the last event. */
    synchronized void writeHits() {
        addHits();
        records.flush();
    }

    private void event(Object... fields) {
        addHits();
        if (countsSteps) {
            records.add("steps", F.takeSteps());
        }
        records.add(fields).flush();
    }

    private void addHits() {
        Hits.take(hitsInside, hitsOutside);
        addAndClear("hits", hitsInside);
        addAndClear("outside", hitsOutside);
    }

    /** Writes each slot as its distance from the one before. */
    private void addAndClear(String name, BitSet hits) {
        if (hits.isEmpty()) {
            return;
        }
        StringBuilder steps = new StringBuilder();
        int previous = 0;
        for (int slot = hits.nextSetBit(0); slot >= 0; slot = hits.nextSetBit(slot + 1)) {
            steps.append(slot - previous).append(' ');
            previous = slot;
        }
        records.add(name, steps);
        hits.clear();
    }
}
