package __firmcov;

import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** The probes: all that a probed source calls. Names are short since they stand on every line. */
public final class P {
    /** The states of guards that stand where no local can be declared, then {@link #tested} and {@link #selected}. */
    private static final ThreadLocal<int[]> STATES = new ThreadLocal<int[]>() {
        @Override
        protected int[] initialValue() {
            return new int[SELECTED + 1];
        }
    };
    private static final int TESTED = 1024;
    private static final int SELECTED = 1025;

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

    // With these a primitive stays one, and a lambda that gives it picks the same overload as before.
    public static boolean second(boolean probe, boolean value) {
        return value;
    }

    public static byte second(boolean probe, byte value) {
        return value;
    }

    public static char second(boolean probe, char value) {
        return value;
    }

    public static short second(boolean probe, short value) {
        return value;
    }

    public static int second(boolean probe, int value) {
        return value;
    }

    public static long second(boolean probe, long value) {
        return value;
    }

    public static float second(boolean probe, float value) {
        return value;
    }

    public static double second(boolean probe, double value) {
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

    /**
     * 0 if {@code left} is below {@code right}, 1 at it, 2 above it, and 3 if the two are unordered.
     * Overloading picks the type that the operator would compare in.
     */
    public static int order(long left, long right) {
        return left < right ? 0 : left == right ? 1 : 2;
    }

    public static int order(float left, float right) {
        return order((double) left, (double) right);
    }

    public static int order(double left, double right) {
        return left < right ? 0 : left == right ? 1 : left > right ? 2 : 3;
    }

    /** {@code left - right}, held within -2 and 2, plus 2. */
    public static int difference(long left, long right) {
        if (left < right) {
            return left + 1 == right ? 1 : 0;
        }
        if (left > right) {
            return left - 1 == right ? 3 : 4;
        }
        return 2;
    }

    /** As {@code order}, for {@code ==} and {@code !=}. */
    public static int orderUnboxed(long left, long right) {
        return order(left, right);
    }

    public static int orderUnboxed(float left, float right) {
        return order(left, right);
    }

    public static int orderUnboxed(double left, double right) {
        return order(left, right);
    }

    /** Has no value, so that the probe doesn't compile for boxes, which {@code ==} compares by identity. */
    public static void orderUnboxed(Object left, Object right) {}

    public static int differenceUnboxed(long left, long right) {
        return difference(left, right);
    }

    public static void differenceUnboxed(Object left, Object right) {}

    /** Records {@code slot} for false, and the next for true. */
    public static boolean operand(boolean value, int slot) {
        Hits.hit(value ? slot + 1 : slot);
        return value;
    }

    /** As {@link #operand}, for a side of {@code &} or {@code |}. A third slot says that it is an integer. */
    public static boolean truth(boolean value, int slot) {
        return operand(value, slot);
    }

    public static int truth(int value, int slot) {
        Hits.hit(slot + 2);
        return value;
    }

    public static long truth(long value, int slot) {
        Hits.hit(slot + 2);
        return value;
    }

    /** Records {@code slot} if the result of {@code order} or {@code difference} is the one for equal sides. */
    public static int at(int relation, int equal, int slot) {
        bound(relation == equal, slot);
        return relation;
    }

    private static void bound(boolean isAtBound, int slot) {
        if (isAtBound) {
            Hits.hit(slot);
        }
    }

    // These stand for the four operators, and record `slot` if the sides are equal. Overloading picks
    // the type that the operator would compare in.

    public static boolean lt(long left, long right, int slot) {
        bound(left == right, slot);
        return left < right;
    }

    public static boolean lt(float left, float right, int slot) {
        bound(left == right, slot);
        return left < right;
    }

    public static boolean lt(double left, double right, int slot) {
        bound(left == right, slot);
        return left < right;
    }

    public static boolean le(long left, long right, int slot) {
        bound(left == right, slot);
        return left <= right;
    }

    public static boolean le(float left, float right, int slot) {
        bound(left == right, slot);
        return left <= right;
    }

    public static boolean le(double left, double right, int slot) {
        bound(left == right, slot);
        return left <= right;
    }

    public static boolean gt(long left, long right, int slot) {
        bound(left == right, slot);
        return left > right;
    }

    public static boolean gt(float left, float right, int slot) {
        bound(left == right, slot);
        return left > right;
    }

    public static boolean gt(double left, double right, int slot) {
        bound(left == right, slot);
        return left > right;
    }

    public static boolean ge(long left, long right, int slot) {
        bound(left == right, slot);
        return left >= right;
    }

    public static boolean ge(float left, float right, int slot) {
        bound(left == right, slot);
        return left >= right;
    }

    public static boolean ge(double left, double right, int slot) {
        bound(left == right, slot);
        return left >= right;
    }

    /** Notes which alternative of its arm a switch will take, for {@link #selected}. */
    public static int select(int selector, IntUnaryOperator alternative) {
        states()[SELECTED] = alternative.applyAsInt(selector);
        return selector;
    }

    public static <T> T select(T selector, ToIntFunction<T> alternative) {
        states()[SELECTED] = selector == null ? 0 : alternative.applyAsInt(selector);
        return selector;
    }

    public static int selected() {
        return states()[SELECTED];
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
