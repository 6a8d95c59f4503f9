package __firmcov.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Looks through the compiled test classes for what a driver may miss without noticing. */
final class Survey {
    private static final String[] TEST_ANNOTATIONS = {
        "org.junit.Test",
        "org.junit.jupiter.api.Test",
        "org.junit.jupiter.api.RepeatedTest",
        "org.junit.jupiter.params.ParameterizedTest",
        "org.testng.annotations.Test",
    };
    private static final String EXTEND_WITH = "org.junit.jupiter.api.extension.ExtendWith";
    private static final String REGISTER_EXTENSION =
            "org.junit.jupiter.api.extension.RegisterExtension";
    private static final String TEMPLATE = "org.junit.jupiter.api.TestTemplate";
    private static final Pattern RETRYING_NAME = Pattern.compile("(?i)retry|retrie|rerun|flak");

    private final Driver driver;
    private final Journal journal;

    Survey(Driver driver, Journal journal) {
        this.driver = driver;
        this.journal = journal;
    }

    void inspect(List<String> classes) {
        for (String className : classes) {
            try {
                inspect(Classes.named(className));
            } catch (ReflectiveOperationException | LinkageError | RuntimeException unreadable) {
                // A class that needs a missing library is a helper: a test would have failed.
                continue;
            }
        }
    }

    private void inspect(Class<?> type) throws ReflectiveOperationException {
        if (Classes.isAbstract(type) || !looksLikeTestClass(type)) {
            return;
        }
        journal.expectTestsOf(type.getName());
        for (String wrapper : unseenWrappersOf(type)) {
            if (RETRYING_NAME.matcher(wrapper).find()) {
                journal.warn(type.getName() + " uses " + wrapper + ", whose attempts firmcov"
                        + " cannot see: a test that passes on its retry is not called flaky");
            }
        }
    }

    private static boolean looksLikeTestClass(Class<?> type) {
        for (String annotation : TEST_ANNOTATIONS) {
            if (Classes.hasMethodAnnotated(type, annotation)) {
                return true;
            }
        }
        return Classes.isSubtype(type, "junit.framework.TestCase")
                && Classes.methodsOf(type).stream().anyMatch(m -> m.getName().startsWith("test"));
    }

    /** The simple names of the runners, rules and extensions that could run a test twice unseen. */
    private Set<String> unseenWrappersOf(Class<?> type) throws ReflectiveOperationException {
        List<Class<?>> wrappers = Classes.classesIn(type, "org.junit.runner.RunWith");
        wrappers.addAll(extensionsOf(type));
        for (Method method : Classes.methodsOf(type)) {
            wrappers.addAll(extensionsOf(method));
        }
        for (Field field : Classes.fieldsOf(type)) {
            boolean isUnseenRule =
                    Classes.hasAnnotation(field, "org.junit.Rule") && !driver.seesAttemptsIn(type);
            if (isUnseenRule || Classes.hasAnnotation(field, REGISTER_EXTENSION)) {
                wrappers.add(field.getType());
            }
        }

        Set<String> names = new TreeSet<>();
        wrappers.forEach(wrapper -> names.add(wrapper.getSimpleName()));
        return names;
    }

    /** None for a test template, since each of its attempts is an invocation that JUnit reports. */
    private static List<Class<?>> extensionsOf(AnnotatedElement element)
            throws ReflectiveOperationException {
        List<Class<?>> extensions = Classes.classesIn(element, EXTEND_WITH);
        for (Annotation annotation : element.getAnnotations()) {
            Class<?> type = annotation.annotationType();
            if (type.getName().equals(TEMPLATE) || Classes.hasAnnotation(type, TEMPLATE)) {
                return new ArrayList<>();
            }
            extensions.addAll(Classes.classesIn(type, EXTEND_WITH));
        }
        return extensions;
    }
}
