package __firmcov.runner;

/**
 * A test as its framework knows it before it runs. Overloads of a method share one id, and so do
 * the parameter sets of JUnit 4.
 */
final class FoundTest {
    /** A framework may put a test's arguments, however large, into its name. */
    private static final int LONGEST_KEY = 500;

    final String className;
    final String method;
    /** {@code binary.ClassName#method}: the test's id without its module. */
    final String id;
    /** The framework's own name for it, which tells apart the tests that share an id. */
    final String key;
    /** Null unless a driver that lists the test knows of any. */
    Constraints constraints;

    FoundTest(String className, String name, String key) {
        this.className = className;
        this.method = shortened(withoutParameters(name));
        this.id = className + "#" + method;
        this.key = shortened(key);
    }

    /** For a framework that has no names of its own. */
    FoundTest(String className, String method) {
        this(className, method, className + "#" + method);
    }

    static String classOf(String id) {
        return id.substring(0, Math.max(0, id.indexOf('#')));
    }

    /** Makes {@code adds} of {@code adds[3]} or {@code adds(int)}. */
    private static String withoutParameters(String name) {
        for (int at = 1; at < name.length(); at++) {
            if (name.charAt(at) == '[' || name.charAt(at) == '(') {
                return name.substring(0, at).trim();
            }
        }
        return name;
    }

    private static String shortened(String name) {
        if (name.length() <= LONGEST_KEY) {
            return name;
        }
        int end = name.offsetByCodePoints(0, LONGEST_KEY / 2);
        return name.substring(0, end) + "~" + Integer.toHexString(name.hashCode());
    }
}
