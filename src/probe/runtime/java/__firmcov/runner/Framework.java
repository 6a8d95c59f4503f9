package __firmcov.runner;

import java.util.List;

/** A test framework. Each is made from a {@link Plan} and a {@link Journal}, and runs one test at a time. */
interface Framework {
    /** Runs the selected tests of these classes, in the framework's own order. */
    void run(List<String> classes) throws Exception;

    /** The selected tests that running this class would run. */
    List<Case> discover(String className) throws Exception;

    /** Runs just these tests, which {@link #discover} found for this class, in this order. */
    void runInOrder(String className, List<String> ids) throws Exception;
}
