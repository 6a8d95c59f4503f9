package __firmcov.runner;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Questions about classes. Types go by name, since the project may lack their framework. */
final class Classes {
    private Classes() {}

    /** Loads a class and leaves its static initialiser for later. */
    static Class<?> named(String name) throws ClassNotFoundException {
        return Class.forName(name, false, Classes.class.getClassLoader());
    }

    static boolean exists(String name) {
        try {
            named(name);
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    static boolean isAbstract(Class<?> type) {
        return Modifier.isAbstract(type.getModifiers());
    }

    /** Whether it is nested, and not static. */
    static boolean isInner(Class<?> type) {
        return type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers());
    }

    static boolean isSubtype(Class<?> type, String supertypeName) {
        try {
            return named(supertypeName).isAssignableFrom(type);
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    /** The methods that the class and its superclasses declare. */
    static List<Method> methodsOf(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            Collections.addAll(methods, owner.getDeclaredMethods());
        }
        return methods;
    }

    /** The fields that the class and its superclasses declare. */
    static List<Field> fieldsOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            Collections.addAll(fields, owner.getDeclaredFields());
        }
        return fields;
    }

    static boolean hasAnnotation(AnnotatedElement element, String annotationName) {
        return annotation(element, annotationName) != null;
    }

    static boolean hasMethodAnnotated(Class<?> type, String annotationName) {
        return methodsOf(type).stream().anyMatch(method -> hasAnnotation(method, annotationName));
    }

    /** The classes in the annotation's {@code value}; none if the element lacks the annotation. */
    static List<Class<?>> classesIn(AnnotatedElement element, String annotationName)
            throws ReflectiveOperationException {
        List<Class<?>> classes = new ArrayList<>();
        Annotation annotation = annotation(element, annotationName);
        if (annotation == null) {
            return classes;
        }
        Object value = annotation.annotationType().getMethod("value").invoke(annotation);
        if (value instanceof Class) {
            classes.add((Class<?>) value);
        } else {
            Collections.addAll(classes, (Class<?>[]) value);
        }
        return classes;
    }

    /** Looks for ASCII text in a class file, which works for a class that can't be linked too. */
    static boolean fileHolds(String className, String text) throws IOException {
        String path = className.replace('.', '/') + ".class";
        try (InputStream file = Classes.class.getClassLoader().getResourceAsStream(path)) {
            if (file == null) {
                return false;
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            for (int next = file.read(); next >= 0; next = file.read()) {
                bytes.write(next);
            }
            return bytes.toString("ISO-8859-1").contains(text);
        }
    }

    private static Annotation annotation(AnnotatedElement element, String annotationName) {
        for (Annotation annotation : element.getAnnotations()) {
            if (annotation.annotationType().getName().equals(annotationName)) {
                return annotation;
            }
        }
        return null;
    }
}
