package __firmcov.runner;

import __firmcov.Hits;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/** Tells firmcov at once what begins and ends, and what was hit in between. */
final class Journal {
    private static final int LONGEST_MESSAGE = 2000;

    /** How a test or a fixture ended. */
    static final class Outcome {
        static final Outcome PASSED = new Outcome("passed", "");
        static final Outcome SKIPPED = new Outcome("skipped", "");

        final String status;
        final String message;

        private Outcome(String status, String message) {
            this.status = status;
            this.message = message;
        }

        static Outcome failed(Throwable cause) {
            String message;
            try {
                message = String.valueOf(cause);
            } catch (RuntimeException unprintable) {
                message = cause.getClass().getName();
            }
            return new Outcome("failed", message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
        }
    }

    private final Records records;
    private final BitSet inside = new BitSet();
    private final BitSet outside = new BitSet();
    private final List<Long> starts = new ArrayList<>();
    private int fixtures;

    Journal(File file) throws IOException {
        records = new Records(file);
    }

    /** Announces code that serves several tests. Its hits and its failure count for each of them. */
    synchronized int fixture(String name, Collection<Case> tests) {
        records.add("fixture", name);
        serves(fixtures, tests);
        return fixtures++;
    }

    synchronized void serves(int fixture, Collection<Case> tests) {
        for (Case test : tests) {
            records.add("serves", fixture, test.id, test.key);
        }
    }

    synchronized int enter(int fixture) {
        event("enter", fixture);
        return fixture;
    }

    synchronized void leave(int fixture, Outcome outcome) {
        event("leave", fixture, outcome.status, outcome.message);
    }

    synchronized int begin(Case test) {
        event("begin", test.id, test.key);
        starts.add(System.nanoTime());
        return starts.size() - 1;
    }

    synchronized void end(int execution, Outcome outcome) {
        event("end", execution, outcome.status, outcome.message, System.nanoTime() - starts.get(execution));
    }

    synchronized void done() {
        event("done");
    }

    private void event(Object... fields) {
        Hits.take(inside, outside);
        move("hits", inside);
        move("outside", outside);
        records.add(fields).flush();
    }

    /** Writes each slot as its distance from the one before. */
    private void move(String name, BitSet hits) {
        if (hits.isEmpty()) {
            return;
        }
        StringBuilder steps = new StringBuilder();
        for (int last = 0, slot = hits.nextSetBit(0); slot >= 0; last = slot, slot = hits.nextSetBit(slot + 1)) {
            steps.append(slot - last).append(' ');
        }
        records.add(name, steps);
        hits.clear();
    }
}
