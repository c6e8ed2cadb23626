/** Compiled as Java 1.4, it has no stack map frames, and its {@code finally} is a subroutine. */
public class Ancient {
    public static void main(String[] args) {
        int total = 0;
        for (int i = 0; i < 2; i++) {
            try {
                total += 6 / i;
            } catch (ArithmeticException zero) {
                total = 100;
            } finally {
                String note = "pass " + i;
                total += note.length();
            }
        }
    }
}
