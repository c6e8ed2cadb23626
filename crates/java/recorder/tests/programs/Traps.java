import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Code that is hard to rewrite, or whose steps are easy to get wrong. */
public class Traps {
    static class Base {
        Base(int n) {
            if (n < 0) throw new IllegalArgumentException("negative");
        }
    }

    class Inner extends Base {
        final long wide;

        Inner(int n, boolean flip) {
            super(flip
                    ? -n
                    : new Base(n > 5 ? 1 : 2).hashCode() * 0 + 10 / n);
            wide = n + offset;
        }

        Inner() {
            this(3, false);
        }
    }

    static class Late {
        static int[] table = {1, 2, 3};
        static int sum;
        static {
            for (int n : table) {
                sum += n;
            }
        }
    }

    int offset = 4;

    public static void main(String[] args) {
        constructors(new Traps());
        switches(2);
        switches(1000);
        slots(3L, 0.5);
        loops();
        stores();
        int result = handlers(0) + handlers(1) + Late.sum;
        IntUnaryOperator twice = n -> n * 2;
        result = Arrays.stream(new int[] {result, 1}).map(twice).sum();
        System.out.println(result);
    }

    static void constructors(Traps outer) {
        int made = 0;
        for (int n = 0; n < 3; n++) {
            try {
                outer.new Inner(n, n == 1);
                made++;
            } catch (RuntimeException refused) {
                made -= 10;
            }
        }
        outer.new Inner();
        String text = new String(made > 0
                ? "some"
                : "none");
        made = text.length();
    }

    static void switches(int key) {
        int seen = 0;
        switch (key) {
            case 1: seen += 1;
            case 2: seen += 2;
            case 3: seen += 4; break;
            default: seen = -1;
        }
        switch (key) {
            case -70000: seen = 7; break;
            case 1000: seen = 8; break;
        }
        switch ("k" + key) {
            case "k2":
                seen++;
        }
    }

    static void slots(long wide, double other) {
        {
            long first = wide << 33;
            wide = first + 1;
        }
        {
            int second = 7;
            float third = second / 2f;
            other = third;
        }
        {
            String fourth = "x";
            char fifth = fourth.charAt(0);
            fifth += 300;
            wide += fifth;
        }
        int split;
        if (wide > 0) {
            split = 1;
        } else {
            split = 2;
        }
        split += 1000;
        other = split;
    }

    static void loops() {
        int sum = 0;
        for (int i = 0; i < 5; i++) sum += i;
        int n = 3; while (n > 0) n--;
        do { n++; } while (n < 4);
        outer:
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < 3; ) {
                if (++j == 2) continue outer;
                sum++;
            }
        }
    }

    static void stores() {
        int[] numbers = {1, 2};
        Object[] texts = new String[1];
        try {
            numbers[2] = 5;
        } catch (ArrayIndexOutOfBoundsException outside) {
            numbers[0]++;
        }
        try { texts[0] = 1; } catch (ArrayStoreException wrong) { numbers[1] = 0; }
        byte[] bytes = {127};
        bytes[0]++;
        double[] halves = new double[1];
        halves[0] = numbers[0] / 4.0;
        numbers = null;
    }

    static int handlers(int divisor) {
        int stage = 0;
        try {
            synchronized (Traps.class) {
                stage = 1;
                stage = 6 / divisor;
            }
            return stage;
        } catch (ArithmeticException zero) {
            try {
                return Integer.parseInt("x");
            } catch (NumberFormatException bad) {
                return -stage;
            }
        } finally {
            stage = 9;
        }
    }
}
