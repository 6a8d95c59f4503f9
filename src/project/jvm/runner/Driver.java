package __firmcov.runner;

import java.util.List;

/** Drives one test framework. It runs one test at a time, and reports to a {@link Journal}. */
interface Driver {
    /** Runs the selected tests of these classes, in the framework's own order. */
    void run(List<String> classes) throws Exception;

    /** The tests that {@link #run} would run. */
    List<TestGroup> list(List<String> classes) throws Exception;

    /** Whether the project may have its framework run tests at once. It lists no test to tell. */
    default boolean mayUseThreads() throws Exception {
        return false;
    }

    /** The tests that {@link #runInOrder} can run for this class. */
    List<FoundTest> testsOf(String className) throws Exception;

    /** Runs just these tests, which {@link #testsOf} found for this class, in this order. */
    void runInOrder(String className, List<String> ids) throws Exception;

    /** Whether each attempt is reported when a JUnit 4 rule of this class retries a test. */
    default boolean seesAttemptsIn(Class<?> testClass) {
        return false;
    }

    /** Tells the framework that the last test has run. */
    default void close() throws Exception {}

    /** Makes a driver by name, since only those of the project's own frameworks are compiled. */
    static Driver load(String name, Plan plan, Journal journal)
            throws ReflectiveOperationException {
        Class<?> type = Class.forName("__firmcov.runner." + name);
        return (Driver) type.getDeclaredConstructor(Plan.class, Journal.class)
                .newInstance(plan, journal);
    }
}
