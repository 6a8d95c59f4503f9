package __firmcov.runner;

import java.util.ArrayList;
import java.util.List;

/** Surefire's TestNG provider runs the TestNG classes, and then those of JUnit 3 and 4. */
final class MixedDriver implements Driver {
    private final Driver testNg;
    private final Driver junit;
    /** The provider leaves JUnit's classes to TestNG, which can't run them from 7.10 on. */
    private final boolean runsJUnit = Classes.exists("org.testng.junit.JUnitTestRunner");

    MixedDriver(Plan plan, Journal journal) throws ReflectiveOperationException {
        boolean hasJUnit4 = Classes.exists("org.junit.runner.RunWith");
        testNg = Driver.load("TestNgDriver", plan, journal);
        junit = Driver.load(hasJUnit4 ? "JUnit4Driver" : "JUnit3Driver", plan, journal);
    }

    @Override
    public void run(List<String> classes) throws Exception {
        testNg.run(classesFor(testNg, classes));
        junit.run(classesFor(junit, classes));
    }

    @Override
    public List<TestGroup> list(List<String> classes) throws Exception {
        List<TestGroup> groups = new ArrayList<>(testNg.list(classesFor(testNg, classes)));
        groups.addAll(junit.list(classesFor(junit, classes)));
        return groups;
    }

    @Override
    public boolean mayUseThreads() throws Exception {
        return testNg.mayUseThreads();
    }

    @Override
    public List<FoundTest> testsOf(String className) throws Exception {
        return driverOf(className).testsOf(className);
    }

    @Override
    public void runInOrder(String className, List<String> ids) throws Exception {
        driverOf(className).runInOrder(className, ids);
    }

    @Override
    public boolean seesAttemptsIn(Class<?> testClass) {
        return junit.seesAttemptsIn(testClass);
    }

    @Override
    public void close() throws Exception {
        junit.close();
    }

    private List<String> classesFor(Driver driver, List<String> classes)
            throws ClassNotFoundException {
        List<String> chosen = new ArrayList<>();
        for (String className : classes) {
            if (driverOf(className) == driver) {
                chosen.add(className);
            }
        }
        return chosen;
    }

    private Driver driverOf(String className) throws ClassNotFoundException {
        Class<?> type = Classes.named(className);
        boolean isOfJUnit = Classes.isSubtype(type, "junit.framework.Test")
                || Classes.hasAnnotation(type, "org.junit.runner.RunWith")
                || Classes.hasMethodAnnotated(type, "org.junit.Test");
        return isOfJUnit && runsJUnit ? junit : testNg;
    }
}
