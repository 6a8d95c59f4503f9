package __firmcov.runner;

/** A test as its framework knows it before it runs. Overloads and JUnit 4's parameter sets share one id. */
final class Case {
    final String className;
    final String method;
    /** {@code binary.ClassName#name}: the test's id without its module. */
    final String id;
    /** The framework's own name for it. */
    final String key;

    Case(String className, String method, String key) {
        this.className = className;
        this.method = method;
        this.id = className + "#" + method;
        this.key = key;
    }

    static String classOf(String id) {
        return id.substring(0, Math.max(0, id.indexOf('#')));
    }

    /** A method's name without the parameters that a runner has added to it. */
    static String bare(String name) {
        for (int at = 1; at < name.length(); at++) {
            if (name.charAt(at) == '[' || name.charAt(at) == '(') {
                return name.substring(0, at).trim();
            }
        }
        return name;
    }
}
