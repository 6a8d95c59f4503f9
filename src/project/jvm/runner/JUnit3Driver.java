package __firmcov.runner;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import junit.extensions.TestDecorator;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** JUnit 3.8, for a project that lacks JUnit 4's jar. */
final class JUnit3Driver implements Driver {
    private final Plan plan;
    private final Journal journal;
    private final Surefire surefire;
    private final Gradle gradle;

    JUnit3Driver(Plan plan, Journal journal) throws ReflectiveOperationException {
        this.plan = plan;
        this.journal = journal;
        surefire = Surefire.of(plan);
        gradle = new Gradle(plan);
    }

    @Override
    public void run(List<String> classes) throws ReflectiveOperationException {
        for (String className : classes) {
            run(className, this::selects);
        }
    }

    @Override
    public List<TestGroup> list(List<String> classes) throws ReflectiveOperationException {
        List<TestGroup> groups = new ArrayList<>();
        for (String className : classes) {
            groups.add(new TestGroup(className, testsOf(className)));
        }
        return groups;
    }

    @Override
    public List<FoundTest> testsOf(String className) throws ReflectiveOperationException {
        return testsIn(suiteOf(className), this::selects);
    }

    @Override
    public void runInOrder(String className, List<String> ids) throws ReflectiveOperationException {
        for (String id : ids) {
            run(className, test -> test.id.equals(id));
        }
    }

    private void run(String className, Predicate<FoundTest> isWanted)
            throws ReflectiveOperationException {
        Journal.Fixture fixture = journal.enter(className, Collections.emptyList());
        Test suite = suiteOf(className);
        List<FoundTest> tests = testsIn(suite, isWanted);
        if (!tests.isEmpty()) {
            journal.serves(fixture, tests);
            suite.run(new Reporter(isWanted));
        }
        journal.leave(fixture, Outcome.PASSED);
    }

    private boolean selects(FoundTest test) {
        if (!plan.selects(test)) {
            return false;
        }
        if (surefire == null) {
            return gradle.selects(test);
        }
        // That provider runs whole classes, whichever methods -Dtest names.
        return surefire.isForJUnit3() || surefire.selects(test);
    }

    private Test suiteOf(String className) throws ReflectiveOperationException {
        Class<?> type = Classes.named(className);
        if (Classes.isAbstract(type)) {
            return new TestSuite();
        }
        boolean hasTestMethod = false;
        for (Method method : type.getMethods()) {
            if (method.getName().equals("suite") && Modifier.isStatic(method.getModifiers())) {
                return (Test) method.invoke(null);
            }
            hasTestMethod |= method.getName().startsWith("test");
        }
        if (TestCase.class.isAssignableFrom(type)) {
            return new TestSuite(type);
        }
        if (hasTestMethod && surefire != null && plan.selectsAll()) {
            journal.warn(className + " is left out: Surefire runs it without a test framework");
        }
        return new TestSuite();
    }

    private static List<FoundTest> testsIn(Test test, Predicate<FoundTest> isWanted) {
        List<FoundTest> tests = new ArrayList<>();
        if (test instanceof TestSuite) {
            TestSuite suite = (TestSuite) test;
            for (int index = 0; index < suite.testCount(); index++) {
                tests.addAll(testsIn(suite.testAt(index), isWanted));
            }
        } else if (test instanceof TestDecorator) {
            tests.addAll(testsIn(((TestDecorator) test).getTest(), isWanted));
        } else if (isWanted.test(found(test))) {
            tests.add(found(test));
        }
        return tests;
    }

    private static FoundTest found(Test test) {
        String name = test instanceof TestCase ? ((TestCase) test).getName() : test.toString();
        return new FoundTest(test.getClass().getName(), String.valueOf(name));
    }

    private final class Reporter extends TestResult {
        private final Predicate<FoundTest> isWanted;
        private Journal.Execution running;
        private Outcome outcome;

        Reporter(Predicate<FoundTest> isWanted) {
            this.isWanted = isWanted;
        }

        @Override
        protected void run(TestCase test) {
            if (isWanted.test(found(test))) {
                super.run(test);
            }
        }

        @Override
        public void startTest(Test test) {
            running = journal.begin(found(test));
            outcome = Outcome.PASSED;
        }

        @Override
        public synchronized void addFailure(Test test, AssertionFailedError cause) {
            addError(test, cause);
        }

        @Override
        public synchronized void addError(Test test, Throwable cause) {
            outcome = Outcome.failed(cause);
            if (running == null) {
                journal.leave(journal.enter("a TestSetup", testsIn(test, isWanted)), outcome);
            }
        }

        @Override
        public void endTest(Test test) {
            journal.end(running, outcome);
            running = null;
        }
    }
}
