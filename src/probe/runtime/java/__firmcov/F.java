package __firmcov;

import java.util.Optional;

/**
 * The switches of planted faults, and the budget of steps.
 *
 * <p>A fault has three slots: it is reached, it would change a value, and it met a type that it
 * doesn't apply to. Each switch is given the first, and acts as the user's code did unless its
 * fault is on.
 */
public final class F {
    /** No fault is on, and each notes whether it would change a value. */
    private static final int RECORDING = 0;
    /** No fault is on. Any other setting is the first slot of the fault that is. */
    public static final int NONE = -1;

    private static int setting = settingOfProcess();
    private static long budget = Long.MAX_VALUE;
    // Threads may lose some of each other's steps, which only delays the end.
    private static long steps;

    private F() {}

    /** Ends a loop that a fault has made endless. */
    private static final class OutOfSteps extends Error {
        private static final long serialVersionUID = 1;

        OutOfSteps() {
            super("firmcov: the test ran past its budget of steps", null, false, false);
        }
    }

    /** A child JVM, and code that runs before the first test, have only this to go by. */
    private static int settingOfProcess() {
        String slot = System.getenv("FIRMCOV_FAULT");
        return slot == null ? RECORDING : Integer.parseInt(slot);
    }

    /** For the runner. The budget holds between two calls of {@link #takeSteps}. */
    public static synchronized void set(int fault, long mostSteps) {
        setting = fault;
        budget = mostSteps;
    }

    /** For the runner: the steps since the last call. */
    public static synchronized long takeSteps() {
        long taken = steps;
        steps = 0;
        return taken;
    }

    /** The probe of a statement. True, so that it can stand in a guard. */
    public static boolean t(int slot) {
        Hits.hit(slot);
        step();
        return true;
    }

    private static void step() {
        if (++steps > budget) {
            throw new OutOfSteps();
        }
    }

    private static boolean isWatched(int slot) {
        return setting == slot || setting == RECORDING;
    }

    /** Whether the fault is on, and changes a value here. */
    private static boolean strikes(boolean changes, int slot) {
        if (!isWatched(slot)) {
            return false;
        }
        Hits.hit(slot);
        if (changes) {
            Hits.hit(slot + 1);
        }
        return changes && setting == slot;
    }

    private static void doesNotApply(int slot) {
        Hits.hit(slot + 2);
    }

    /** For a fault that changes something wherever it is reached. */
    public static boolean on(int slot) {
        return strikes(true, slot);
    }

    /** For a fault that something else records while it is off. */
    public static boolean is(int slot) {
        return setting == slot && on(slot);
    }

    /** It counts as a step, since a loop may have no statement. */
    public static boolean not(boolean value, int slot) {
        step();
        return value != on(slot);
    }

    // For a side of `&` or `|`, which may be an integer.

    public static boolean notIfBoolean(boolean value, int slot) {
        return not(value, slot);
    }

    public static int notIfBoolean(int value, int slot) {
        doesNotApply(slot);
        return value;
    }

    public static long notIfBoolean(long value, int slot) {
        doesNotApply(slot);
        return value;
    }

    /**
     * Stands for a comparison. {@code order} is what {@link P#order} says of its sides, and bit
     * {@code i} of {@code holds} is set if the order {@code i} makes it true.
     */
    public static boolean bound(int order, int holds, int slot) {
        return ((holds >> order & 1) != 0) != strikes(order == 1, slot);
    }

    // These stand for an operation. Overloading picks the type that the operator would work in.

    public static int math(int left, int right, char operator, char other, int slot) {
        boolean isFaulty = isWatched(slot) && strikes(differ(left, right, operator, other), slot);
        return Arithmetic.of(left, isFaulty ? other : operator, right);
    }

    public static long math(long left, long right, char operator, char other, int slot) {
        boolean isFaulty = isWatched(slot) && strikes(differ(left, right, operator, other), slot);
        return Arithmetic.of(left, isFaulty ? other : operator, right);
    }

    public static float math(float left, float right, char operator, char other, int slot) {
        boolean isFaulty = isWatched(slot) && strikes(differ(left, right, operator, other), slot);
        return Arithmetic.of(left, isFaulty ? other : operator, right);
    }

    public static double math(double left, double right, char operator, char other, int slot) {
        boolean isFaulty = isWatched(slot) && strikes(differ(left, right, operator, other), slot);
        return Arithmetic.of(left, isFaulty ? other : operator, right);
    }

    public static boolean math(boolean left, boolean right, char operator, char other, int slot) {
        doesNotApply(slot);
        return Arithmetic.of(left ? 1 : 0, operator, right ? 1 : 0) != 0;
    }

    public static String math(String left, Object right, char operator, char other, int slot) {
        doesNotApply(slot);
        return left + right;
    }

    // A shift has the type of its left side alone.

    public static int shift(int left, long right, char operator, char other, int slot) {
        return math(left, (int) right, operator, other, slot);
    }

    public static long shift(long left, long right, char operator, char other, int slot) {
        return math(left, right, operator, other, slot);
    }

    // These hand on the right side of a compound assignment, and note what the fault would do.

    public static int amount(int left, int right, char operator, char other, int slot) {
        strikes(isWatched(slot) && differ(left, right, operator, other), slot);
        return right;
    }

    public static long amount(long left, long right, char operator, char other, int slot) {
        strikes(isWatched(slot) && differ(left, right, operator, other), slot);
        return right;
    }

    public static float amount(float left, float right, char operator, char other, int slot) {
        strikes(isWatched(slot) && differ(left, right, operator, other), slot);
        return right;
    }

    public static double amount(double left, double right, char operator, char other, int slot) {
        strikes(isWatched(slot) && differ(left, right, operator, other), slot);
        return right;
    }

    public static boolean amount(boolean left, boolean right, char operator, char other, int slot) {
        doesNotApply(slot);
        return right;
    }

    private static boolean differ(int left, int right, char one, char other) {
        return dividesByZero(right, one, other)
                || Arithmetic.of(left, one, right) != Arithmetic.of(left, other, right);
    }

    private static boolean differ(long left, long right, char one, char other) {
        return dividesByZero(right, one, other)
                || Arithmetic.of(left, one, right) != Arithmetic.of(left, other, right);
    }

    private static boolean differ(float left, float right, char one, char other) {
        float result = Arithmetic.of(left, one, right);
        return Float.compare(result, Arithmetic.of(left, other, right)) != 0;
    }

    private static boolean differ(double left, double right, char one, char other) {
        double result = Arithmetic.of(left, one, right);
        return Double.compare(result, Arithmetic.of(left, other, right)) != 0;
    }

    private static boolean dividesByZero(long right, char one, char other) {
        return right == 0 && (one == '/' || one == '%' || other == '/');
    }

    // These take the value of `-x`.

    public static int sign(int value, int slot) {
        return strikes(value != -value, slot) ? -value : value;
    }

    public static long sign(long value, int slot) {
        return strikes(value != -value, slot) ? -value : value;
    }

    public static float sign(float value, int slot) {
        return on(slot) ? -value : value;
    }

    public static double sign(double value, int slot) {
        return on(slot) ? -value : value;
    }

    // These take what a method returns. Their names differ, so that a generic method that gives
    // the value is asked for the same type as before.

    public static boolean returnBoolean(boolean value, boolean constant, int slot) {
        return strikes(value != constant, slot) ? constant : value;
    }

    public static int returnInt(int value, int slot) {
        return strikes(value != 0, slot) ? 0 : value;
    }

    public static long returnLong(long value, int slot) {
        return strikes(value != 0, slot) ? 0 : value;
    }

    public static float returnFloat(float value, int slot) {
        return strikes(Float.compare(value, 0) != 0, slot) ? 0 : value;
    }

    public static double returnDouble(double value, int slot) {
        return strikes(Double.compare(value, 0) != 0, slot) ? 0 : value;
    }

    /** An empty collection isn't as good as the constant, since the caller may add to it. */
    public static <T> T returnObject(T value, T constant, int slot) {
        boolean isPlain = constant instanceof Comparable || constant instanceof Optional;
        boolean isSame = value == constant || isPlain && constant.equals(value);
        return strikes(!isSame, slot) ? constant : value;
    }
}
