package __firmcov.maven;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One of Maven's objects, or null. By reflection, one class file serves every Maven. */
final class Reflected {
    static final Reflected NULL = new Reflected(null);

    final Object value;

    Reflected(Object value) {
        this.value = value;
    }

    /** Calls the method that takes these arguments. Any call on null gives null. */
    Reflected call(String name, Object... arguments) {
        if (value == null) {
            return this;
        }
        for (Method method : value.getClass().getMethods()) {
            if (method.getName().equals(name) && takes(method.getParameterTypes(), arguments)) {
                try {
                    method.setAccessible(true);
                    return new Reflected(method.invoke(value, arguments));
                } catch (ReflectiveOperationException cause) {
                    throw new IllegalStateException(name + " failed: " + cause.getCause(), cause);
                }
            }
        }
        throw new IllegalStateException(value.getClass().getName() + " has no method " + name);
    }

    /** Makes an object of a class that this one's loader knows. */
    Reflected create(String className, Object... arguments) {
        try {
            Class<?> type = value.getClass().getClassLoader().loadClass(className);
            for (Constructor<?> constructor : type.getConstructors()) {
                if (takes(constructor.getParameterTypes(), arguments)) {
                    return new Reflected(constructor.newInstance(arguments));
                }
            }
            throw new NoSuchMethodException(className);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException(cause);
        }
    }

    /** Empty for null. */
    String text() {
        return value == null ? "" : value.toString().trim();
    }

    /** The items of an array or a collection. */
    List<Reflected> items() {
        List<Reflected> items = new ArrayList<>();
        if (value instanceof Object[]) {
            Arrays.stream((Object[]) value).forEach(item -> items.add(new Reflected(item)));
        } else if (value != null) {
            ((Iterable<?>) value).forEach(item -> items.add(new Reflected(item)));
        }
        return items;
    }

    List<String> texts() {
        List<String> texts = new ArrayList<>();
        items().forEach(item -> texts.add(item.text()));
        return texts;
    }

    private static boolean takes(Class<?>[] types, Object[] arguments) {
        if (types.length != arguments.length) {
            return false;
        }
        for (int index = 0; index < types.length; index++) {
            Class<?> type = types[index] == int.class ? Integer.class : types[index];
            if (!type.isInstance(arguments[index])) {
                return false;
            }
        }
        return true;
    }
}
