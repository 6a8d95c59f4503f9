// rule: duplicate-fragment; expect: preserve
// A loop with a constant guard may well end, and javac knows constants of other classes. Odd literals are integers.
public class DuplicateConstantLoop {
    static final boolean RETRY = false;
    static class On { static final boolean LOOP = true; }
    static class Off { static boolean LOOP = false; static final boolean SAME = LOOP; }
    @SuppressWarnings("unchecked") static <T> T any(Object value) { return (T) value; }
    static byte small;
    static int endless() { while (On.LOOP) { return 1; } }
    static void run(boolean c, int v) {
        if (c) { do { v++; } while (RETRY); }
        System.out.println("after " + v);
        if (c) { do { v++; } while (1 > 2 || Off.SAME); }
        System.out.println("again " + endless());
        if (v++ >= 0X7FFFFFFF) System.out.println("top");
        if (any(c)) System.out.println("generic");
        int hi;
        if (v >= 0 && v <= (hi = v + 2)) System.out.println(hi);
        Runnable narrow = () -> small = 1;
        narrow.run();
    }

    public static void main(String[] args) {
        run(true, 0x7FFFFFF0);
        run(false, 1);
    }
}
