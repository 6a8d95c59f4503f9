package __firmcov;

import java.util.function.Predicate;

/** The probes: all that a probed source calls. Names are short since they stand on every line. */
public final class P {
    /** The states of guards that stand where no local can be declared, and last the result of {@link #test}. */
    private static final ThreadLocal<int[]> STATES = new ThreadLocal<int[]>() {
        @Override
        protected int[] initialValue() {
            return new int[TESTED + 1];
        }
    };
    private static final int TESTED = 1024;

    private P() {}

    /** Records a slot. True, so that it can stand in a guard. */
    public static boolean t(int slot) {
        Hits.hit(slot);
        return true;
    }

    /** True, so that an assignment can stand in a guard. */
    public static boolean y(int assigned) {
        return true;
    }

    public static boolean is(boolean value) {
        return value;
    }

    public static int[] states() {
        return STATES.get();
    }

    public static <T> T first(T value, boolean probe) {
        return value;
    }

    public static <T> T second(boolean probe, T value) {
        return value;
    }

    /** Tries a pattern beforehand: a probe round the real test would end the scope of its bindings. */
    public static <T> T test(T value, Predicate<T> pattern) {
        int result = pattern.test(value) ? 1 : 0;
        states()[TESTED] = result;
        return value;
    }

    public static boolean tested() {
        return states()[TESTED] != 0;
    }

    /** Compiles only for an integer: that is how the compiler vouches for a rule's precondition. */
    public static long integer(long value) {
        return value;
    }

    /** Keeps an {@code int} an {@code int}, which compares differently with a {@code float}. */
    public static int integer(int value) {
        return value;
    }

    /** 0 if the bound fails, 1 at it, 2 past it. Overloading picks the type that the operator would compare in. */
    public static int at_least(long value, long bound) {
        return value > bound ? 2 : value == bound ? 1 : 0;
    }

    public static int at_least(float value, float bound) {
        return at_least((double) value, (double) bound);
    }

    public static int at_least(double value, double bound) {
        return value > bound ? 2 : value == bound ? 1 : 0;
    }

    public static int at_most(long value, long bound) {
        return at_least(bound, value);
    }

    public static int at_most(float value, float bound) {
        return at_least(bound, value);
    }

    public static int at_most(double value, double bound) {
        return at_least(bound, value);
    }

    /** Which of {@code count} copies would run, within the copy {@code outer}: a letter for each state of the guard. */
    public static int context(int outer, int count, String copies, int state) {
        return outer * count + (state < copies.length() ? copies.charAt(state) - 'A' : 0);
    }

    public static void enter() {
        Hits.enterInitialiser();
    }

    public static void leave() {
        Hits.leaveInitialiser();
    }
}
