import java.util.*;

/** Prints each call of {@code mix} as {@code calls} should list it, and changes objects for {@code why}. */
public class Changes {
    static class Order {
        int total;
        final List<String> items = new ArrayList<>();
    }

    static int mix(int n, String tag) {
        if (n % 7 == 3) throw new IllegalStateException(tag);
        if (n > 20) return mix(n / 3, tag + "+") + 1;
        n = n * n;
        return n - 50;
    }

    public static void main(String[] args) throws InterruptedException {
        Random random = new Random(5);
        for (int i = 0; i < 60; i++) {
            int n = random.nextInt(21);
            try {
                System.out.println("mix " + n + " t" + i + " " + mix(n, "t" + i));
            } catch (IllegalStateException refused) {
                System.out.println("mix " + n + " t" + i + " threw");
            }
        }
        mix(99, "deep");
        Order order = new Order();
        Map<String, Integer> stock = new HashMap<>();
        Set<String> tags = new HashSet<>();
        int[] untouched = new int[2];
        stock.put("nail", 3);
        stock.put("bolt", 4);
        tags.add("new");
        order.items.add("nail");
        stock.remove("nail");
        Thread clerk = new Thread(() -> order.total = 9, "clerk");
        clerk.start();
        clerk.join();
        order.items.add("bolt");
        Order same = order;
        System.out.println(same.total);
    }
}
