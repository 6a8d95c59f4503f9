package __firmcov;

/** Java's operators on numbers, each named by its first character, and {@code >>>} by a u. */
final class Arithmetic {
    private Arithmetic() {}

    static int of(int left, char operator, int right) {
        switch (operator) {
            case '<':
                return left << right;
            case '>':
                return left >> right;
            case 'u':
                return left >>> right;
            default:
                // The low half of the result is the same in either type.
                return (int) of((long) left, operator, (long) right);
        }
    }

    static long of(long left, char operator, long right) {
        switch (operator) {
            case '+':
                return left + right;
            case '-':
                return left - right;
            case '*':
                return left * right;
            case '/':
                return left / right;
            case '%':
                return left % right;
            case '&':
                return left & right;
            case '|':
                return left | right;
            case '^':
                return left ^ right;
            case '<':
                return left << right;
            case '>':
                return left >> right;
            default:
                return left >>> right;
        }
    }

    /** A double has more than twice the digits of a float, so rounding twice does no harm. */
    static float of(float left, char operator, float right) {
        return (float) of((double) left, operator, (double) right);
    }

    static double of(double left, char operator, double right) {
        switch (operator) {
            case '+':
                return left + right;
            case '-':
                return left - right;
            case '*':
                return left * right;
            case '/':
                return left / right;
            default:
                return left % right;
        }
    }
}
