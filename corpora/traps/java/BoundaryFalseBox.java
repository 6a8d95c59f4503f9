// rule: extract-boundary; expect: preserve
// A type parameter or a class bears the name of a box or of String, and its numbers are of another kind.
public class BoundaryFalseBox {
    static <Double extends Long> int large(Double x, Double a) {
        if (x >= a) { return 1; } else { return 0; }
    }

    static class Pair<Integer extends java.lang.Double> {
        int fractions(Integer x, Integer a) {
            if (x >= a) { return 1; } else { return 0; }
        }
    }

    static class Rope {
        static class String {
            double length() { return 2.5; }
        }

        static int longEnough(String rope, int least) {
            if (rope.length() >= least) { return 1; } else { return 0; }
        }
    }

    public static void main(String[] args) {
        long edge = 1L << 53;
        System.out.println(large(edge, edge + 1) + " " + large(edge + 1, edge));
        Pair<Double> pair = new Pair<>();
        System.out.println(pair.fractions(1.25, 1.5) + " " + pair.fractions(1.5, 1.25));
        System.out.println(Rope.longEnough(new Rope.String(), 2) + " " + Rope.longEnough(new Rope.String(), 3));
    }
}
