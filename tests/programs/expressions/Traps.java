import java.math.BigDecimal;
import java.util.*;

/** Values on which Java's meaning is not the obvious one. */
public class Traps {
    static int calls;

    public static void main(String[] arguments) {
        String s = "on", t = new String("on");
        Integer x = 1000, y = 1000;
        Map<Long, String> byId = new HashMap<>(Collections.singletonMap(7L, "ann"));
        Set<Short> ports = new HashSet<>(Collections.singleton((short) 80));
        BigDecimal p = new BigDecimal("1.0"), q = new BigDecimal("1.00");
        Long big = 7L;
        int id = 7;
        int[] cells = {3, 1, 2};
        List<String> list = new ArrayList<>(Arrays.asList("a", "b"));
        StringBuilder b = new StringBuilder("on");
        String hi = "\uD83D\uDE00".substring(0, 1), lo = "\uD83D\uDE00".substring(1);
        Item item = new Item(), twin = new Item();
        Object o = item;
        Item gift = new Gift();
        Level level = Level.LOW;
        Scanner scanner = new Scanner("a b");
        Runnable task = () -> calls++;
        Map<Integer, Integer> many = new HashMap<>();
        for (int k = 0; k < 9; k++) {
            many.put(k, k);
            item.add(k);
        }
        System.out.println(Late.LIMIT + Late.words.size()); // stop here
    }

    static class Item {
        static String last = "y";
        private int cost = 7;
        int count;

        int getCost() { return cost; }
        int add(int more) { calls++; return count += more; }
        int spin() { while (cost > 0) count++; return 0; }
        int dive() { return dive() + 1; }
        int[] hoard() { return new int[Integer.MAX_VALUE - 8]; }
        boolean erase() { return new java.io.File("kept.txt").delete(); }
        long now() { return System.nanoTime(); }
        int shout() { System.out.println("noise"); return 1; }
        boolean equals(Item other) { return true; }
    }

    static class Gift extends Item {
        int count = 99;
    }

    static class Late {
        static final int LIMIT = 5;
        static List<String> words = Arrays.asList("soon");
    }

    enum Level { LOW, HIGH }
}
