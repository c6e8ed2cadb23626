import java.util.*;

/** Each case is run twice, with another value of the property v. No variable holds that. */
public class Cases {
    interface Shape { int sides(); }
    static class Square implements Shape { public int sides() { return 4; } }
    static class Triangle implements Shape { public int sides() { return 3; } }
    static class Box { int[] data = new int[2]; Box next; }

    static int shared;

    static void oneLine() {
        int price = 7;
        if (price >= Integer.getInteger("v") + 6) price--; // oneLine
        int total = price;
    }

    static int checked(int n) {
        if (n < Integer.getInteger("v")) { // throwing
            throw new IllegalArgumentException();
        }
        return n;
    }

    static void throwing() {
        int result = -1;
        try {
            result = checked(1);
        } catch (IllegalArgumentException e) {
            result = 0;
        }
    }

    static void dispatch() {
        List<Shape> shapes = Arrays.asList(null, new Square(), new Triangle());
        int sides = shapes.get(Integer.getInteger("v")).sides(); // dispatch
    }

    static void lambda() {
        List<Integer> numbers = new ArrayList<>(Arrays.asList(1, 2, 3));
        int sum = numbers.stream().mapToInt(n -> {
            if (n > Integer.getInteger("v")) { // lambda
                return n;
            }
            return 0;
        }).sum();
    }

    static void threaded() throws InterruptedException {
        Thread worker = new Thread(() -> {
            if (Integer.getInteger("v") == 1) { // threaded
                shared = 5;
            } else {
                shared = 6;
            }
        }, "worker");
        worker.start();
        worker.join();
        int seen = shared;
    }

    static void deep() {
        Object built = wrap(wrap(wrap(wrap(wrap(Integer.getInteger("v"))))));
    }

    static Object wrap(Object inner) {
        return new AbstractMap.SimpleEntry<>("key", inner);
    }

    static void filled() {
        Box box = new Box();
        box.next = new Box();
        Arrays.fill(box.next.data, Integer.getInteger("v"));
    }

    public static void main(String[] args) throws InterruptedException {
        oneLine();
        throwing();
        dispatch();
        lambda();
        threaded();
        deep();
        filled();
    }
}
