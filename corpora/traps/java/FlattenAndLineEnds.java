// rule: flatten-and; expect: rewrite
// CR, LF and CR LF each end a line and a comment. A form feed is white space, and Ctrl-Z ends the file.public class FlattenAndLineEnds {
    static int both(int a, int b) { // ends here        if (a > 1 && b > 1) { // and here            return 1;
        }        return 0;    }    public static void main(String[] args) {        System.out.println(both(2, 2) + " " + both(2, 0) + " " + both(0, 2));    }}