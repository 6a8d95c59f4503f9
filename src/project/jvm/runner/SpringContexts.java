package __firmcov.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells which test classes share a Spring context, by the key of Spring's own cache. */
final class SpringContexts {
    private static final String PACKAGE = "org.springframework.test.context.";
    private static final String MANAGER = PACKAGE + "TestContextManager";

    private final boolean hasSpring = Classes.exists(MANAGER);
    private final Map<String, String> namesByClass = new HashMap<>();
    private final Map<Object, String> namesByConfiguration = new HashMap<>();

    /** A name for the context of this class; empty if it has none. No context is started. */
    String nameFor(String className) {
        return hasSpring ? namesByClass.computeIfAbsent(className, this::findName) : "";
    }

    private String findName(String className) {
        try {
            Class<?> type = Classes.named(className);
            if (!usesSpring(type, new HashSet<>())) {
                return "";
            }
            return namesByConfiguration.computeIfAbsent(configurationOf(type), absent -> className);
        } catch (ReflectiveOperationException | LinkageError | RuntimeException unknown) {
            // These may all share one.
            return "unknown";
        }
    }

    /** In a hierarchy of contexts, that of the root, which its children share. */
    private static Object configurationOf(Class<?> type) throws ReflectiveOperationException {
        Object manager = Classes.named(MANAGER).getConstructor(Class.class).newInstance(type);
        Object context = fieldOfType(manager, PACKAGE + "TestContext");
        Object configuration = fieldOfType(context, PACKAGE + "MergedContextConfiguration");
        while (true) {
            Object parent = configuration.getClass().getMethod("getParent").invoke(configuration);
            if (parent == null) {
                return configuration;
            }
            configuration = parent;
        }
    }

    /** The fields' names differ by version. */
    private static Object fieldOfType(Object owner, String typeName)
            throws ReflectiveOperationException {
        for (Field field : Classes.fieldsOf(owner.getClass())) {
            if (field.getType().getName().equals(typeName)) {
                field.setAccessible(true);
                return field.get(owner);
            }
        }
        throw new NoSuchFieldException(typeName);
    }

    /** Looks through annotations, runners, extensions, supertypes and enclosing classes. */
    private static boolean usesSpring(Class<?> type, Set<Class<?>> seen)
            throws ReflectiveOperationException {
        if (type == null || !seen.add(type)) {
            return false;
        }
        if (type.getName().startsWith(PACKAGE)) {
            return true;
        }

        List<Class<?>> related = new ArrayList<>();
        related.addAll(Classes.classesIn(type, "org.junit.runner.RunWith"));
        related.addAll(Classes.classesIn(type, "org.junit.jupiter.api.extension.ExtendWith"));
        for (Annotation annotation : type.getAnnotations()) {
            related.add(annotation.annotationType());
        }
        for (Class<?> implemented : type.getInterfaces()) {
            related.add(implemented);
        }
        related.add(type.getSuperclass());
        related.add(type.getEnclosingClass());
        for (Class<?> other : related) {
            if (usesSpring(other, seen)) {
                return true;
            }
        }
        return false;
    }
}
