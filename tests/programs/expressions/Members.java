import java.util.*;

/** Each `show` runs once. One that is marked unknown depends on a type that no recording holds. */
public class Members {
    static String name = "outer";
    static List<String> plugins = new ArrayList<>();
    static int base = 10;
    int count = 1;

    String who() { return "outer"; }
    @Override public String toString() { return "outer"; }
    static void show(Object value) { System.out.println("= " + value); }
    static int noisy(int n) { System.out.printf("%d%n", n); System.err.println(plugins); return n + 1; }
    @SafeVarargs static <T> String arrayOf(T... items) { return items.getClass().getSimpleName(); }
    @SafeVarargs static <T> int countOf(T... items) { return items.length; }

    static class Plugin { static { plugins.add("p"); } static int count() { return plugins.size(); } }
    static class Made { static { plugins.add("m"); } int seen = plugins.size(); }
    static class Parent { static { base += 100; } }
    static class Child extends Parent { static int own = base; }
    static class Unrelated { String tag = "u"; }

    static class Animal {
        static String tag = "A";
        String sound = "animal";
        private int count = 2;
        static String kind() { return "A"; }
        private String who() { return "animal"; }

        void look() {
            show(name);
        }
    }

    static class Dog extends Animal {
        static String tag = "D";
        String sound = "dog", name = "rex";
        static String kind() { return "D"; }

        void sniff() {
            show(super.tag);
            show(this.tag);
            show(((Animal) this).tag);
            show(name);
        }
    }

    class Inner extends Animal {
        void peek() {
            show(count);
            show(who());
            show(toString().equals("outer")); // unknown
        }
    }

    public static void main(String[] arguments) {
        Dog dog = new Dog(), noDog = null;
        Animal animal = dog;
        Unrelated unrelated = new Unrelated();
        List<Animal> animals = List.of(dog);
        List<Integer> numbers = new ArrayList<>(List.of(7, 8, 1));
        Queue<Integer> queue = new LinkedList<>(numbers);
        Collection<Integer> all = new ArrayList<>(numbers);
        dog.look();
        dog.sniff();
        new Members().new Inner().peek();
        show(animals.get(0).sound);
        show(animals.get(0).kind());
        show(animals.iterator().next().sound); // unknown
        show(animals.iterator().next().kind()); // unknown
        show((animals.isEmpty() ? animal : dog).sound); // unknown
        show(noDog.tag + noDog.kind());
        show((double) numbers.get(0) / 2);
        show(queue.remove(1));
        show(all.remove(7));
        show(numbers.remove(1));
        show(Plugin.count());
        show(new Made().seen);
        show(Plugin.count());
        show(Child.own);
        show(noisy(2));
        show(arrayOf("a")); // unknown
        show(countOf("a", "b"));
        show(List.<String>of("a").size());
    }
}
