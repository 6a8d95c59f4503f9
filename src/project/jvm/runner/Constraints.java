package __firmcov.runner;

import java.util.ArrayList;
import java.util.List;

/** What the project's settings let one test run beside. {@code listing.rs} reads it. */
final class Constraints {
    /** How many tests its framework would run at once. */
    int threads = 1;
    /** It may run while other methods of its class do. */
    boolean leavesClass;
    /** Tests of different turns never run at once. Empty if it may run beside any turn. */
    String turn;
    /** Tests of one strand run one after another. Empty for none. */
    String strand = "";
    /** Nothing else runs while it does. */
    boolean isIsolated;
    final List<String> readResources = new ArrayList<>();
    final List<String> writtenResources = new ArrayList<>();

    Constraints(String turn) {
        this.turn = turn;
    }

    void addTo(Records records) {
        records.add("constraints", threads, leavesClass, isIsolated, turn, strand);
        readResources.forEach(resource -> records.add("reads", resource));
        writtenResources.forEach(resource -> records.add("writes", resource));
    }
}
