package __firmcov.runner;

import java.lang.reflect.Field;
import org.junit.internal.AssumptionViolatedException;
import org.junit.rules.ExpectedException;
import org.junit.runner.RunWith;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.JUnit4;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.junit.runners.model.Statement;

/** JUnit 4's default runner, which also reports when a rule runs a failed test again. */
final class AttemptRunner extends BlockJUnit4ClassRunner {
    private final JUnit4Listener listener;

    AttemptRunner(Class<?> testClass, JUnit4Listener listener) throws InitializationError {
        super(testClass);
        this.listener = listener;
    }

    /** Whether the class has rules and the default runner. */
    static boolean suits(Class<?> testClass) {
        RunWith runWith = testClass.getAnnotation(RunWith.class);
        if (runWith != null
                && runWith.value() != JUnit4.class
                && runWith.value() != BlockJUnit4ClassRunner.class) {
            return false;
        }
        boolean hasRule = Classes.hasMethodAnnotated(testClass, "org.junit.Rule");
        for (Field field : Classes.fieldsOf(testClass)) {
            // Under this rule, a test that throws has not failed.
            if (field.getType() == ExpectedException.class) {
                return false;
            }
            hasRule |= Classes.hasAnnotation(field, "org.junit.Rule");
        }
        return hasRule;
    }

    /** The rules are wrapped round the statement that this returns. */
    @Override
    @SuppressWarnings("deprecation")
    protected Statement withAfters(FrameworkMethod method, Object target, Statement statement) {
        Statement attempt = super.withAfters(method, target, statement);
        return new Statement() {
            private volatile Throwable lastFailure;

            @Override
            public void evaluate() throws Throwable {
                if (lastFailure != null) {
                    listener.testRetried(describeChild(method), lastFailure);
                    lastFailure = null;
                }
                try {
                    attempt.evaluate();
                } catch (AssumptionViolatedException skipped) {
                    throw skipped;
                } catch (Throwable failure) {
                    lastFailure = failure;
                    throw failure;
                }
            }
        };
    }
}
