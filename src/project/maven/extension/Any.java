package __firmcov.maven;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One of Maven's objects, or null, reached by reflection, so that one class file serves every Maven. */
final class Any {
    final Object value;

    Any(Object value) {
        this.value = value;
    }

    /** Calls the method that takes these arguments. Any call on null gives null. */
    Any call(String name, Object... arguments) {
        if (value == null) {
            return this;
        }
        for (Method method : value.getClass().getMethods()) {
            if (method.getName().equals(name) && takes(method.getParameterTypes(), arguments)) {
                try {
                    method.setAccessible(true);
                    return new Any(method.invoke(value, arguments));
                } catch (ReflectiveOperationException cause) {
                    throw new IllegalStateException(name + " failed: " + cause.getCause(), cause);
                }
            }
        }
        throw new IllegalStateException(value.getClass().getName() + " has no method " + name);
    }

    private static boolean takes(Class<?>[] types, Object[] arguments) {
        boolean fits = types.length == arguments.length;
        for (int at = 0; fits && at < types.length; at++) {
            fits = types[at].isInstance(arguments[at]) || (types[at] == int.class && arguments[at] instanceof Integer);
        }
        return fits;
    }

    String text() {
        return value == null ? "" : value.toString().trim();
    }

    /** The items of an array or a collection. */
    List<Any> items() {
        List<Any> items = new ArrayList<>();
        if (value != null) {
            Iterable<?> all = value instanceof Object[] ? Arrays.asList((Object[]) value) : (Iterable<?>) value;
            all.forEach(item -> items.add(new Any(item)));
        }
        return items;
    }

    /** Makes an object of a class that this one's loader knows. */
    Any create(String className, Object... arguments) {
        try {
            for (Constructor<?> constructor
                    : value.getClass().getClassLoader().loadClass(className).getConstructors()) {
                if (takes(constructor.getParameterTypes(), arguments)) {
                    return new Any(constructor.newInstance(arguments));
                }
            }
            throw new NoSuchMethodException(className);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException(cause);
        }
    }
}
